#include <catch2/catch_test_macros.hpp>

#include "sim/session/changed_job.hpp"
#include "sim/session/trace_summary.hpp"
#include "tests/sim/lift/played_job.hpp"
#include "tests/support/errors.hpp"

namespace stepcast {
namespace {

double span_us(const Trace& trace, const Changes& asked = {}) {
  return real(gpu_totals(replay(trace, {asked}, "played").timeline).gpu_span.count) / 1000;
}

TEST_CASE("a replay follows its kernels, so it is no copy of the timestamps") {
  PlayedJob job;
  for (int i = 0; i < 3; ++i) job.launch("work", 100);
  CHECK(span_us(job.trace()) == 3 * 100 + 2);
  CHECK(span_us(job.trace(), changes({"kernel:work=2x"})) == 3 * 50 + 2);
}

TEST_CASE("a faster kernel releases the sync that waited for it sooner") {
  PlayedJob job;
  job.launch("first", 1000);
  job.sync();
  job.launch("second", 10);
  // Waking takes 4, the call 5, and its latency 2.
  CHECK(span_us(job.trace()) == 1000 + 11 + 10);
  CHECK(span_us(job.trace(), changes({"kernel:first=4x"})) == 250 + 11 + 10);
}

TEST_CASE("a sync that did not wait in the trace does once its kernel is slower") {
  PlayedJob job;
  job.launch("first", 10);
  job.pause(100);
  job.sync();
  job.launch("second", 10);
  CHECK(span_us(job.trace(), changes({"kernel:first=0.01x"})) == 1000 + 11 + 10);
}

TEST_CASE("work that starts as another stream's ends is taken to have waited for it") {
  PlayedJob job;
  job.launch("producer", 1000);
  job.use_stream(8);
  job.wait_for_stream(7);
  job.launch("consumer", 100);
  CHECK(span_us(job.trace()) == 1101);
  CHECK(span_us(job.trace(), changes({"kernel:producer=2x"})) == 601);
  CHECK(replay(job.trace(), {}, "played").unexplained.count == 0);
}

TEST_CASE("streams that do not wait for each other stay apart") {
  PlayedJob job;
  job.launch("long", 1000);
  job.use_stream(8);
  job.launch("short", 100);
  CHECK(span_us(job.trace(), changes({"kernel:long=0.5x"})) == 2000);
}

TEST_CASE("the backward pass's thread and the main one wait for each other") {
  PlayedJob job;
  job.launch("forward", 1000);
  job.sync();
  job.use_thread(11);
  job.launch("backward", 1000);
  job.sync();
  job.use_thread(10);
  job.launch("update", 10);
  CHECK(span_us(job.trace(), changes({"kernel:ward=10x"})) == 2 * (100 + 11) + 10);
}

TEST_CASE("work that was queued before recording began holds up what follows it") {
  using namespace written;
  const Trace trace = import_events({call("cudaLaunchKernel", 10, 5, 2),
                                     kernel("earlier", 0, 400, 1), kernel("later", 401, 10, 2)});
  CHECK(span_us(trace) == 411);
  CHECK(span_us(trace, changes({"kernel:earlier=2x"})) == 211);
}

TEST_CASE("work whose call is lost keeps its place after a graph's second stream") {
  using namespace written;
  const auto on_stream_8 = [](const char* name, double start, int correlation) {
    return event("kernel", name, start, 20,
                 fmt::format(R"("device": 0, "stream": 8, "correlation": {})", correlation));
  };
  const Trace trace = import_events({call("cudaGraphLaunch", 100, 4, 1), kernel("a", 105, 5, 1),
                                     on_stream_8("branch", 111, 1), on_stream_8("lost", 134, 2)});
  CHECK(span_us(trace) == 5 + 1 + 20 + 3 + 20);
  CHECK(span_us(trace, changes({"kernel:branch=2x"})) == 5 + 1 + 10 + 3 + 20);
}

TEST_CASE("kernels that overlap on one stream still do") {
  using namespace written;
  const Trace trace =
      import_events({call("cudaLaunchKernel", 0, 4, 1), call("cudaLaunchKernel", 5, 4, 2),
                     kernel("a", 6, 100, 1), kernel("b", 96, 100, 2)});
  CHECK(span_us(trace) == 190);
}

TEST_CASE("a wait that nothing explains is kept, and reported") {
  using namespace written;
  const Trace trace =
      import_events({call("cudaLaunchKernel", 0, 4, 1), call("cudaLaunchKernel", 5, 4, 2),
                     kernel("a", 6, 100, 1), kernel("b", 606, 100, 2)});
  CHECK(span_us(trace) == 700);
  CHECK(replay(trace, {}, "played").unexplained.count == 500'000);
}

TEST_CASE("a trace with no GPU work cannot be replayed") {
  CHECK_THAT(error_from([] { replay(Trace{}, {}, "cpu.json"); }),
             StartsWith("cpu.json: error: it has no GPU work"));
}

}  // namespace
}  // namespace stepcast
