// What a trace says in the job's own terms: its modules, its lines and its memory.

#include "report/code_tree.hpp"
#include "report/wording.hpp"
#include "sim/session/advice.hpp"
#include "sim/session/memory_fit.hpp"
#include "tests/sim/lift/played_job.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/near.hpp"

namespace stepcast::own_terms_test {
namespace {

void in_module(PlayedJob& job, const std::string& module, const std::function<void()>& body) {
  job.within("python_function", {"nn.Module: " + module, ""}, body);
}

// 1,000 MB last. Each of two blocks keeps 2,000 MB until its backward pass, and a weight's gradient
// takes 400.
TracedJob two_blocks() {
  PlayedJob job;
  const auto numbered = [](int block) {
    return fmt::format(R"("Sequence number": {})", 7 + block);
  };
  job.steps(3, [&] {
    in_module(job, "Net_0", [&] {
      for (const int block : {0, 1}) {
        in_module(job, fmt::format("Block_{}", block), [&] {
          job.within("python_function", {"net.py(12): forward", ""}, [&] {
            job.allocate(block, 2000);
            job.launch(on("aten::tanh", "[[50000, 10000]]", "float", ", " + numbered(block)),
                       "elementwise", 2000);
          });
        });
      }
    });
    job.allocate(2, 400);
    for (const int block : {1, 0}) {
      job.within("cpu_op", {"autograd::engine::evaluate_function: TanhBackward0", numbered(block)},
                 [&] {
                   job.launch(on("aten::tanh_backward", "[[50000, 10000], [50000, 10000]]"),
                              "elementwise", 3000);
                 });
      job.allocate(block, -2000);
    }
    job.within("cpu_op", on("torch::autograd::AccumulateGrad", "[[10000, 10000]]"), [] {});
    job.allocate(2, -400);
    job.read_result("aten::_local_scalar_dense");
  });
  return job.job();
}

TEST_CASE("backward kernels and memory count at the module and the line that made them") {
  const CodeNode root = code_tree(report_of(two_blocks().forecast({})));
  const CodeNode& blocks = root.children.at(0);
  CHECK(blocks.name == "Net.Block");
  CHECK(in_microseconds(blocks.time) == near(10'000));
  CHECK(in_microseconds(blocks.backward) == near(6000));

  const CodeNode& line = blocks.children.at(0);
  CHECK(line.name == "net.py(12): forward");
  const CodeNode& forward = line.children.at(1);
  CHECK(forward.name == "aten::tanh");
  CHECK(forward.memory.value == 4e9);
  CHECK(forward.by_cause.largest() == Cause::hbm);
  CHECK(in_microseconds(forward.could_win) == near(4000 - 8e9 / 3.09e6, 0.1));
  CHECK(root.children.at(1).name == ".item()");
}

TEST_CASE("a trace's memory events give its peak, and only its activations follow the batch") {
  const TracedJob job = two_blocks();
  const TracedMemory memory = job.forecast({}).traced_memory.value_or(TracedMemory{});
  CHECK(memory.basis == Allocations::Basis::events);
  CHECK(memory.peak().value == 5.4e9);
  CHECK(memory.reserved.value == 6e9);
  CHECK(memory.parts[MemoryPart::gradients].value == 4e8);
  CHECK(memory.holders.at(0).blocks == 2);
  CHECK(job.forecast({changes({"batch=2x"})}).prediction.peak_memory.value == 9.4e9);

  const auto fits_at = [&](double batch) { return fits(job.forecast({{.batch = batch}})); };
  CHECK(fits_at(memory.largest_batch * 0.99));
  CHECK_FALSE(fits_at(memory.largest_batch * 1.01));
  CHECK_FALSE(fits(job.forecast({changes({"batch=4x"}), {.gpu = "t4"}})));
}

Forecast after(const std::function<void(PlayedJob&)>& step, const std::string& change) {
  PlayedJob job;
  job.steps(3, [&] { step(job); });
  return job.job().forecast({changes({change})});
}

TEST_CASE("pad widens an odd layer, and leaves an odd batch alone") {
  const auto head_of = [](const char* shapes) {
    return [shapes](PlayedJob& job) {
      job.launch(on("aten::mm", shapes, "c10::BFloat16"), "cutlass_gemm_align1", 6000);
    };
  };
  const Forecast padded = after(head_of("[[8192, 768], [768, 50257]]"), "pad");
  CHECK(kernel_us(padded) == near(2.0 * 8192 * 768 * 50304 / 700e6, 0.25));
  CHECK_THAT(evidence_text(padded.effects.at(0)), ContainsSubstring("50257 becomes 50304"));
  CHECK_FALSE(after(head_of("[[8191, 768], [768, 50304]]"), "pad").effects.at(0).applies());
}

TEST_CASE("channels-last drops cuDNN's copies, unless the layout is so already or would not hold") {
  const auto convolving = [](const char* strides, const char* norm) {
    return [=](PlayedJob& job) {
      const std::string more = fmt::format(
          R"(, "Input Strides": [{}, [576, 9, 3, 1]], "Concrete Inputs": ["", "", "[1, 1]", "[1, 1]"])",
          strides);
      const PlayedJob::Operator conv =
          on("aten::cudnn_convolution", "[[128, 64, 56, 56], [64, 64, 3, 3], [], []]",
             "c10::BFloat16", more);
      job.within("cpu_op", conv, [&] {
        job.launch("cudnn::nchwToNhwcKernel", 40);
        job.launch("sm90_xmma_fprop_implicit_gemm_bf16", 100);
        job.launch("cudnn::nhwcToNchwKernel", 40);
      });
      job.launch(on(norm, "[[128, 64, 56, 56]]", "c10::BFloat16"), "norm_kernel", 300);
    };
  };
  const Forecast changed =
      after(convolving("[200704, 3136, 56, 1]", "aten::native_batch_norm"), "channels-last");
  CHECK(changed.prediction.breakdown.kernels == 2);
  CHECK(kernel_us(changed) == near(100 + 90, 0.1));
  CHECK_FALSE(after(convolving("[200704, 1, 3584, 64]", "aten::native_batch_norm"), "channels-last")
                  .effects.at(0)
                  .applies());
  CHECK_THAT(evidence_text(after(convolving("[200704, 3136, 56, 1]", "aten::native_group_norm"),
                                 "channels-last")
                               .effects.at(0)),
             StartsWith("GroupNorm would copy"));
}

TEST_CASE("advice leaves out a change with which the job would no longer fit") {
  struct Hungry : Subject {
    TracedJob job = two_blocks();

    Forecast forecast(const Choices& choices) const override {
      Forecast forecast = job.forecast(choices);
      if (choices.changes.fuse) forecast.allocator = {mebibytes(1e6), mebibytes(1e6)};
      return forecast;
    }
    std::string summary() const override { return ""; }
    std::vector<std::string> notes() const override { return {}; }
  };
  const auto on_fuse = [](const Subject& subject) {
    const Plan plan = advise(subject, {});
    return *std::ranges::find(plan.advice, Change::fuse,
                              [](const Advice& each) { return each.remedy->change; });
  };
  CHECK(on_fuse(two_blocks()).worth == Worth::pays);
  CHECK(on_fuse(Hungry()).effect.evidence.obstacle == Obstacle::out_of_memory);
}

}  // namespace
}  // namespace stepcast::own_terms_test
