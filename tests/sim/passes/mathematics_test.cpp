// No rewrite changes the mathematics. Each program runs here on the CPU, in the cycle's order.

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>

#include <map>
#include <set>

#include "model/overloaded.hpp"
#include "sim/ir/verify.hpp"
#include "tests/reference/reference.hpp"
#include "tests/sim/programs.hpp"
#include "tests/support/random_workload.hpp"
#include "tests/support/small_transformers.hpp"
#include "tests/support/with_epilogues.hpp"

namespace stepcast {
namespace {

using reference::Matrices;
using reference::Matrix;

// Seeded by the name, since programs number their buffers differently.
Matrix random_matrix(const Tensor& buffer, std::string_view name, int batch) {
  int seed = batch;
  for (const char letter : name) seed = (seed * 31 + letter) % 1'000'003;
  Dice dice(seed);
  Matrix matrix(buffer.rows(), buffer.columns());
  for (double& value : matrix.reshaped())
    value = buffer.dtype == DType::int32 ? dice.below(2) : dice.between(-1000, 1000) / 1000.0;
  return matrix;
}

class Interpreter {
 public:
  Interpreter(Program program, int steps, const std::map<std::string, Matrix>& weights = {})
      : program_(std::move(program)) {
    for (const Tensor& buffer : program_.tensors) {
      // Biases and norms' weights are random too: at zero and one, they would hide mistakes.
      if (buffer.role == Role::weight) {
        values[buffer.name] = random_matrix(buffer, buffer.name, 0);
      } else if (buffer.role == Role::optimizer_state || buffer.name == "nan_check.flag") {
        values[buffer.name] = Matrix::Zero(buffer.rows(), buffer.columns());
      }
    }
    for (const auto& [name, given] : weights) values[name] = given;
    for (const Command& command : program_.setup) run(command);
    for (int step = 0; step < steps; ++step) {
      for (const Command& command : flattened(program_.cycle)) {
        if (command.step == step % program_.steps_per_cycle) run(command);
      }
      losses.push_back(values.at("loss")(0, 0));
      for (const Tensor& buffer : program_.tensors) {
        if (buffer.role == Role::activation) values.erase(buffer.name);
      }
    }
  }

  std::map<std::string, Matrix> values;  // of the buffers that something has written
  std::vector<double> losses;            // by step
  std::vector<double> logged;            // as the host read them

 private:
  const std::string& name(TensorId id) const { return program_.tensors[id].name; }

  const Matrix& read(TensorId id, const Command& command) const {
    if (!values.contains(name(id))) FAIL(command.name << " reads " << name(id) << " unwritten");
    return values.at(name(id));
  }

  void prepare(const CpuWork& work) {
    for (const TensorId id : work.writes) {
      const Tensor& buffer = program_.tensors[id];
      const bool is_input = buffer.fill == Fill::inputs;
      values[name(id)] = random_matrix(buffer, is_input ? "x" : "y", is_input ? batch_ : batch_++);
    }
  }

  void compute(const Launch& launch, const Command& command) {
    Matrices reads;
    for (const TensorId id : launch.reads) reads.push_back(read(id, command));
    const Matrices writes = reference::evaluate(launch.op, reads);
    for (std::size_t i = 0; i < launch.writes.size(); ++i)
      values[name(launch.writes[i])] = writes.at(i);
  }

  void run(const Command& command) {
    std::visit(Overloaded{[&](const CpuWork& work) { prepare(work); },
                          [&](const Launch& launch) { compute(launch, command); },
                          [&](const Copy& copy) {
                            const Matrix& copied = values[name(copy.to)] = read(copy.from, command);
                            if (command.phase == Phase::log) logged.push_back(copied(0, 0));
                          },
                          [](const auto&) {}},
               command.action);
  }

  Program program_;
  int batch_ = 0;
};

Workload small_workload(int seed) {
  Workload workload = random_workload(seed, /*largest=*/5);
  workload.precision = Precision::fp32;
  return workload;
}

Workload without_rewrites(Workload workload) {
  const bool has_statistics = workload.pipeline.grad_stats != GradStats::none;
  workload.pipeline = {.nan_check = workload.pipeline.nan_check,
                       .grad_stats = has_statistics ? GradStats::loop : GradStats::none};
  workload.kernels = {};
  return workload;
}

// The same operations run in the same order on each value, so not even the rounding differs.
void require_same_training(const Interpreter& got, const Interpreter& wanted) {
  REQUIRE(got.losses == wanted.losses);
  for (const auto& [name, value] : wanted.values) {
    if (name.find("batch.") != std::string::npos || name.ends_with(".host")) continue;
    CAPTURE(name);
    REQUIRE(reference::relative_error(got.values.at(name), value) == 0);
  }
}

TEST_CASE("fused and multi-tensor kernels give the same loss, gradients and weights") {
  std::set<std::string> seen;
  for (int seed = 0; seed < 150; ++seed) {
    const Workload plain = without_rewrites(small_workload(seed));
    Workload fused = plain;
    fused.kernels = {.fuse = Fusion::on, .multi_tensor = true};
    CAPTURE(seed, write_workload(fused));
    const Program program = lower(fused);
    REQUIRE_NOTHROW(check(program, {"fused"}));
    require_same_training({program, 2}, {lower(plain), 2});

    for (const Command& command : flattened(program.cycle)) {
      const auto* launch = std::get_if<Launch>(&command.action);
      const std::string op = launch != nullptr ? describe(launch->op) : "";
      for (const char* part :
           {"normalise+", "gemm+relu", "tensors", "sums of", "copy", "flag_nan"}) {
        if (op.find(part) != std::string::npos) seen.insert(part);
      }
    }
  }
  // The seeds reach recomputation, epilogues, both merged loops and both kinds of break.
  CHECK(seen.size() == 6);
}

TEST_CASE("a transformer trains alike with every rewrite, recomputed or not") {
  const char* layers = GENERATE(from_range(small_transformer_layers));
  const Workload plain = small_transformer(layers, {{"accumulate", "2"}, {"clip", "0.1"}});
  Workload rewritten = plain;
  rewritten.recompute = GENERATE(false, true);
  rewritten.pipeline = {.pinned = true, .copy_stream = true, .log_loss_every = 2};
  rewritten.kernels = {.fuse = Fusion::on, .graph = true, .multi_tensor = true};
  CAPTURE(write_workload(rewritten));
  REQUIRE_NOTHROW(check(lower(rewritten), {"rewritten"}));
  require_same_training({lower(rewritten), 2}, {lower(plain), 2});
}

TEST_CASE("one projection for q, k and v gives the loss of three with its rows") {
  const auto program_with = [](const char* packed) {
    return lower(
        small_transformer("[{embedding: 4}, {attention: {heads: 4, kv_heads: 2, head_size: 2, "
                          "rotary: 10, bias: false}}]",
                          {{"kernels.packed_qkv", packed}, {"optimizer", "sgd"}}));
  };
  const Interpreter before(program_with("false"), 0);
  const auto stacked = [](const Interpreter& apart, const std::string& what) {
    const auto of = [&](const char* part) {
      return apart.values.at(fmt::format("layers.1.attention.{}.{}", part, what));
    };
    Matrix all(16, 4);
    all << of("q"), of("k"), of("v");
    return all;
  };
  const Interpreter apart(program_with("false"), 1);
  const Interpreter packed(program_with("true"), 1,
                           {{"layers.1.attention.qkv.weight", stacked(before, "weight")}});
  CHECK(std::abs(packed.losses[0] - apart.losses[0]) < 1e-12);
  CHECK(reference::relative_error(packed.values.at("layers.1.attention.qkv.weight.gradient"),
                                  stacked(apart, "weight.gradient")) < 1e-12);
}

// Tiles need bf16, which the interpreter does not round to. The set-up would zero its weights.
TEST_CASE("materialised attention gives the loss and the gradients of tiled attention") {
  const char* layers =
      GENERATE("[{embedding: 4}, {attention: {heads: 4, kv_heads: 2, head_size: 8, window: 3}}]",
               "[{embedding: 4}, {recompute: [{attention: {heads: 2, kv_heads: 1, head_size: 8, "
               "rotary: 10, causal: false}}]}]");
  const auto after_a_step = [&](const char* attention) {
    Program program =
        lower(small_transformer(layers, {{"precision", "bf16"}, {"kernels.attention", attention}}));
    program.setup.clear();
    REQUIRE(program.notes.empty());
    return Interpreter(program, 1);
  };
  const Interpreter tiled = after_a_step("fused");
  const Interpreter materialised = after_a_step("materialised");
  for (const auto& [name, value] : tiled.values) {
    CAPTURE(name);
    CHECK((materialised.values.at(name) - value).abs().maxCoeff() < 1e-12);
  }
  CHECK(tiled.values.at("layers.0.embedding.weight.gradient").abs().maxCoeff() > 1e-3);
}

// Products are rounded to bf16 on their way to an epilogue, and the interpreter rounds no others.
TEST_CASE("GEMMs that take in their chains and their updates train alike") {
  const std::string head = GENERATE("tied", "untied");
  const std::string options = GENERATE("optimizer: adamw", "optimizer: sgd\nrecompute: true",
                                       "optimizer: sgd\naccumulate: 2");
  CAPTURE(head, options);
  const Workload workload = parse_workload(
      "batch: 8\ninput: {vocabulary: 9}\nprecision: bf16\nlearning_rate: 0.01\nkernels: {fuse: "
      "true}\nlayers: [{embedding: 8}, {repeat: 1, layers: [{linear: 16}, gelu_tanh, {linear: 8}, "
      "{swiglu: 8}, {linear: 8}]}, {head: " +
          head + "}]\n" + options,
      "test");
  const auto trained = [](Program program) {
    program.setup.clear();  // it would zero the weights
    return Interpreter(program, 1);
  };
  const Interpreter plain = trained(lower(workload));
  const Interpreter fused = trained(with_epilogues(workload));
  CHECK(std::abs(fused.losses[0] / plain.losses[0] - 1) < 1e-2);
  int compared = 0;
  for (const auto& [name, value] : plain.values) {
    if (!name.ends_with(".master") && !name.ends_with(".mean")) continue;
    CAPTURE(name);
    // AdamW's first step is the rate times a sign, which rounding flips for a gradient near zero.
    const bool is_sign = workload.optimizer == Optimizer::adamw && name.ends_with(".master");
    const Matrix& got = fused.values.at(name);
    CHECK((is_sign ? reference::relative_error(got.abs(), value.abs())
                   : reference::relative_error(got, value)) < 5e-2);
    compared += value.abs().maxCoeff() > 0 ? 1 : 0;
  }
  CHECK(compared >= 9);
}

TEST_CASE("a long cross-entropy that takes its backward pass in trains alike") {
  const auto trained = [](const char* fuse) {
    return Interpreter(
        lower(small_transformer("[{embedding: 1}, {head: untied}]", {{"batch", "1"},
                                                                     {"sequence", "2"},
                                                                     {"input.vocabulary", "16500"},
                                                                     {"kernels.fuse", fuse}})),
        1);
  };
  require_same_training(trained("true"), trained("false"));
}

TEST_CASE("any mix of options trains alike, and logs the sum of the losses since the last read") {
  constexpr int steps = 6;  // a whole number of cycles, for any of them
  for (int seed = 0; seed < 40; ++seed) {
    const Workload workload = small_workload(seed);
    CAPTURE(seed, write_workload(workload));
    const Interpreter plain(lower(without_rewrites(workload)), steps);
    const Interpreter rewritten(lower(workload), steps);
    require_same_training(rewritten, plain);

    const int every = workload.pipeline.log_loss_every;
    std::vector<double> sums(every > 0 ? steps / every : 0);
    for (int step = 0; every > 0 && step < steps; ++step) sums[step / every] += plain.losses[step];
    REQUIRE(rewritten.logged == sums);
  }
}

}  // namespace
}  // namespace stepcast
