#include <catch2/catch_test_macros.hpp>

#include <algorithm>

#include "gui/timeline/ticks.hpp"
#include "tests/gui/stand_in.hpp"

namespace stepcast {
namespace {

// Blocks of 10 ns, end to end from time zero.
Track even_track(int blocks) {
  Track track;
  for (EventId id = 0; id < blocks; ++id) {
    const Nanoseconds end{std::int64_t{10} * (id + 1)};
    track.blocks.push_back({{end - Nanoseconds{10}, end}, id, {}, end});
  }
  return track;
}

std::vector<std::string> labels_of(const std::vector<Tick>& ticks) {
  std::vector<std::string> labels;
  std::ranges::transform(ticks, std::back_inserter(labels), &Tick::label);
  return labels;
}

TEST_CASE("only the blocks that overlap the view are visible") {
  const std::vector<Block> shown = even_track(100).visible({{205}, {235}}, {1});
  REQUIRE(shown.size() == 4);
  CHECK(shown.front().event == 20);
  CHECK(shown.back().event == 23);
}

TEST_CASE("blocks finer than the grain fold, and still cover their time") {
  const std::vector<Block> shown = even_track(100'000).visible({{0}, {1'000'000}}, {1000});
  CHECK(shown.size() == 1000);
  CHECK(std::ranges::all_of(shown, [](const Block& run) { return run.length().count == 1000; }));
}

TEST_CASE("a block is found at its own time, or from within the slack") {
  const Track track = even_track(3);
  CHECK(track.block_at({15}, {100}) == &track.blocks[1]);
  CHECK(track.block_at({33}, {5}) == &track.blocks[2]);
  CHECK(track.block_at({36}, {5}) == nullptr);
}

TEST_CASE("both charts start their typical cycle at zero, and its GPU lane has no holes") {
  const Study study("example", example_capture());
  for (const Side side : values_of<Side>()) {
    const Chart& chart = study.chart(side);
    CHECK(chart.cycle.start == Nanoseconds{});

    Nanoseconds covered;
    for (const Block& block : chart.tracks.back().visible(chart.cycle, {0})) {
      covered += block.length();
    }
    CHECK(covered == chart.cycle.length());
  }
}

TEST_CASE("a nanosecond stays sharp an hour into a timeline") {
  constexpr std::int64_t hour = 3'600'000'000'000;
  const TimeAxis axis{.range = {{hour}, {hour + 1024}}, .left = 100, .width = 1024};
  CHECK(axis.x_of({hour + 1}) == 101);
  CHECK(axis.time_at(101) == Nanoseconds{hour + 1});
}

TEST_CASE("the view cannot be zoomed or panned away from all content") {
  TimeView view;
  view.set_bounds({{0}, {10'000}}, {{0}, {80'000}});
  view.pan({1'000'000});
  CHECK(view.range() == Interval{{79'000}, {89'000}});
  view.zoom(1e-9, {80'000});
  CHECK(view.range().length() == Nanoseconds{100'000});
  view.zoom(1e9, {80'000});
  CHECK(view.range().length() == Nanoseconds{1000});
}

TEST_CASE("a ruler's marks are round, with a unit and the digits that tell them apart") {
  using Labels = std::vector<std::string>;
  CHECK(labels_of(ticks_in({{-3'000'000}, {5'000'000}}, {1'500'000})) ==
        Labels{"-2 ms", "0", "2 ms", "4 ms"});
  CHECK(labels_of(ticks_in({{12'001'000}, {12'011'000}}, {3000})) ==
        Labels{"12.005 ms", "12.010 ms"});
}

}  // namespace
}  // namespace stepcast
