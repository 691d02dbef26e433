#include "model/workload/transformer_layers.hpp"

#include <ranges>

#include "model/ops/attention.hpp"
#include "model/ops/elementwise.hpp"
#include "model/ops/embedding.hpp"
#include "model/ops/rotary.hpp"

namespace stepcast {
namespace {

Forward add_rotary(StepBuilder& builder, const std::string& name, const AttentionShape& shape,
                   Activation x, std::int64_t kept_heads = 0) {
  const Rotary turn{.batch = builder.batch(),
                    .heads = builder.width(x.buffer) / shape.head_size,
                    .sequence = builder.sequence(),
                    .head_size = shape.head_size,
                    .base = shape.rotary,
                    .kept_heads = kept_heads};
  const TensorId y = add_same_shape(builder, name, Phase::forward, turn, {x.buffer});
  const auto add_backward = [=, &builder](TensorId dy) -> Gradient {
    Rotary back = turn;
    back.backward = true;
    return add_same_shape(builder, name, Phase::backward, back, {dy});
  };
  return {.output = {.buffer = y, .needs_gradient = true}, .add_backward = add_backward};
}

// One of attention's inputs: a projection, and then any passes over its heads.
struct Branch {
  std::string name;
  Projection projection;
  std::vector<Forward> passes;

  Activation output() const { return passes.empty() ? projection.output() : passes.back().output; }

  Gradient add_backward(TensorId dy, Gradient so_far) const {
    for (const Forward& pass : std::views::reverse(passes)) dy = pass.add_backward(dy).value_or(dy);
    return projection.add_backward(dy, so_far);
  }
};

// One GEMM gives q, k and v, unless something is done to the first two alone.
std::vector<Branch> add_branches(StepBuilder& builder, const std::string& name, const Layer& layer,
                                 Activation x) {
  const AttentionShape& shape = layer.attention;
  const auto project = [&](const std::string& branch, std::int64_t heads) {
    const bool bias = shape.bias != AttentionShape::Bias::none;
    return Branch{branch, Projection(builder, branch, heads * shape.head_size, bias, x)};
  };
  if (!shape.qk_norm && (shape.rotary == 0 || builder.packs_qkv)) {
    Branch all = project(name + ".qkv", shape.heads + 2 * shape.kv_heads);
    if (shape.rotary > 0)
      all.passes.push_back(
          add_rotary(builder, all.name + ".rotary", shape, all.output(), shape.kv_heads));
    return {all};
  }

  const auto project_and_turn = [&](const std::string& branch_name, std::int64_t heads) {
    Branch branch = project(branch_name, heads);
    if (shape.qk_norm) {
      branch.passes.push_back(add_rmsnorm(builder, branch_name + ".norm", shape.head_size,
                                          layer.epsilon, branch.output()));
    }
    if (shape.rotary > 0)
      branch.passes.push_back(add_rotary(builder, branch_name + ".rotary", shape, branch.output()));
    return branch;
  };
  return {project_and_turn(name + ".q", shape.heads), project_and_turn(name + ".k", shape.kv_heads),
          project(name + ".v", shape.kv_heads)};
}

}  // namespace

Forward add_embedding(StepBuilder& builder, const std::string& name, Trainable table,
                      Activation tokens) {
  const Embedding lookup{.function = Embedding::Function::tokens,
                         .rows = builder.rows(),
                         .columns = builder.width(table.value),
                         .entries = builder.step.tensors[table.value].rows()};
  const TensorId y = builder.activation(name + ".output", lookup.columns);
  builder.emit(name + "/forward", Phase::forward, lookup, {tokens.buffer, table.value}, {y});

  const auto add_backward = [=, &builder](TensorId dy) -> Gradient {
    Embedding scatter = lookup;
    scatter.function = Embedding::Function::tokens_backward;
    builder.emit_gradients(name + "/backward.weight", scatter, {dy, tokens.buffer}, {table});
    return std::nullopt;
  };
  return {.output = {.buffer = y, .needs_gradient = true}, .add_backward = add_backward};
}

Forward add_positions(StepBuilder& builder, const std::string& name, std::int64_t places,
                      Activation x) {
  const Embedding lookup{.function = Embedding::Function::positions,
                         .rows = builder.rows(),
                         .columns = builder.width(x.buffer),
                         .entries = places,
                         .sequence = builder.sequence()};
  const Trainable table = builder.trainable(name + ".weight", places, lookup.columns, Fill::random);
  const TensorId y = add_same_shape(builder, name, Phase::forward, lookup, {x.buffer, table.value});

  const auto add_backward = [=, &builder](TensorId dy) {
    Embedding sum = lookup;
    sum.function = Embedding::Function::positions_backward;
    builder.emit_gradients(name + "/backward.weight", sum, {dy}, {table});
    return x.needs_gradient ? Gradient(dy) : std::nullopt;
  };
  return {.output = {.buffer = y, .needs_gradient = true}, .add_backward = add_backward};
}

Forward add_attention(StepBuilder& builder, const std::string& name, const Layer& layer,
                      Activation x) {
  const AttentionShape& shape = layer.attention;
  const std::vector<Branch> branches = add_branches(builder, name, layer, x);
  const Attention mix{.batch = builder.batch(),
                      .heads = shape.heads,
                      .sequence = builder.sequence(),
                      .head_size = shape.head_size,
                      .causal = shape.causal,
                      .group = shape.heads / shape.kv_heads,
                      .window = shape.window < builder.sequence() ? shape.window : 0,
                      .packed = branches.size() == 1};
  const auto statistic = [=, &builder](const char* suffix) {
    return builder.statistics(name + suffix, mix.batch * mix.heads, mix.sequence);
  };
  std::vector<TensorId> inputs;
  inputs.reserve(branches.size());
  for (const Branch& branch : branches) inputs.push_back(branch.output().buffer);
  const TensorId mixed = builder.activation(name + ".output", shape.heads * shape.head_size);
  const TensorId log_sum_exp = statistic(".log_sum_exp");
  builder.emit(name + "/forward", Phase::forward, mix, inputs, {mixed, log_sum_exp});

  const auto add_backward = [=, &builder](TensorId dy) {
    Attention unmix = mix;
    unmix.backward = true;
    std::vector<TensorId> reads = inputs;
    reads.insert(reads.end(), {mixed, log_sum_exp, dy});
    std::vector<TensorId> writes;
    writes.reserve(branches.size() + 1);
    for (const Branch& branch : branches)
      writes.push_back(
          builder.activation(branch.name + ".gradient", builder.width(branch.output().buffer)));
    writes.push_back(statistic(".output_dot_gradient"));
    builder.emit(name + "/backward", Phase::backward, unmix, reads, writes);

    Gradient dx;
    for (std::size_t i = 0; i < branches.size(); ++i) dx = branches[i].add_backward(writes[i], dx);
    return dx;
  };
  const Forward mixing{.output = {.buffer = mixed, .needs_gradient = true},
                       .add_backward = add_backward};
  const Projection out(builder, name + ".out", builder.width(x.buffer),
                       shape.bias == AttentionShape::Bias::all, mixing.output);
  return in_turn({mixing, out.alone()});
}

Forward add_swiglu(StepBuilder& builder, const std::string& name, const Layer& layer,
                   Activation x) {
  using enum Elementwise::Function;
  const Projection gate(builder, name + ".gate", layer.count, layer.bias, x);
  const Projection up(builder, name + ".up", layer.count, layer.bias, x);
  const TensorId before_silu = gate.output().buffer;
  const TensorId value = up.output().buffer;
  const TensorId opening =
      add_elementwise(builder, name + ".silu", Phase::forward, silu, {before_silu});
  const TensorId y = add_elementwise(builder, name, Phase::forward, multiply, {opening, value});

  const auto add_backward = [=, &builder](TensorId dy) {
    const auto through = [&](const char* part, Elementwise::Function function, TensorId a,
                             TensorId b) {
      return add_elementwise(builder, name + part, Phase::backward, function, {a, b});
    };
    const TensorId dvalue = through(".value", multiply, dy, opening);
    const TensorId dopening = through(".opening", multiply, dy, value);
    const TensorId dgate = through(".silu", silu_backward, dopening, before_silu);
    return gate.add_backward(dgate, up.add_backward(dvalue));
  };
  return {.output = {.buffer = y, .needs_gradient = true}, .add_backward = add_backward};
}

}  // namespace stepcast
