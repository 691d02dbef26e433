#include <catch2/generators/catch_generators.hpp>
#include <fmt/format.h>

#include "backend/executor.hpp"
#include "backend/kernels/random.hpp"
#include "model/ops/fp8_transpose.hpp"
#include "model/ops/gemm.hpp"
#include "model/ops/grouped_gemm.hpp"
#include "model/ops/strided_copy.hpp"
#include "sim/lower.hpp"
#include "tests/backend/on_gpu.hpp"
#include "tests/reference/reference.hpp"
#include "tests/support/with_epilogues.hpp"

namespace stepcast {
namespace {

using reference::Matrices;
using reference::Matrix;

Matrix download(const Executor& executor, const Program& program, TensorId id) {
  using Floats = Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const std::vector<float> values = executor.tensors().read(id);
  const Tensor& buffer = program.tensors[id];
  return Floats::Map(values.data(), buffer.rows(), buffer.columns()).cast<double>();
}

// Biases of zero and weights of one would hide mistakes.
void perturb_vectors(const Executor& executor, const TrainingStep& step) {
  for (const Trainable& tensor : step.trainables) {
    if (step.tensors[tensor.weights].fill == Fill::random) continue;
    std::vector<float> values = executor.tensors().read(tensor.weights);
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] += random_uniform(tensor.value, i) / 2;
    executor.tensors().write(tensor.weights, values);
    executor.tensors().write(tensor.value, values);
  }
}

// Rounding a result to bf16 costs up to 2⁻⁸, and tf32 rounds a GEMM's inputs by 2⁻¹¹.
double tolerance(const Op& op, const Tensor& result) {
  if (result.dtype == DType::fp8 || result.dtype == DType::e5m2)
    return op.work.is<Fp8Transpose>() ? 1e-9 : 8e-2;
  if (result.dtype == DType::bf16) return 4e-3;
  // An update's gradient is a bf16. A sum's last bits decide how a few round, and in fp8 how most
  // do. The variance squares it.
  if (!fused_gemms_of(op).empty()) return op.dtype == DType::fp8 ? 2 * 4e-3 : 2e-4;
  if (op.dtype == DType::fp8 && op.work.is<Gemm>()) return 2e-3;  // they sum in 14 bits
  if (result.dtype == DType::fp16) return 1e-3;
  return op.dtype == DType::tf32 && op.work.is<Gemm>() ? 2e-3 : 2e-5;
}

// Runs the next command, and holds it against the reference on the very same inputs.
void check_next_launch(Executor& executor, const Program& program, const Launch& launch) {
  Matrices reads;
  for (const TensorId id : launch.reads) reads.push_back(download(executor, program, id));
  for (const TensorId id : launch.writes) {
    if (std::ranges::find(launch.reads, id) != launch.reads.end()) continue;
    executor.tensors().write(id, std::vector<float>(program.tensors[id].elements(), NAN));
  }
  executor.run_next_command();

  const Matrices wanted = reference::evaluate(launch.op, reads);
  REQUIRE(wanted.size() == launch.writes.size());
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const Tensor& result = program.tensors[launch.writes[i]];
    CAPTURE(describe(launch.op), result.name);
    CHECK(reference::relative_error(download(executor, program, launch.writes[i]), wanted[i]) <
          tolerance(launch.op, result));
  }
}

// The second step starts from the moments and the counters that the first one left.
void check_every_launch(const std::string& yaml, const Device& device,
                        Program (*lowering)(const Workload&) = lower) {
  const Workload workload = workload_from(yaml);
  const Program program = lowering(workload);
  Executor executor(program, workload.seed, device);
  perturb_vectors(executor, expand(workload));
  while (executor.cycles_run() < 2) {
    REQUIRE_FALSE(executor.stopped());
    if (const auto* launch = std::get_if<Launch>(&program.cycle[executor.next_command()].action)) {
      check_next_launch(executor, program, *launch);
    } else {
      executor.run_next_command();
    }
  }
}

std::string every_layer(int batch, int features, int width, int outputs) {
  return fmt::format(
      "batch: {0}\ninput: {{features: {1}}}\nlayers: [{{linear: {2}}}, relu, "
      "{{residual: [layernorm, gelu]}}, relu, {{linear: {3}}}]\n",
      batch, features, width, outputs);
}

TEST_CASE("each kernel agrees with the reference", "[gpu]") {
  const Device device = device_or_skip();
  // Aligned; ragged everywhere; one row; more rows than blocks; rows longer than a block.
  const std::string model = GENERATE(every_layer(256, 64, 512, 128), every_layer(131, 37, 301, 11),
                                     every_layer(1, 3, 5, 2), every_layer(4100, 16, 24, 8),
                                     every_layer(6, 8, 20'000, 24), every_layer(6, 8, 8, 20'001));
  const std::string precision = GENERATE("fp32", "tf32", "bf16");
  const std::string training = GENERATE("loss: mse\noptimizer: sgd\nlearning_rate: 1e-4",
                                        "loss: cross_entropy\noptimizer: adamw");
  CAPTURE(model, precision, training);
  check_every_launch(model + "precision: " + precision + '\n' + training +
                         "\npipeline: {grad_stats: loop, nan_check: blocking}",
                     device);
}

TEST_CASE("each fused and multi-tensor kernel agrees with the reference", "[gpu]") {
  const Device device = device_or_skip();
  // Several teams to a block; ragged; one row; more rows than teams; one team; several packs.
  const auto [model, precision, training] = GENERATE(table<std::string, std::string, std::string>(
      {{every_layer(256, 64, 512, 128), "bf16", "loss: mse"},
       {every_layer(131, 37, 301, 11), "bf16", "loss: cross_entropy\noptimizer: adamw"},
       {every_layer(131, 37, 301, 11), "fp32", "loss: mse\noptimizer: adamw"},
       {every_layer(1, 3, 5, 2), "tf32", "loss: cross_entropy"},
       {every_layer(9000, 16, 24, 8), "fp32", "loss: cross_entropy"},
       {every_layer(300, 8, 4096, 24), "bf16", "loss: mse"},
       {every_layer(6, 8, 8000, 8), "bf16", "loss: mse"},
       {every_layer(6, 8, 8, 9000), "bf16", "loss: cross_entropy"}}));
  CAPTURE(model, precision, training);
  check_every_launch(
      model + "precision: " + precision + '\n' + training +
          "\npipeline: {grad_stats: loop}\nkernels: {fuse: true, multi_tensor: true}",
      device);
}

TEST_CASE("each kernel of a transformer agrees with the reference", "[gpu]") {
  const Device device = device_or_skip();
  // Whole tiles; a ragged last one; a window; a padded head; one token; one that tiles cannot take.
  const auto [sequence, attention] = GENERATE(table<int, std::string>(
      {{128, "heads: 2, head_size: 64"},
       {150, "heads: 4, kv_heads: 2, head_size: 128, rotary: true, qk_norm: true"},
       {201, "heads: 3, kv_heads: 1, head_size: 32, window: 70"},
       {77, "heads: 2, head_size: 80, causal: false, rotary: 500000, bias: false"},
       {1, "heads: 1, head_size: 8"},
       {9, "heads: 2, head_size: 6, rotary: true"}}));
  const std::string options = GENERATE(
      "input: {vocabulary: 300}\noptimizer: adamw\nclip: 0.1",
      "input: {vocabulary: 3}\nprecision: fp32\naccumulate: 2\nclip: 0.1\nkernels: {fuse: true, "
      "multi_tensor: true}",
      "input: {vocabulary: 301}\naccumulate: 3\noptimizer: adamw\nclip: 0.1\nkernels: {packed_qkv: "
      "true}",
      "input: {vocabulary: 300}\nrecompute: true\nkernels: {fuse: true, attention: materialised}");
  CAPTURE(sequence, attention, options);
  check_every_launch(
      fmt::format("batch: 2\nsequence: {}\n{}\nlayers: [{{embedding: 40}}, {{positions: 256}}, "
                  "{{repeat: 1, layers: "
                  "[{{residual: [rmsnorm, {{attention: {{{}}}}}]}}, {{residual: [layernorm, "
                  "{{swiglu: 56}}, gelu_tanh, {{linear: 40}}]}}]}}, {{head: tied}}]",
                  sequence, options, attention),
      device);
}

TEST_CASE("each kernel of a step in fp8 agrees with the reference", "[gpu]") {
  const Device device = device_or_skip();
  if (device.compute_capability < 89) SKIP("this GPU has no fp8");
  const std::string options = GENERATE("seed: 1", "kernels: {fuse: true}\naccumulate: 2",
                                       "kernels: {fuse: true}\nrecompute: true");
  CAPTURE(options);
  // The MLP's matrices are a tile and a ragged one on either side.
  check_every_launch(
      "batch: 2\nsequence: 72\ninput: {vocabulary: 300}\nprecision: fp8\nlayers: [{embedding: 64}, "
      "{repeat: 1, layers: [{residual: [rmsnorm, {attention: {heads: 2, rotary: true, qk_norm: "
      "true}}]}, "
      "{residual: [layernorm, {swiglu: 176}, {linear: 64}]}]}, {head: tied}]\n" +
          options,
      device);
}

TEST_CASE("each GEMM with an epilogue agrees with the reference", "[gpu]") {
  const Device device = device_or_skip();
  if (device.compute_capability != 90) SKIP("this GPU is no Hopper");
  // Ragged everywhere, with an idle block; more pairs of tiles than SMs, in a chain and in a group
  // of updates; fp8.
  const auto [batch, features, width, options] = GENERATE(
      table<int, int, int, std::string>({{344, 200, 328, "precision: bf16\noptimizer: adamw"},
                                         {17'200, 8, 8, "precision: bf16\noptimizer: sgd"},
                                         {8, 8, 9000, "precision: bf16\noptimizer: adamw"},
                                         {8, 8, 8, "precision: bf16\noptimizer: adamw"},
                                         {336, 400, 272, "precision: fp8\noptimizer: adamw"}}));
  CAPTURE(batch, features, width, options);
  check_every_launch(
      fmt::format("batch: {0}\ninput: {{features: {1}}}\nlayers: [{{linear: {2}}}, "
                  "gelu_tanh, {{linear: {1}}}, {{swiglu: {{outputs: {2}, bias: true}}}}, "
                  "{{linear: 16}}]\nkernels: {{fuse: true}}\n{3}",
                  batch, features, width, options),
      device, with_epilogues);
  // The head's GEMM adds to the embedding's gradient, and the gate's to the other projection's.
  check_every_launch(
      fmt::format("batch: {}\ninput: {{vocabulary: 300}}\nlayers: [{{embedding: {}}}, gelu, "
                  "{{swiglu: {}}}, {{head: tied}}]\nkernels: {{fuse: true}}\n{}",
                  batch, features, features, options),
      device, with_epilogues);
}

TEST_CASE("a GEMM reaches past 2³¹ elements", "[gpu]") {
  const Device device = device_or_skip();
  constexpr std::int64_t rows = (1 << 14) + 64;
  constexpr std::int64_t columns = 1 << 17;
  constexpr std::int64_t depth = 16;
  if (device.free_memory < mebibytes(8192)) SKIP("this GPU has too little memory");
  // Ones, times ones. The result is then the operand of both kinds of gradient.
  Program program;
  for (const Shape& shape : {Shape{rows, depth}, Shape{columns, depth}, Shape{rows, columns}})
    add_tensor(program, {.dtype = DType::bf16,
                         .shape = shape,
                         .fill = shape[1] == depth ? Fill::ones : Fill::zeros});
  for (const std::int64_t height : {rows, columns}) add_tensor(program, {.shape = {height, depth}});
  const auto multiply = [&](const Gemm& gemm, TensorId a, TensorId b, TensorId c) {
    program.cycle.push_back({.action = Launch{{gemm, DType::bf16}, {a, b}, {c}}});
  };
  multiply({.m = rows, .n = columns, .k = depth, .transpose_b = true}, 0, 1, 2);
  multiply({.m = rows, .n = depth, .k = columns, .fp32_result = true}, 2, 1, 3);
  multiply({.m = columns, .n = depth, .k = rows, .transpose_a = true, .fp32_result = true}, 2, 0,
           4);
  Executor executor(program, 1, device);
  executor.run_cycles(1);
  CHECK(std::ranges::count(executor.tensors().read(3), depth * columns) == rows * depth);
  CHECK(std::ranges::count(executor.tensors().read(4), depth * rows) == columns * depth);
}

TEST_CASE("a long cross-entropy, and an embedding of frequent tokens, agree with the reference",
          "[gpu]") {
  const Device device = device_or_skip();
  check_every_launch(
      "batch: 5\ninput: {vocabulary: 17000}\nlayers: [{embedding: 8}, {head: untied}]\nkernels: "
      "{fuse: true}",
      device);
  check_every_launch(
      "batch: 5000\ninput: {vocabulary: 2}\nlayers: [{embedding: 5}]\nprecision: fp32", device);
}

TEST_CASE("the kernels that accumulate bf16 gradients in fp32 agree with the reference", "[gpu]") {
  const Device device = device_or_skip();
  const std::string model =
      GENERATE(every_layer(256, 64, 512, 128), every_layer(131, 37, 301, 11),
               "batch: 50\ninput: {vocabulary: 70}\nlayers: [{embedding: 5}, {head: untied}]\n");
  const std::string options =
      GENERATE("optimizer: sgd", "optimizer: sgd\nkernels: {multi_tensor: true}",
               "optimizer: adamw\nclip: 0.1\nkernels: {fuse: true, multi_tensor: true}");
  CAPTURE(model, options);
  check_every_launch(model + "precision: bf16\naccumulate: 2\n" + options, device);
}

TEST_CASE("the experiments' kernels agree with the reference", "[gpu]") {
  const Device device = device_or_skip();
  const std::string experiment = GENERATE(
      "{kind: sums, count: 7, size: 1000000, skew: 3}\nkernels: {multi_tensor: true}",
      "{kind: sums, count: 7, size: 30001, skew: 3}\nkernels: {multi_tensor: true, sums: plain}",
      "{kind: sums, count: 2, size: 4500001, skew: 9}",
      "{kind: norm_relu_add, count: 1101, size: 2048}\nkernels: {fuse: true}",
      "{kind: norm_relu_add, count: 75, size: 1001}\nkernels: {fuse: true}",
      "{kind: norm_relu_add, count: 3, size: 16384, backward: true}\nkernels: {fuse: true}",
      "{kind: tiny_kernels, count: 3, size: 5003}\nkernels: {fuse: true}",
      "{kind: tiny_kernels, count: 3, size: 5000}\nkernels: {fuse: true}",
      "{kind: norm_relu_add, count: 700, size: 1024, backward: true}\nkernels: {fuse: true}");
  const std::string precision = GENERATE("fp32", "bf16");
  CAPTURE(experiment, precision);
  check_every_launch("experiment: " + experiment + "\nprecision: " + precision, device);
}

// One launch, on random buffers of these shapes. The last is its result.
void check_alone(const Op& op, const std::vector<std::pair<std::int64_t, std::int64_t>>& shapes,
                 const Device& device) {
  Program program;
  Launch launch{.op = op};
  for (const auto& [rows, columns] : shapes) {
    const auto id = static_cast<TensorId>(program.tensors.size());
    const bool is_result = id + 1 == std::ssize(shapes);
    (is_result ? launch.writes : launch.reads).push_back(id);
    // The inputs of a GEMM are two, and its bias has the result's type.
    add_tensor(program, {.dtype = id < 2 && !is_result ? op.dtype : gemm_result_dtype(op.dtype),
                         .shape = {rows, columns},
                         .fill = Fill::random});
  }
  program.cycle = {{.action = launch}};
  Executor executor(program, 1, device);
  check_next_launch(executor, program, launch);
}

TEST_CASE("the kernels that calibration times agree with the reference", "[gpu]") {
  const Device device = device_or_skip();
  for (const DType dtype : {DType::fp32, DType::bf16}) {
    for (const std::int64_t stride : {1, 3}) {
      check_alone({StridedCopy{1001, stride}, dtype}, {{1, 1001 * stride}, {1, 1001}}, device);
    }
  }
  for (const DType dtype : {DType::fp32, DType::bf16, DType::fp16}) {
    check_alone({Gemm{.m = 24, .n = 40, .k = 56, .transpose_a = true, .batch = 3}, dtype},
                {{3 * 56, 24}, {3 * 56, 40}, {3 * 24, 40}}, device);
    for (const auto epilogue : {Gemm::Epilogue::relu, Gemm::Epilogue::gelu}) {
      const Gemm gemm{
          .m = 24, .n = 40, .k = 56, .transpose_b = true, .bias = true, .epilogue = epilogue};
      check_alone({gemm, dtype}, {{24, 56}, {40, 56}, {1, 40}, {24, 40}}, device);
    }
  }
  if (device.compute_capability < 89) return;
  check_alone({Gemm{.m = 32, .n = 48, .k = 64, .transpose_b = true, .bias = true}, DType::fp8},
              {{32, 64}, {48, 64}, {1, 48}, {32, 48}}, device);
}

TEST_CASE("a whole step's loss and gradients agree with the reference", "[gpu]") {
  const Device device = device_or_skip();
  // Rounding also flips the ReLUs nearest to zero, so gradients differ by about its square root.
  const auto [precision, allowed] =
      GENERATE(table<std::string, double>({{"fp32", 1e-4}, {"tf32", 3e-2}, {"bf16", 8e-2}}));
  const std::string loss = GENERATE("mse", "cross_entropy");
  CAPTURE(precision, loss);
  const Workload workload = workload_from(fmt::format(
      "batch: 192\ninput: {{features: 48}}\nprecision: {}\nloss: {}\nlayers: [{{linear: 96}}, "
      "{{repeat: 2, layers: [{{residual: [{{linear: 96}}, layernorm, relu]}}]}}, gelu, "
      "{{linear: 10}}]",
      precision, loss));
  const TrainingStep step = expand(workload);
  const Program program = lower(workload);
  Executor executor(program, workload.seed, device);
  perturb_vectors(executor, step);

  Matrices values(step.tensors.size());
  for (const Trainable& tensor : step.trainables) {
    values[tensor.value] = download(executor, program, tensor.value);
  }
  executor.run_cycles(1);
  for (const TensorId id : {step.batches[0].inputs, step.batches[0].targets})
    values[id] = download(executor, program, id);
  reference::run(step, {Phase::forward, Phase::loss, Phase::backward}, values);

  CHECK(reference::relative_error(download(executor, program, step.loss), values[step.loss]) <
        allowed / 10);
  for (const Trainable& tensor : step.trainables) {
    CAPTURE(step.tensors[tensor.gradient].name);
    CHECK(reference::relative_error(download(executor, program, tensor.gradient),
                                    values[tensor.gradient]) < allowed);
  }
}

}  // namespace
}  // namespace stepcast
