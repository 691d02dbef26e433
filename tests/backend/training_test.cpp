#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <fmt/format.h>

#include <set>

#include "backend/dataset.hpp"
#include "backend/kernels/probes.hpp"
#include "backend/measure.hpp"
#include "benchmarks/made_up_text.hpp"
#include "model/ops/elementwise.hpp"
#include "model/ranges.hpp"
#include "sim/lower.hpp"
#include "tests/backend/on_gpu.hpp"

namespace stepcast {
namespace {

constexpr const char* model = R"(
batch: 512
input: {features: 32}
layers: [{linear: 128}, {residual: [{linear: 128}, layernorm, relu]}, gelu, {linear: 8}]
)";

float read(const Executor& executor, const Program& program, const std::string& name) {
  const auto buffer = std::ranges::find(program.tensors, name, &Tensor::name);
  REQUIRE(buffer != program.tensors.end());
  return executor.tensors().read(static_cast<TensorId>(buffer - program.tensors.begin())).front();
}

// Nothing waits for the GPU on the way, and each batch is written over the one before in the
// host's buffers. So a buffer that was reused too soon would change the loss.
auto train_and_read(int steps, const Workload& workload, const Device& device, const auto& reader) {
  const Program program = lower(workload);
  Executor executor(program, workload.seed, device, Batches::refilled);
  launch_spin(to_nanoseconds(milliseconds(5)),
              executor.actions().stream(0).get());  // lets the host get ahead
  for (int step = 0; step < steps; ++step) executor.run_step();
  return reader(executor, program);
}

float loss_after(int steps, const Workload& workload, const Device& device,
                 const std::string& buffer = "loss") {
  const auto reader = [&](const Executor& executor, const Program& program) {
    return read(executor, program, buffer);
  };
  return train_and_read(steps, workload, device, reader);
}

float loss_after(int steps, const std::string& options, const Device& device,
                 const std::string& buffer = "loss") {
  return loss_after(steps, workload_from(model + options), device, buffer);
}

struct Trained {
  float loss{};
  std::vector<float> weights;
};

Trained trained_with(const std::string& options, const Device& device) {
  const auto reader = [](const Executor& executor, const Program& program) {
    Trained trained{.loss = read(executor, program, "loss")};
    for (TensorId id = 0; id < std::ssize(program.tensors); ++id) {
      if (program.tensors[id].role == Role::weight)
        append(trained.weights, executor.tensors().read(id));
    }
    return trained;
  };
  return train_and_read(13, workload_from(model + options), device, reader);
}

TEST_CASE("a model starts from the same weights in every precision") {
  const auto seeds_in = [](const std::string& options) {
    std::vector<std::uint64_t> seeds = seeds_of(lower(workload_from(model + options)), 1);
    std::erase(seeds, 0);
    return seeds;
  };
  const std::vector<std::uint64_t> plain = seeds_in("precision: fp32");
  CHECK(std::set(plain.begin(), plain.end()).size() == 3);  // one for each linear layer
  for (const char* options : {"precision: bf16", "precision: fp8", "precision: fp8\naccumulate: 2"})
    CHECK(seeds_in(options) == plain);
}

TEST_CASE("the loss falls", "[gpu]") {
  const Device device = device_or_skip();
  const std::string precision = GENERATE("fp32", "tf32", "bf16");
  const std::string loss = GENERATE("mse", "cross_entropy");
  const std::string optimizer = GENERATE("sgd", "adamw");
  const std::string options =
      "precision: " + precision + "\nloss: " + loss + "\noptimizer: " + optimizer;
  CAPTURE(options);
  CHECK(loss_after(201, options, device) < 0.7 * loss_after(1, options, device));
}

TEST_CASE("every combination of the pipeline's options trains the same, to the bit", "[gpu]") {
  const Device device = device_or_skip();
  const bool fuse = GENERATE(false, true);
  const std::string kernels = fmt::format("kernels: {{fuse: {}}}", fuse);
  const Trained plain = trained_with(kernels, device);
  CHECK(trained_with("seed: 2\n" + kernels, device).loss != plain.loss);
  // A blocking check keeps the loss out of the fused kernel, which sums it in another order.
  const float unfused_loss =
      fuse ? trained_with("pipeline: {nan_check: blocking}\n" + kernels, device).loss : plain.loss;
  CHECK(std::abs(unfused_loss - plain.loss) <= 1e-6 * plain.loss);

  for (int choice = 0; choice < 2 * 2 * 2 * 2 * 3 * 3; ++choice) {
    const auto bit = [&](int place) { return (choice >> place & 1) == 1; };
    const auto check = static_cast<NanCheck>(choice / 48);
    const std::string options = fmt::format(
        "pipeline: {{pinned: {}, copy_stream: {}, log_loss_every: {}, nan_check: {}, grad_stats: "
        "loop}}\nkernels: {{graph: {}, multi_tensor: {}, fuse: {}}}",
        bit(0), bit(1), std::array{1, 0, 3}.at(choice / 16 % 3), enum_name(check), bit(2), bit(3),
        fuse);
    CAPTURE(options);
    const Trained trained = trained_with(options, device);
    CHECK(trained.loss == (check == NanCheck::blocking ? unfused_loss : plain.loss));
    CHECK(std::ranges::equal(trained.weights, plain.weights));
  }
}

TEST_CASE("fusion gives the same losses within rounding", "[gpu]") {
  const Device device = device_or_skip();
  const auto [precision, allowed] =
      GENERATE(table<std::string, double>({{"fp32", 1e-4}, {"tf32", 2e-3}, {"bf16", 1e-2}}));
  const std::string training =
      GENERATE("loss: mse\noptimizer: sgd", "loss: cross_entropy\noptimizer: adamw");
  const std::string options = "precision: " + precision + '\n' + training;
  for (const int steps : {1, 20}) {
    CAPTURE(options, steps);
    const float plain = loss_after(steps, options, device);
    CHECK(std::abs(loss_after(steps, options + "\nkernels: {fuse: true}", device) - plain) <=
          allowed * plain);
  }
}

TEST_CASE("a transformer learns, and no option changes its loss beyond rounding", "[gpu]") {
  const Device device = device_or_skip();
  const auto loss_with = [&](const std::string& options, int steps = 12) {
    constexpr const char* transformer = R"(
batch: 2
sequence: 80
input: {vocabulary: 50}
layers:
  - embedding: 64
  - repeat: 2
    layers:
      - residual: [rmsnorm, {attention: {heads: 2, kv_heads: 1, rotary: true}}]
      - residual: [layernorm, {swiglu: 96}, {linear: 64}]
  - head: tied
optimizer: adamw
clip: 1
accumulate: 2
)";
    return loss_after(steps, workload_from(transformer + options), device);
  };
  const float plain = loss_with("");
  CHECK(plain < 0.8 * loss_with("", 1));
  CHECK(loss_with("recompute: true") == plain);
  CHECK(loss_with("pipeline: {pinned: true, copy_stream: true, log_loss_every: 0}\n"
                  "kernels: {graph: true}") == plain);
  for (const std::string kernels :
       {"fuse: true", "attention: materialised", "multi_tensor: true"}) {
    CAPTURE(kernels);
    CHECK(std::abs(loss_with("kernels: {" + kernels + '}') - plain) <= 1e-2 * plain);
  }
}

TEST_CASE("epilogues change a loss only by rounding, and a graph of them not at all", "[gpu]") {
  const Device device = device_or_skip();
  if (device.compute_capability != 90) SKIP("this GPU is no Hopper");
  // With so many tokens, and both sides so wide, some GEMMs have several bands.
  const auto loss_with = [&](const std::string& kernels, int steps = 12) {
    return loss_after(steps, workload_from(R"(
batch: 9000
input: {vocabulary: 5000}
layers:
  - embedding: 2304
  - residual: [rmsnorm, {swiglu: 4096}, {linear: 2304}]
  - residual: [rmsnorm, {linear: 4096}, gelu_tanh, {linear: 2304}]
  - head: tied
optimizer: adamw
kernels: {fuse: true, )" + kernels + '}'),
                      device);
  };
  const float plain = loss_with("epilogues: false");
  CHECK(plain < 0.8 * loss_with("epilogues: false", 1));
  const float fused = loss_with("epilogues: true");
  CHECK(std::abs(fused - plain) <= 1e-2 * plain);
  CHECK(loss_with("epilogues: true, graph: true") == fused);
}

Workload small_decoder(const std::string& precision) {
  return workload_from(R"(
batch: 16
sequence: 256
input: {vocabulary: 8000}
layers:
  - embedding: 256
  - repeat: 2
    layers:
      - residual: [rmsnorm, {attention: {heads: 4, rotary: true}}]
      - residual: [rmsnorm, {swiglu: 512}, {linear: 256}]
  - rmsnorm
  - head: tied
optimizer: adamw
learning_rate: 1e-4
kernels: {fuse: true}
precision: )" + precision);
}

TEST_CASE("in fp8, a transformer's loss on text stays within 1% of bf16's for 200 steps", "[gpu]") {
  const Device device = device_or_skip();
  if (device.compute_capability < 89) SKIP("this GPU has no fp8");
  const std::vector<float> wide = losses_on_text(small_decoder("bf16"), 200, device);
  const std::vector<float> narrow = losses_on_text(small_decoder("fp8"), 200, device);
  CHECK(wide.back() < 0.9 * wide.front());
  for (std::size_t step = 0; step < wide.size(); ++step) {
    CAPTURE(step);
    CHECK(std::abs(narrow[step] / wide[step] - 1) < 0.01);
  }
}

TEST_CASE("in fp8, a transformer learns by heart a little more slowly", "[gpu]") {
  const Device device = device_or_skip();
  if (device.compute_capability < 89) SKIP("this GPU has no fp8");
  const auto loss_in = [&](const std::string& precision, int steps) {
    return loss_after(steps, small_decoder(precision), device);
  };
  // Rounding the forward pass to three bits slows learning by heart, here by 4%.
  const float first = loss_in("bf16", 1);
  CHECK(first - loss_in("fp8", 200) > 0.94 * (first - loss_in("bf16", 200)));
  for (const int steps : {1, 20}) {
    CAPTURE(steps);
    CHECK(std::abs(loss_in("fp8", steps) / loss_in("bf16", steps) - 1) < 0.01);
  }
}

TEST_CASE("the gradient of 512 accumulated batches is that of one batch of them all", "[gpu]") {
  const Device device = device_or_skip();
  const auto gradients_with = [&](const std::string& batches) {
    const Workload workload = workload_from(
        batches + "\ninput: {vocabulary: 5}\nlayers: [{embedding: 8}, layernorm, {head: untied}]");
    const Program program = lower_unrolled(workload);
    Executor executor(program, workload.seed, device, Batches::refilled);
    executor.run_step();
    std::vector<std::vector<float>> gradients;
    for (const Trainable& tensor : expand(workload).trainables)
      gradients.push_back(executor.tensors().read(tensor.gradient));
    return gradients;
  };
  // The data set is a ring of batches, so both steps see each of its rows equally often.
  const auto whole = gradients_with(fmt::format("batch: {}", 16 * Dataset::batches));
  const auto accumulated = gradients_with("batch: 16\naccumulate: 512");
  for (std::size_t tensor = 0; tensor < whole.size(); ++tensor) {
    double error = 0;
    double norm = 0;
    for (std::size_t i = 0; i < whole[tensor].size(); ++i) {
      error = std::hypot(error, accumulated[tensor][i] - whole[tensor][i]);
      norm = std::hypot(norm, whole[tensor][i]);
    }
    CAPTURE(tensor);
    CHECK(error < 1e-2 * norm);  // a sum in bf16 stops growing after about 256 terms
  }
}

TEST_CASE("a rare read brings the sum of the losses since the last", "[gpu]") {
  const Device device = device_or_skip();
  const float sum =
      loss_after(4, "", device) + loss_after(5, "", device) + loss_after(6, "", device);
  CHECK(loss_after(6, "pipeline: {log_loss_every: 3}", device, "loss.host") == sum);
}

TEST_CASE("an injected NaN stops training: at once if the check blocks, and else a little later",
          "[gpu]") {
  const Device device = device_or_skip();
  const auto steps_late = [&](const std::string& check) {
    const Program program = lower(workload_from(
        model + ("pipeline: {pinned: true, log_loss_every: 0, nan_check: " + check + '}')));
    Executor executor(program, 1, device);
    const std::optional<int> steps = steps_run_after_injected_nan(executor, program);
    // Only a check that blocks keeps the NaN from the other weights.
    CHECK(std::isnan(read(executor, program, "layers.0.linear.weight")) == (check != "blocking"));
    return steps;
  };
  CHECK(steps_late("none") == std::nullopt);
  CHECK(steps_late("blocking") == 0);
  CHECK(steps_late("thread").value_or(0) >= 1);
}

TEST_CASE("a ReLU in a GEMM's epilogue passes a NaN on", "[gpu]") {
  const Device device = device_or_skip();
  const Program program =
      lower(workload_from("batch: 64\ninput: {features: 64}\nlayers: [{linear: 64}, relu]\n"
                          "pipeline: {nan_check: blocking}\nkernels: {fuse: true}"));
  Executor executor(program, 1, device);
  CHECK(steps_run_after_injected_nan(executor, program) == 0);
}

TEST_CASE("streams wait for each other's events", "[gpu]") {
  const Device device = device_or_skip();
  // Two streams take turns to add one to a large buffer. Out of turn, they would lose updates.
  constexpr std::int64_t elements = 1 << 22;
  const auto increment = [](StreamId stream) {
    return Launch{{Elementwise{Elementwise::Function::increment, elements}}, {0}, {0}, stream};
  };
  Program program{.streams = {"first", "second"},
                  .cuda_events = {"first done", "second done"},

                  .cycle = {{.action = Wait{.event = 1, .stream = 0, .previous_cycle = true}},
                            {.action = increment(0)},
                            {.action = Record{.event = 0, .stream = 0}},
                            {.action = Wait{.event = 0, .stream = 1}},
                            {.action = increment(1)},
                            {.action = Record{.event = 1, .stream = 1}},
                            {.action = Wait{.event = 1, .previous_cycle = true}}}};
  add_tensor(program, {.name = "counts", .shape = {elements}, .role = Role::result});
  Executor executor(program, 1, device);
  executor.run_cycles(50);
  CHECK(std::ranges::count(executor.tensors().read(0), 100.0F) == elements);
}

TEST_CASE("a workload that does not fit is refused in a sentence") {
  const Device small{.name = "small GPU", .free_memory = mebibytes(1)};
  CHECK_THROWS_WITH(Executor::require_memory(lower(workload_from(model)), small),
                    Catch::Matchers::ContainsSubstring("and the small GPU has 1.00 MiB free"));
}

TEST_CASE("a workload in fp16 is refused, with the way to measure it") {
  CHECK_NOTHROW(require_kernels(workload_from(model), {"w.yaml"}));
  CHECK_THROWS_WITH(
      require_kernels(workload_from(model + std::string("precision: fp16")), {"w.yaml"}),
      Catch::Matchers::ContainsSubstring("--set precision=bf16"));
}

}  // namespace
}  // namespace stepcast
