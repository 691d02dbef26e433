// A fuzzer's bytes seldom get past the parser. These traces are well formed, and their faults are
// the profiler's: events that are lost, repeated or late.

#include <catch2/catch_test_macros.hpp>

#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "sim/session/changed_job.hpp"
#include "sim/session/trace_summary.hpp"
#include "tests/sim/lift/played_job.hpp"
#include "tests/support/dice.hpp"
#include "tests/support/errors.hpp"

namespace stepcast::random_traces_test {
namespace {

class RandomTrace {
 public:
  explicit RandomTrace(int seed) : dice_(seed) {
    const int actions = dice_.between(1, 12);
    const bool marks_steps = !dice_.one_in(4);
    for (int step = 0; step < 3; ++step) {
      dice_ = Dice(seed + 1);  // so that the steps are alike
      const double start = now_++;
      for (int action = 0; action < actions; ++action) act();
      if (!dice_.one_in(8)) sync("cudaDeviceSynchronize");
      if (marks_steps) span("user_annotation", fmt::format("ProfilerStep#{}", step), start, "", 10);
    }
  }

  // Each event has a fault by a chance of one in `rarity`.
  Trace with_faults(Dice& dice, int rarity) const {
    written::Events events;
    for (const Written& event : events_) {
      const int copies = dice.one_in(rarity) ? dice.below(3) : 1;
      for (int copy = 0; copy < copies; ++copy) {
        const double late = copies == 1 && !dice.one_in(rarity) ? 0 : dice.between(-30, 100);
        events.push_back(written::event(event.category, event.name, event.start + late,
                                        event.duration, event.arguments, event.thread));
      }
    }
    return written::import_text(written::json(
        events, R"("deviceProperties": [{"id": 0, "name": "NVIDIA H100 80GB HBM3"}], )"));
  }

 private:
  struct Written {
    std::string category;
    std::string name;
    double start;
    double duration;
    std::string arguments;
    int thread;
  };

  void act() {
    thread_ = dice_.one_in(5) ? 11 : 10;
    choose_stream();
    now_ += dice_.between(1, 40);
    switch (dice_.below(10)) {
      case 0:
      case 1: launch_graph(); break;
      case 2: copy(); break;
      case 3: sync(dice_.one_in(2) ? "cudaStreamSynchronize" : "cudaEventSynchronize"); break;
      case 4: wait_for_stream(); break;
      case 5: all_reduce(); break;
      default: run_operator(); break;
    }
  }

  void choose_stream() { stream_ = dice_.one_in(3) ? dice_.between(8, 9) : 7; }
  int device() const { return stream_ == 9 ? 1 : 0; }

  void launch_graph() {
    call("cudaGraphLaunch");
    for (int nodes = dice_.between(1, 4); nodes > 0; --nodes) {
      work("kernel", "node");
      choose_stream();
    }
  }

  void copy() {
    constexpr std::array names{"Memcpy HtoD (Pageable -> Device)", "Memcpy DtoH (Device -> Pinned)",
                               "Memcpy DtoD (Device -> Device)"};
    call("cudaMemcpyAsync");
    work("gpu_memcpy", names[dice_.below(names.size())], R"(, "bytes": 4096)");
  }

  void all_reduce() {
    call("cudaLaunchKernel");
    work("kernel", "ncclDevKernel_AllReduce_Sum_f32_RING_LL",
         R"(, "Collective name": "allreduce", "In msg nelems": 4096, "Out msg nelems": 4096,
            "Group size": 2, "dtype": "Float")");
  }

  void run_operator() {
    const double start = now_++;
    const std::array operators{std::pair{on("aten::mm", "[[64, 32], [32, 16]]"), "sgemm"},
                               std::pair{on("aten::relu", "[[64, 16]]"), "elementwise_kernel"},
                               std::pair{on("aten::sum", "[[64, 16]]"), "reduce_kernel"}};
    const auto& [op, kernel] = operators[dice_.below(operators.size())];
    call("cudaLaunchKernel");
    work("kernel", kernel);
    span("cpu_op", op.name, start, op.arguments, thread_);
    if (thread_ == 11)
      span("cpu_op", "autograd::engine::evaluate_function: MmBackward0", start, "", thread_);
    else if (dice_.one_in(4))
      span("user_annotation", "Optimizer.step#AdamW.step", start, "", thread_);
  }

  void wait_for_stream() {
    const int awaited = stream_;
    call("cudaEventRecord");
    choose_stream();
    call("cudaStreamWaitEvent");
    free_[stream_] = std::max(free_[stream_], free_[awaited]);
    if (dice_.one_in(2)) return;
    span("cuda_sync", "Stream Wait Event", now_ - 1,
         fmt::format(R"({}, "wait_on_stream": {}, "wait_on_cuda_event_record_corr_id": {})",
                     on_stream(), awaited, correlation_ - 1),
         thread_);
  }

  void sync(const char* name) { call(name, std::max(free_[stream_] - now_, 0.0) + 4); }

  void call(const char* name, double duration = 5) {
    const double start = std::exchange(now_, now_ + duration);
    span("cuda_runtime", name, start, fmt::format(R"("correlation": {})", ++correlation_), thread_);
  }

  void work(const char* category, const char* name, const char* more = "") {
    const double start = std::max(now_ + 2, free_[stream_] + 1);
    const double duration = dice_.between(1, 80);
    events_.push_back({category, name, start, duration, on_stream() + more, thread_});
    free_[stream_] = start + duration;
  }

  void span(std::string category, std::string name, double start, std::string arguments,
            int thread) {
    events_.push_back(
        {std::move(category), std::move(name), start, now_ - start, std::move(arguments), thread});
  }

  std::string on_stream() const {
    return fmt::format(R"("device": {}, "stream": {}, "correlation": {})", device(), stream_,
                       correlation_);
  }

  Dice dice_;
  std::vector<Written> events_;
  std::map<int, double> free_;  // by stream
  double now_ = 1000;
  int correlation_ = 0;
  int thread_ = 10;
  int stream_ = 7;
};

Changes random_changes(Dice& dice) {
  constexpr std::array words{"batch=2x",  "precision=bf16",  "fuse",        "fused-optimizer",
                             "recompute", "multi-tensor",    "copy-stream", "pinned",
                             "no-sync",   "prepare=overlap", "graph",       "host=2x"};
  std::vector<std::string> chosen;
  for (const char* word : words) {
    if (dice.one_in(4)) chosen.emplace_back(word);
  }
  return parse_changes(chosen);
}

TEST_CASE("a trace with random faults is replayed whole and forecast, or else refused") {
  constexpr int traces = 100;
  int forecasts = 0;
  for (int seed = 0; seed < traces; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    try {
      const Trace trace = RandomTrace(2 * seed).with_faults(dice, dice.between(3, 30));
      summarize(trace);
      const GpuTotals recorded = gpu_totals(trace.timeline);
      const GpuTotals replayed = gpu_totals(replay(trace, {}, "random").timeline);
      CHECK(replayed.kernels == recorded.kernels);
      CHECK(replayed.kernel_time == recorded.kernel_time);

      const TracedJob job(trace, {}, "random");
      const Changes asked = random_changes(dice);
      // A whole forecast takes many times as long as its step alone.
      const double step =
          seed % 25 == 0 ? step_us(job.forecast({asked})) : in_microseconds(job.step_after(asked));
      CHECK((std::isfinite(step) && step > 0));
      ++forecasts;
    } catch (const InputError& error) {
      CHECK_THAT(error.what(), ContainsSubstring("random") || ContainsSubstring("trace.json"));
    }
  }
  CHECK(forecasts > traces / 2);
}

}  // namespace
}  // namespace stepcast::random_traces_test
