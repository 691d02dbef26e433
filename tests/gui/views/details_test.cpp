#include "gui/views/details.hpp"

#include <catch2/catch_test_macros.hpp>

#include <algorithm>

#include "tests/gui/stand_in.hpp"

namespace stepcast {
namespace {

// The GPU's longest gap, or longest kernel, in the typical cycle.
Spot longest(const Study& study, Side side, bool gap) {
  const Chart& chart = study.chart(side);
  std::vector<Block> blocks = chart.tracks.back().visible(chart.cycle, {0});
  std::erase_if(blocks, [&](const Block& block) {
    if (block.is_gap()) return !gap;
    return gap || study.timeline(side).events[block.event].kind != EventKind::kernel;
  });
  return {.side = side, .block = std::ranges::max(blocks, {}, &Block::length)};
}

std::string fact(const Details& details, std::string_view label) {
  const auto found = std::ranges::find(details.facts, label, &Details::Fact::label);
  return found != details.facts.end() ? found->value : "";
}

TEST_CASE("a kernel's details give its op, its cost, its error and its recorded name") {
  const Study study("example", example_capture());
  for (const Side side : values_of<Side>()) {
    const Details details = details_of(study, longest(study, side, /*gap=*/false));
    CHECK(fact(details, "op").starts_with("gemm"));
    CHECK(fact(details, "limiter") == "compute");
    CHECK(fact(details, "error").starts_with("-"));  // the stand-in's products are slower
    CHECK_FALSE(details.cost_terms.empty());
    CHECK(details.recorded_name == "recorded_kernel");
  }
}

TEST_CASE("a gap's details give its cause") {
  const Study study("example", example_capture());
  const Details details = details_of(study, longest(study, Side::reference, /*gap=*/true));
  CHECK(details.title == "GPU idle: preparing data");
}

TEST_CASE("a partner is the same command in the same step, however far apart the two are") {
  Study study("example", example_capture());
  Workload workload = study.scenario().workload;
  workload.pipeline.prepare = milliseconds(30);
  study.change(workload);

  const Spot kernel = longest(study, Side::forecast, /*gap=*/false);
  const std::vector<Block> partners = partners_of(study, kernel);
  REQUIRE(partners.size() == 1);
  CHECK(study.chart(Side::reference).step_at(partners.front().start) == 0);
  CHECK(details_of(study, {Side::reference, partners.front()}).title ==
        details_of(study, kernel).title);
}

TEST_CASE("with no measurement a kernel has a cost, but no partner and no error") {
  const Study study("example", example_workload());
  const Spot kernel = longest(study, Side::forecast, /*gap=*/false);
  CHECK(partners_of(study, kernel).empty());
  CHECK(fact(details_of(study, kernel), "error").empty());
  CHECK(fact(details_of(study, kernel), "limiter") == "compute");
}

}  // namespace
}  // namespace stepcast
