#include "sim/session/recorded_timeline.hpp"

#include <catch2/catch_test_macros.hpp>

#include <algorithm>

#include "model/machine/machine_file.hpp"
#include "sim/analysis/comparison.hpp"
#include "tests/sim/lift/played_job.hpp"
#include "tests/support/near.hpp"

namespace stepcast {
namespace {

// Three steps, each of a GEMM of 100 µs, an addition of 20 µs, and a sync.
Timeline played_timeline() {
  PlayedJob played;
  played.steps(3, [&] {
    played.within("cpu_op", on("aten::mm", "[[8, 4], [4, 2]]"), [&] {
      played.pause(30);
      played.launch("gemm_kernel", 100);
    });
    played.launch(on("aten::add", "[[8, 2], [8, 2]]"), "add_kernel", 20);
    played.sync();
  });
  const Trace trace = played.trace();
  return recorded_timeline(trace, find_steps(trace, {}, "played"), default_machine());
}

TEST_CASE("a recording's kernels are named after their operators, alike in every step") {
  const Timeline timeline = played_timeline();
  CHECK(timeline.steps.size() == 3);
  const std::vector<CommandTime> kernels = command_times(timeline);
  REQUIRE(kernels.size() == 2);
  CHECK(kernels[0].name == "aten::mm#0");
  CHECK(kernels[0].time == to_seconds({100'000}));
  CHECK(kernels[1].name == "aten::add#1");

  const Event& kernel = *std::ranges::find(timeline.events, EventKind::kernel, &Event::kind);
  CHECK(timeline.names[kernel.detail] == "gemm_kernel");
  CHECK(timeline.events[kernel.call].name == kernel.name);
}

TEST_CASE("a recording shows a wait for the process's other GPU, as its forecast does") {
  PlayedJob played;
  played.steps(3, [&] {
    played.use_stream(7, 0);
    played.launch("first half", 1000);
    played.use_stream(8, 1);
    played.wait_for_stream(7);
    played.launch("second half", 600);
    played.use_stream(7, 0);
    played.wait_for_stream(8);
    played.launch("loss", 100);
    played.sync();
  });
  const Trace trace = played.trace();
  const TracedJob job(trace, {.choice = {.device = 0}}, "played");
  for (const Breakdown& step :
       {break_down(recorded_timeline(trace, job)), job.forecast({}).prediction.breakdown}) {
    CHECK(step.kernels == 2);
    CHECK(in_microseconds(step.parts[Part::other_gpu]) == near(600, 0.01));
    CHECK(step.parts[Part::unexplained].value == 0);
  }
}

TEST_CASE("a recording leaves out a GPU that has a thread of its own") {
  PlayedJob played;
  played.steps(3, [&] {
    for (const int device : {1, 0}) {
      played.use_thread(10 + device);
      played.use_stream(7 + device, device);
      played.launch("replica", 100);
    }
    played.sync();
  });
  const Trace trace = played.trace();
  const TracedJob job(trace, {.choice = {.device = 0}}, "played");
  CHECK(recorded_timeline(trace, job).lanes.size() == 2);
}

TEST_CASE("a recorded operator's time before its call shows as dispatch") {
  const Timeline timeline = played_timeline();
  const Event& first = timeline.events.front();
  CHECK(first.kind == EventKind::dispatch);
  CHECK(timeline.names[first.name] == "aten::mm");
  CHECK(first.length() == Nanoseconds{31'000});  // an operator takes 1 µs to begin
}

}  // namespace
}  // namespace stepcast
