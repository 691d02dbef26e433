#include "model/workload/draw_workload.hpp"

#include <random>

namespace stepcast {
namespace {

// The standard fixes an engine's output, but not a distribution's.
class Draws {
 public:
  explicit Draws(std::seed_seq& seeds) : engine_(seeds) {}

  bool one_in(unsigned odds) { return engine_() % odds == 0; }

  template <class Value>
  Value one_of(std::initializer_list<Value> choices) {
    return *(choices.begin() + engine_() % choices.size());
  }

  // Evenly over the logarithm.
  std::int64_t size(double least, double most, std::int64_t multiple) {
    const double along = real(engine_()) / real(std::mt19937::max());
    return divide_up(std::llround(least * std::pow(most / least, along)), multiple) * multiple;
  }

 private:
  std::mt19937 engine_;
};

std::vector<Layer> draw_block(Draws& draws, std::int64_t width) {
  using enum Layer::Kind;
  const Layer activation{draws.one_of({relu, gelu})};
  const Layer dense{linear, width};
  switch (draws.one_of({0, 1, 2, 3})) {
    case 0: return {dense, activation};
    case 1: return {dense, {layernorm}, activation};
    case 2: return {{residual, 0, {dense, {layernorm}, activation}}};
    default:
      return {
          {residual, 0, {{layernorm}, {linear, width * draws.one_of({2, 4})}, activation, dense}}};
  }
}

Pipeline draw_pipeline(Draws& draws) {
  return {.prepare = microseconds(draws.one_in(2) ? 0 : real(draws.size(100, 10'000, 100))),
          .dispatch = microseconds(draws.one_of({0, 0, 5, 15})),
          .pinned = draws.one_in(2),
          .copy_stream = draws.one_in(3),
          .log_loss_every = draws.one_of({1, 1, 0, 4, 10}),
          .nan_check =
              draws.one_of({NanCheck::none, NanCheck::none, NanCheck::blocking, NanCheck::thread}),
          .grad_stats = draws.one_of(
              {GradStats::none, GradStats::none, GradStats::loop, GradStats::multi_tensor})};
}

Workload draw_mlp(Draws& draws) {
  Workload workload{.batch = draws.size(32, 16'384, draws.one_of({8, 64})),
                    .features = draws.size(32, 2048, 16)};
  workload.precision = draws.one_of(
      {Precision::bf16, Precision::bf16, Precision::bf16, Precision::tf32, Precision::fp32});
  workload.loss = draws.one_of({Loss::mse, Loss::cross_entropy});
  workload.optimizer = draws.one_of({Optimizer::sgd, Optimizer::adamw});

  const std::int64_t width = draws.size(128, 4096, draws.one_of({8, 64, 128}));
  workload.layers = {{Layer::Kind::linear, width},
                     {Layer::Kind::repeat, draws.size(1, 10, 1), draw_block(draws, width)},
                     {Layer::Kind::linear, draws.size(8, 1024, 8)}};
  return workload;
}

AttentionShape draw_attention(Draws& draws, std::int64_t width, bool as_llama) {
  AttentionShape shape{.head_size = draws.one_of({32, 64, 64, 64, 80, 128, 128}),
                       .causal = !draws.one_in(6)};
  const std::int64_t group = as_llama ? draws.one_of({1, 2, 4}) : 1;
  shape.kv_heads = divide_up(width, group * shape.head_size);
  shape.heads = group * shape.kv_heads;
  if (!as_llama) return shape;
  shape.window = shape.causal ? draws.one_of({0, 0, 0, 256}) : 0;
  shape.rotary = 10'000;
  shape.bias = draws.one_of({AttentionShape::Bias::none, AttentionShape::Bias::qkv});
  shape.qk_norm = draws.one_in(3);
  return shape;
}

// Built as GPT-2 is, or as Llama is.
std::vector<Layer> draw_transformer_layers(Draws& draws, std::int64_t sequence) {
  using enum Layer::Kind;
  const bool as_llama = draws.one_in(2);
  const std::int64_t width = draws.size(192, 3072, 64);
  const Layer norm{as_llama ? rmsnorm : layernorm};
  const Layer mixer{.kind = attention, .attention = draw_attention(draws, width, as_llama)};
  const Layer down{.kind = linear, .count = width, .bias = !as_llama};
  const std::vector<Layer> mlp =
      as_llama ? std::vector{norm, {.kind = swiglu, .count = 3 * width, .bias = false}, down}
               : std::vector{norm, {linear, 4 * width}, {draws.one_of({gelu, gelu_tanh})}, down};

  std::vector<Layer> layers{
      {embedding, width},
      {repeat, draws.size(1, 8, 1), {{residual, 0, {norm, mixer}}, {residual, 0, mlp}}},
      norm,
      {.kind = head, .tied = draws.one_in(2)}};
  if (!as_llama) layers.insert(layers.begin() + 1, {positions, sequence});
  return layers;
}

Workload draw_transformer(Draws& draws) {
  Workload workload{.sequence = draws.size(64, 4096, draws.one_of({8, 64})),
                    .vocabulary = draws.size(1000, 150'000, 1),
                    .precision = draws.one_in(8) ? Precision::tf32 : Precision::bf16,
                    .loss = Loss::cross_entropy,
                    .optimizer = Optimizer::adamw};
  workload.batch = divide_up(draws.size(1024, 24'576, 1), workload.sequence);
  workload.layers = draw_transformer_layers(draws, workload.sequence);
  if (draws.one_in(2)) workload.clip = 1;
  workload.accumulate = draws.one_in(6) ? 2 : 1;
  workload.recompute = draws.one_in(6);
  if (draws.one_in(4)) workload.kernels.attention = AttentionKernel::materialised;
  return workload;
}

}  // namespace

Workload draw_workload(std::uint32_t seed, std::uint32_t index) {
  std::seed_seq seeds{seed, index};
  Draws draws(seeds);
  Workload workload = index % 3 == 2 ? draw_transformer(draws) : draw_mlp(draws);
  workload.pipeline = draw_pipeline(draws);
  workload.kernels.fuse = draws.one_in(2) ? Fusion::on : Fusion::off;
  workload.kernels.graph = draws.one_in(3);
  workload.kernels.multi_tensor = draws.one_in(3);
  return workload;
}

}  // namespace stepcast
