#include "sim/import/eager/modules.hpp"

namespace stepcast::eager {

using Family = LanguageModel::Family;

namespace {

// Lean modules round the vocabulary up, as nanoGPT does.
LanguageModel share_of_rank(const PyTorchModel& pytorch) {
  LanguageModel model = pytorch.model;
  const std::int64_t ranks = pytorch.parallel.tensor;
  for (std::int64_t* size : {&model.heads, &model.kv_heads, &model.mlp_width, &model.experts.width,
                             &model.experts.shared_width, &model.vocabulary})
    *size = divide_up(*size, ranks);
  if (pytorch.framework != FrameworkName::transformers)
    model.vocabulary = padded_vocabulary(model.vocabulary);
  return model;
}

// FSDP and Megatron compute on 16-bit copies of the weights, in place of autocast.
DType weight_type_of(const PyTorchModel& pytorch, Precision precision) {
  const bool has_copies =
      pytorch.framework == FrameworkName::megatron || pytorch.parallel.is_fully_sharded();
  return (has_copies || pytorch.has_bf16_weights) && is_16_bit(precision) ? dtype_of(precision)
                                                                          : DType::fp32;
}

}  // namespace

Module named(std::string_view name, Module module) {
  return [name, module = std::move(module)](const Value& x) {
    const auto scope = torch_of(x).trace.open_module(name);
    return module(x);
  };
}

ModuleMaker::ModuleMaker(Torch& torch, const Workload& workload, const RankGroups& rank_groups)
    : pytorch(workload.pytorch.value_or(PyTorchModel{})),
      groups(rank_groups),
      model(share_of_rank(pytorch)),
      weight_type(weight_type_of(pytorch, workload.precision)),
      tensor_split{groups.tensor, pytorch.parallel.sequence, pytorch.parallel.overlap},
      torch_(torch),
      uses_fp8_(workload.precision == Precision::fp8),
      materialises_(workload.kernels.attention == AttentionKernel::materialised) {}

// PEFT keeps its adapters in fp32. A sharded weight has memory only while it is gathered.
Value ModuleMaker::weight(Shape shape, bool is_adapter) {
  const bool is_sharded = pytorch.parallel.is_fully_sharded();
  const DType dtype = is_adapter && !is_sharded ? DType::fp32 : weight_type;
  const Value values = (is_sharded ? formula : empty)(torch_, std::move(shape), dtype, nullptr);
  return parameters.emplace_back(parameter(values, is_adapter || pytorch.lora_rank == 0));
}

Module ModuleMaker::linear_layer(std::string_view name, std::int64_t inputs, std::int64_t outputs,
                                 bool has_bias, bool enters) {
  const Value matrix = weight({outputs, inputs});
  const Value bias = has_bias ? weight({outputs}) : Value{};
  if (is_megatron) matrix.node->is_summed_by_gemm = true;
  const LinearOptions options{.in_fp8 = uses_fp8_ && inputs % 16 == 0 && outputs % 16 == 0,
                              .enters = enters ? std::optional(tensor_split) : std::nullopt};
  const Module base = [=](const Value& x) { return linear(x, matrix, bias, options); };
  if (pytorch.lora_rank == 0) return named(name, base);

  const Value down = weight({pytorch.lora_rank, inputs}, /*is_adapter=*/true);
  const Value up = weight({outputs, pytorch.lora_rank}, /*is_adapter=*/true);
  return named(name, [=](const Value& x) {
    const Value result = base(x);
    const Value adapted = times_number(linear(linear(to(x, down.dtype), down), up));
    return to(result + adapted, result.dtype);
  });
}

Module ModuleMaker::unnamed_norm(std::int64_t width) {
  if (model.is(Family::olmo))
    return [](const Value& x) { return to(layer_norm(to(x, DType::fp32), {}, {}), x.dtype); };
  const Value scale = weight({width});
  if (!model.has_gate())
    return [scale, bias = weight({width})](const Value& x) { return layer_norm(x, scale, bias); };
  if (is_lean) return [scale](const Value& x) { return rms_norm(x, scale); };

  return [scale, family = model.family](const Value& x) {
    const Value wide = to(x, DType::fp32);
    const Value normal = wide * rsqrt(plus_number(mean_of_rows(pow(wide))));
    if (family == Family::gemma2 || family == Family::gemma3_text)
      return to(normal * plus_number(to(scale, DType::fp32)), x.dtype);
    return family == Family::olmo2 ? to(scale * normal, x.dtype) : scale * to(normal, x.dtype);
  };
}

Value ModuleMaker::activate(const Value& x) const {
  using Activation = LanguageModel::Activation;
  if (model.activation == Activation::gelu_new && !is_lean) {
    const Value half = times_number(x);
    return half * plus_number(apply(Function::tanh, times_number(x + times_number(pow(x)))));
  }
  constexpr EnumMap<Activation, Function> functions{
      {Function::relu, Function::gelu, Function::gelu, Function::silu}};
  return apply(functions[model.activation], x);
}

Module ModuleMaker::mlp(std::int64_t width) {
  const bool bias = model.has_mlp_bias;
  const bool is_packed = model.is(Family::phi3);
  const bool has_own_gate = model.has_gate() && !is_packed;
  const Module gate = has_own_gate ? linear_layer("gate_proj", model.width, width, bias) : nullptr;
  const Module up = is_packed ? linear_layer("gate_up_proj", model.width, 2 * width, bias)
                              : linear_layer("up_proj", model.width, width, bias);
  const Module down = linear_layer("down_proj", width, model.width, bias);
  return [=, this](const Value& x) {
    if (is_packed) {
      const Values halves = split(up(x), {width, width});
      return down(halves[1] * activate(halves[0]));
    }
    const Value opened = activate(gate ? gate(x) : up(x));
    return down(gate ? opened * up(x) : opened);
  };
}

// Tokens are sorted by their experts, which are taken to get as many each.
Module ModuleMaker::experts() {
  const auto [count, chosen, width, shared_width] = model.experts;
  const Value router = weight({count, model.width});
  const Value up = weight({count / groups.expert.ranks, 2 * width, model.width});
  const Value down = weight({count / groups.expert.ranks, model.width, width});
  for (Weight& each : std::span(parameters).last(2)) each.is_of_experts = true;
  const Module shared = shared_width > 0 ? named("shared_expert", mlp(shared_width)) : nullptr;
  const Module shared_gate =
      model.is(Family::qwen2_moe) ? linear_layer("shared_expert_gate", model.width, 1) : nullptr;
  return [=, this](const Value& input) {
    const std::int64_t tokens = input.shape[0] * input.shape[1];
    const std::int64_t rows = tokens * model.experts.chosen;
    const Value x = view(input, {tokens, model.width});
    const Value scores = softmax(to(linear(x, router), DType::fp32));
    small_kernels(torch_, model.is(Family::deepseek_v3) ? 40 : 28, real(rows));
    const Value shares = view(contiguous(slice(scores, model.experts.chosen)), {rows, 1});

    // Transformers blanks the rows that are for another rank's experts. Lean modules cast theirs.
    const Value elsewhere = empty(torch_, {rows, 1}, DType::uint8);
    const auto blanked = [&](const Value& value) {
      return is_lean ? value : masked_fill(value, elsewhere);
    };
    const auto cast = [&](const Value& weights) { return is_lean ? narrowed(weights) : weights; };
    Value hidden =
        blanked(grouped_linear(blanked(shuffled(rows_of(x, rows), groups.expert)), cast(up)));
    const Values halves = split(hidden, Shape(2, model.experts.width));
    hidden = blanked(grouped_linear(activate(halves[0]) * halves[1], cast(down)));
    hidden = shuffled(hidden, groups.expert);
    hidden = view(rows_of(hidden * shares, rows), {tokens, model.experts.chosen, model.width});
    hidden = to(view(sum(hidden, {tokens, 1, model.width}), input.shape), input.dtype);
    if (!shared) return hidden;
    return hidden + (shared_gate ? apply(Function::sigmoid, shared_gate(input)) * shared(input)
                                 : shared(input));
  };
}

Module ModuleMaker::split_layer(const Module& layer) const {
  if (groups.tensor.ranks == 1) return layer;
  return [=, this](const Value& x) {
    return tensor_split.leave(layer(tensor_split.enter(narrowed(x))));
  };
}

Value ModuleMaker::loss(const Value& hidden, const Value& head, const Value& labels) const {
  if (is_megatron) return megatron_loss(hidden, head);
  if (pytorch.has_chunked_loss) return chunked_cross_entropy(hidden, head);
  Value logits = linear(tensor_split.enter(hidden), head);
  if (model.caps_logits) logits = times_number(apply(Function::tanh, times_number(logits)));
  const Value wide = to(logits, DType::fp32);
  if (!is_lean) small_kernels(torch_, 3, labels.elements());
  // Each rank has a part of the vocabulary, so they agree on each row's largest logit and its sum.
  for (int i = 0; i < 2; ++i)
    exchange(torch_, groups.tensor, Collective::Kind::all_reduce,
             size_of(DType::fp32) * labels.elements());
  return cross_entropy(view(wide, {std::llround(labels.elements()), head.shape[0]}), labels);
}

Module ModuleMaker::block(const LanguageModel::Block& kind) {
  if (is_megatron) return megatron_block(kind);
  const Module nothing = [](const Value& x) { return x; };
  const bool norms_before = !model.is(Family::olmo2);
  const bool norms_after = model.is(Family::gemma2, Family::gemma3_text, Family::olmo2);
  const auto branch = [&](const Module& layer, const char* norm_before,
                          const char* norm_after) -> Module {
    const Module before = norms_before ? norm_layer(norm_before, model.width) : nothing;
    const Module after = norms_after ? norm_layer(norm_after, model.width) : nothing;
    return [=, this](const Value& x) {
      return after(dropout(layer(before(x)), model.drops_residuals));
    };
  };
  const Module mixer = branch(named("self_attn", split_layer(attention_layer(kind.window > 0))),
                              "input_layernorm", "post_attention_layernorm");
  const Module transformer =
      branch(named("mlp", split_layer(kind.has_experts ? experts() : mlp(model.mlp_width))),
             norms_after ? "pre_feedforward_layernorm" : "post_attention_layernorm",
             "post_feedforward_layernorm");
  return [=, this](const Value& x) {
    if (model.has_parallel_residual) {
      const Value mixed = mixer(x);
      return transformer(x) + mixed + x;
    }
    const Value mixed = x + mixer(x);
    return mixed + transformer(mixed);
  };
}

}  // namespace stepcast::eager
