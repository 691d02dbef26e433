// Megatron's layers, in which what lies between two GEMMs is one fused kernel.

#include "sim/import/eager/kernels.hpp"
#include "sim/import/eager/modules.hpp"

namespace stepcast::eager {

using Arithmetic = AtenOperator::Arithmetic;

Module ModuleMaker::megatron_mlp() {
  const std::int64_t width = model.mlp_width;
  const Module up =
      linear_layer(model.has_gate() ? "gate_up_proj" : "up_proj", model.width,
                   model.has_gate() ? 2 * width : width, model.has_mlp_bias, /*enters=*/true);
  const Module down = linear_layer("down_proj", width, model.width, model.has_mlp_bias);
  return [=, this](const Value& x) {
    const Value wide = up(x);
    const FusedOperator activation{.name = model.has_gate() ? "swiglu" : "bias_gelu",
                                   .shape = {wide.shape[0], wide.shape[1], width},
                                   .kept = {wide},
                                   .arithmetic = Arithmetic::exponential};
    return tensor_split.leave(down(fused(activation, {wide})));
  };
}

Module ModuleMaker::megatron_block(const LanguageModel::Block& kind) {
  const auto branch = [&](const Module& layer, const char* norm_name) -> Module {
    return [layer, norm = norm_layer(norm_name, model.width), this](const Value& x) {
      const Value result = layer(norm(x));
      if (!model.drops_residuals) return result + x;
      return fused({.name = "bias_dropout_add",
                    .kept = {empty(torch_, x.shape, DType::uint8)},
                    .arithmetic = Arithmetic::random},
                   {result, x});
    };
  };
  const bool is_latent = model.latent.key_rank > 0;
  const Module mixer =
      branch(named("self_attn", is_latent ? split_layer(attention_layer(kind.window > 0))
                                          : megatron_attention(kind.window > 0)),
             "input_layernorm");
  const Module transformer =
      branch(named("mlp", kind.has_experts ? split_layer(experts()) : megatron_mlp()),
             "post_attention_layernorm");
  return [=](const Value& x) { return transformer(mixer(x)); };
}

// Each rank has a part of the vocabulary. They agree on each row's largest logit, and then on the
// sum of its exponentials, which are kept in fp32.
Value ModuleMaker::megatron_loss(const Value& hidden, const Value& head) const {
  const Value logits = linear(hidden, head, {}, {.enters = tensor_split});
  const Bytes of_rows = size_of(DType::fp32) * real(logits.shape[0] * logits.shape[1]);
  const Value softmax =
      fused({.name = "cross_entropy", .dtype = DType::fp32, .keeps_result = true}, {logits});
  for (int pass = 0; pass < 2; ++pass) {
    exchange(torch_, groups.tensor, Collective::Kind::all_reduce, of_rows);
    launch_streaming(torch_, "fused::cross_entropy", softmax.elements(), softmax.buffer->size,
                     softmax.buffer->size);
  }
  return tracked(
      "MeanBackward0", {softmax}, empty(torch_, {1, 1, 1}, DType::fp32),
      [shape = softmax.shape](Values& gradients) { return Values{expand(gradients[0], shape)}; });
}

}  // namespace stepcast::eager
