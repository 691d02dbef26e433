#include "sim/import/eager/modules.hpp"

namespace stepcast::eager {
namespace {

// From [batch, sequence, heads × size].
Value by_head(const Value& x, std::int64_t size) {
  return transpose(view(x, {x.shape[0], x.shape[1], x.shape[2] / size, size}), 1, 2);
}

Value repeated_for(std::int64_t heads, const Value& x) {
  const Shape& shape = x.shape;
  if (shape[1] == heads) return x;
  const Value grouped = view(x, {shape[0], shape[1], 1, shape[2], shape[3]});
  return view(expand(grouped, {shape[0], shape[1], heads / shape[1], shape[2], shape[3]}),
              {shape[0], heads, shape[2], shape[3]});
}

Value as_batch(const Value& x) {
  return view(x, {x.shape[0] * x.shape[1], x.shape[2], x.shape[3]});
}

}  // namespace

Value ModuleMaker::rotated(const Value& x) const {
  if (is_megatron) return fused({.name = "rotary"}, {x});
  const std::int64_t size = model.rotary_size;
  const Value turned = slice(x, size);
  const Value along = turned * positions.cos;
  const Value first = slice(turned, size / 2);
  Value result = along + cat({-slice(turned, size / 2), first}) * positions.sin;
  if (size < x.shape.back()) result = cat({result, slice(x, x.shape.back() - size)});
  return is_lean || model.is(LanguageModel::Family::olmo, LanguageModel::Family::olmo2)
             ? to(result, x.dtype)
             : result;
}

ModuleMaker::Projections ModuleMaker::plain_projections() {
  using enum LanguageModel::Family;
  const std::int64_t size = model.head_size;
  const Shape widths{model.heads * size, model.kv_heads * size, model.kv_heads * size};
  const auto project = [&](const char* name, std::int64_t width) {
    return linear_layer(name, model.width, width, model.has_qkv_bias);
  };
  const std::vector<Module> layers =
      model.is(gpt2, gpt_neox, phi3)
          ? std::vector{project("qkv_proj", sum_of(widths))}
          : std::vector{project("q_proj", widths[0]), project("k_proj", widths[1]),
                        project("v_proj", widths[2])};
  std::vector<Module> norms;
  for (int i = 0; i < 2 && model.is(qwen3, qwen3_moe, gemma3_text, olmo2); ++i)
    norms.push_back(norm_layer(i == 0 ? "q_norm" : "k_norm", model.is(olmo2) ? widths[i] : size));

  return [=, this](const Value& x) {
    Values qkv = layers.size() == 1 ? split(layers[0](x), widths) : Values(3);
    for (std::size_t i = 0; i < qkv.size(); ++i) {
      Value& part = qkv[i];
      if (!part) part = layers[i](x);
      const bool has_norm = i < norms.size();
      if (has_norm && model.is(olmo2)) part = norms[i](part);
      part = view(part, {x.shape[0], x.shape[1], widths[i] / size, size});
      if (has_norm && model.is(qwen3, qwen3_moe)) part = norms[i](part);
      part = transpose(part, 1, 2);
      if (has_norm && model.is(gemma3_text)) part = norms[i](part);
    }
    for (int i = 0; i < 2 && model.rotary_size > 0; ++i) qkv[i] = rotated(qkv[i]);
    return qkv;
  };
}

ModuleMaker::Projections ModuleMaker::latent_projections() {
  const LanguageModel::Latent latent = model.latent;
  const std::int64_t still = model.head_size - model.rotary_size;
  const std::int64_t query_width = model.heads * model.head_size;
  Module queries = latent.query_rank > 0 ? linear_layer("q_a_proj", model.width, latent.query_rank)
                                         : linear_layer("q_proj", model.width, query_width);
  if (latent.query_rank > 0) {
    queries = [down = queries, norm = norm_layer("q_a_layernorm", latent.query_rank),
               up = linear_layer("q_b_proj", latent.query_rank, query_width)](const Value& x) {
      return up(norm(down(x)));
    };
  }
  const Module down =
      linear_layer("kv_a_proj_with_mqa", model.width, latent.key_rank + model.rotary_size);
  const Module norm = norm_layer("kv_a_layernorm", latent.key_rank);
  const Module up =
      linear_layer("kv_b_proj", latent.key_rank, model.heads * (still + latent.value_size));

  return [=, this](const Value& x) {
    const Values query = split(by_head(queries(x), model.head_size), {still, model.rotary_size});
    const Values narrow = split(down(x), {latent.key_rank, model.rotary_size});
    const Values wide =
        split(by_head(up(norm(narrow[0])), still + latent.value_size), {still, latent.value_size});
    const Value turned = to(rotated(by_head(narrow[1], model.rotary_size)), wide[0].dtype);
    return Values{cat({query[0], rotated(query[1])}),
                  cat({wide[0], expand(turned, query[1].shape)}), wide[1]};
  };
}

Value ModuleMaker::attend(const Values& qkv, bool is_windowed) const {
  const Value& mask =
      is_windowed && positions.windowed_mask ? positions.windowed_mask : positions.mask;
  const auto for_heads = [&](const Value& x) {
    return mask || materialises_ ? repeated_for(model.heads, x) : x;
  };
  const Value keys = for_heads(qkv[1]);
  const Value values = for_heads(qkv[2]);
  if (!materialises_)
    return attention(qkv[0], keys, values,
                     {mask, model.drops_scores, pytorch.prefers_flash2, groups.context});

  const Shape& shape = qkv[0].shape;
  Value scores = view(bmm(as_batch(qkv[0]), as_batch(transpose(keys, 2, 3))),
                      {shape[0], shape[1], shape[2], shape[2]});
  scores = is_megatron ? fused({.name = "masked_softmax",
                                .keeps_result = true,
                                .arithmetic = AtenOperator::Arithmetic::exponential,
                                .read_share = 0.5},
                               {scores})
                       : softmax(to(times_number(scores) + mask, DType::fp32));
  scores = dropout(to(scores, qkv[0].dtype), model.drops_scores);
  return view(bmm(as_batch(scores), as_batch(values)), values.shape);
}

// One GEMM gives the queries, keys and values. Selective recomputation runs all up to the next
// again.
Module ModuleMaker::megatron_attention(bool is_windowed) {
  const std::int64_t size = model.head_size;
  const Shape widths{model.heads * size, model.kv_heads * size, model.kv_heads * size};
  const Module project =
      linear_layer("qkv_proj", model.width, sum_of(widths), model.has_qkv_bias, /*enters=*/true);
  const Module output = linear_layer("o_proj", widths[0], model.width, model.has_output_bias);
  const Module core = [=, this](const Value& packed) {
    Values qkv =
        mapped(split(packed, widths), [&](const Value& part) { return by_head(part, size); });
    for (int i = 0; i < 2 && model.rotary_size > 0; ++i) qkv[i] = rotated(qkv[i]);
    Value mixed = attend(qkv, is_windowed);
    // The fused kernels write by token.
    if (!materialises_) mixed.strides = {mixed.shape[2] * widths[0], size, widths[0], 1};
    return view(contiguous(transpose(mixed, 1, 2)), {packed.shape[0], packed.shape[1], widths[0]});
  };
  return [=, this](const Value& x) {
    const Value mixed =
        pytorch.is_selective ? checkpointed(core, project(x), Rerun::all) : core(project(x));
    return tensor_split.leave(output(mixed));
  };
}

Module ModuleMaker::attention_layer(bool is_windowed) {
  const bool is_latent = model.latent.key_rank > 0;
  const std::int64_t width = model.heads * (is_latent ? model.latent.value_size : model.head_size);
  const Projections project = is_latent ? latent_projections() : plain_projections();
  const Module output = linear_layer("o_proj", width, model.width, model.has_output_bias);
  return [=, this](const Value& x) {
    const Value mixed = contiguous(transpose(attend(project(x), is_windowed), 1, 2));
    return output(view(mixed, {x.shape[0], x.shape[1], width}));
  };
}

}  // namespace stepcast::eager
