#include "sim/import/steps.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "tests/sim/import/written_traces.hpp"
#include "tests/support/errors.hpp"

namespace stepcast::written {
namespace {

using Source = TracedSteps::Source;
using Counts = std::vector<int>;

TracedSteps steps_in(const Events& events, const TraceChoice& choice = {}) {
  return find_steps(import_events(events), choice, "trace.json");
}

Counts kernels_of(const TracedSteps& found) {
  Counts counts;
  for (const TracedStep& step : found.steps) counts.push_back(step.kernels);
  return counts;
}

std::string notes_of(const TracedSteps& found) {
  return fmt::to_string(fmt::join(found.notes, " "));
}

std::string times(int count, const std::string& text) {
  std::string repeated;
  for (; count > 0; --count) repeated += text;
  return repeated;
}

// Ranges numbered from 2, one to each three launches, that each end 2 us before the next.
Events with_ranges(std::string_view letters, std::string_view name, int count, double length = 28) {
  Events events = launches(letters);
  for (int index = 0; index < count; ++index) {
    events.push_back(
        event("user_annotation", fmt::format("{}{}", name, index + 2), 99 + 30 * index, length));
  }
  return events;
}

TEST_CASE("a marked step lasts until the next begins") {
  const TracedSteps found = steps_in(with_ranges("abcabc", "ProfilerStep#", 2));
  CHECK(found.source == Source::marks);
  CHECK(kernels_of(found) == Counts{3, 3});
  CHECK(found.steps[0].number == 2);
  CHECK(found.steps[0].length().count == 30'000);
  CHECK(found.steps[0].kernel_time.count == 15'000);
}

TEST_CASE("marks with no work, and a last one with little, are left out with a note") {
  const TracedSteps found = steps_in(with_ranges("abcabca", "ProfilerStep#", 4));
  CHECK(kernels_of(found) == Counts{3, 3});
  CHECK_THAT(notes_of(found), ContainsSubstring("1 step with no GPU work: 5."));
  CHECK_THAT(notes_of(found), ContainsSubstring("Left out step 4, which has 1 GPU operation"));
}

TEST_CASE("a program's own ranges are its steps only if they hold the work") {
  const TracedSteps own = steps_in(with_ranges("abcdefghi", "iteration ", 3));
  CHECK(own.source == Source::marks);
  CHECK(kernels_of(own) == Counts{3, 3, 3});
  CHECK(steps_in(with_ranges("abcabcabc", "Optimizer.step", 3, 8)).source == Source::repetition);
}

TEST_CASE("with no marks, the steps are the shortest period that explains the trace") {
  const std::string layered = "e" + times(12, "ab") + "l" + times(12, "BA") + "o";
  const std::string step = "abcdefghijklmnopqrst";
  const auto [letters, kernels] = GENERATE_COPY(table<std::string, Counts>({
      {"abcabc", {3, 3}},
      {times(3, layered) + "!", {51, 51, 51}},
      {times(3, times(1024, "a") + "b"), {1025, 1025, 1025}},
      {times(3, "aaaa|"), {4, 4, 4}},
      {"aaaa", {1, 1, 1, 1}},
      {"de" + times(3, "abcde"), {5, 5, 5}},            // begun within a step
      {"XYZ" + times(4, "abcde") + "!", {5, 5, 5, 5}},  // after a set-up
      {step + step + "abcdeXfghijklmnopqrst" + step, {20, 20, 21, 20}},
  }));
  const TracedSteps found = steps_in(launches(letters));
  CHECK(found.source == Source::repetition);
  CHECK(kernels_of(found) == kernels);
  CHECK_THAT(notes_of(found), ContainsSubstring("shortest period"));
}

TEST_CASE("one pass through a stack of layers is one step") {
  const std::string letters =
      GENERATE("e" + times(12, "abc") + "lo", "e" + times(12, "ab") + "l" + times(12, "BA") + "o");
  const TracedSteps found = steps_in(launches(letters));
  CHECK(found.source == Source::whole_trace);
  CHECK(kernels_of(found) == Counts{static_cast<int>(letters.size())});
}

TEST_CASE("repeats that leave most of the work to one odd stretch are no steps") {
  const TracedSteps found = steps_in(
      launches(times(6, "a|") + "bcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOP" + times(6, "a|")));
  CHECK(found.source == Source::whole_trace);
}

TEST_CASE("the last unmarked step ends after the usual pause, and before the closing sync") {
  Events events = launches("abcabc");
  CHECK(steps_in(events).steps.back().length().count == 30'000);
  events.push_back(call("cudaDeviceSynchronize", 156, 900, 99));
  CHECK(steps_in(events).steps.back().length().count == 26'000);
}

TEST_CASE("a number of steps overrides the period, and the marks") {
  const Events events = launches(times(3072, "a"));
  CHECK(kernels_of(steps_in(events, {.steps = 3})) == Counts{1024, 1024, 1024});
  CHECK(kernels_of(steps_in(launches("abcde"), {.steps = 2})) == Counts{3, 2});
  CHECK(kernels_of(steps_in(with_ranges("abcabc", "ProfilerStep#", 2), {.steps = 1})) == Counts{6});
  CHECK_THAT(error_from([&] { steps_in(events, {.steps = 4000}); }),
             ContainsSubstring("--steps from 1 to 3072"));
}

TEST_CASE("a step is chosen by its number") {
  const Events events = with_ranges("abcabc", "ProfilerStep#", 2);
  const TracedSteps found = steps_in(events, {.step = 3});
  REQUIRE(found.steps.size() == 1);
  CHECK(found.steps[0].number == 3);
  CHECK_THAT(error_from([&] { steps_in(events, {.step = 0}); }),
             ContainsSubstring("--step can be 2, 3"));
}

TEST_CASE("the device with the most GPU time is the default") {
  Events events = launches("ab");
  events.push_back(call("cudaLaunchKernel", 200, 4, 9));
  events.push_back(work("kernel", "long", 205, 50, 9, "", /*device=*/1));
  CHECK(steps_in(events).device == 1);
  CHECK(kernels_of(steps_in(events, {.device = 0})) == Counts{2});
  CHECK_THAT(error_from([&] { steps_in(events, {.process = 11}); }),
             ContainsSubstring("--process 10 --device 0, and --process 10 --device 1"));
}

TEST_CASE("a trace whose work has no calls has no steps") {
  CHECK_THAT(error_from([] { steps_in({kernel("a", 100, 5, 1)}); }),
             ContainsSubstring("no GPU work whose launch call was recorded"));
}

}  // namespace
}  // namespace stepcast::written
