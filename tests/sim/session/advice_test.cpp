#include "sim/session/advice.hpp"

#include <catch2/catch_test_macros.hpp>

#include "report/wording.hpp"
#include "tests/sim/session/made_up_job.hpp"
#include "tests/support/near.hpp"

namespace stepcast {
namespace {

double in_ms(Seconds time) { return time.value * 1000; }

double when(bool holds, double time) { return holds ? time : 0; }

Advice on(std::string_view word, const Plan& plan) {
  const auto found = std::ranges::find(plan.advice, word,
                                       [](const Advice& advice) { return advice.remedy->word; });
  REQUIRE(found != plan.advice.end());
  return *found;
}

TEST_CASE("advice is ranked by time saved, and what buys nothing comes after") {
  const MadeUpJob job([](const Changes& c) {
    return 100 - when(c.pinned, 10) - when(c.fuse, 30) - when(c.graph, 0.1);
  });
  const Plan plan = advise(job, {});
  CHECK(plan.advice[0].remedy->word == "fuse");
  CHECK(plan.advice[1].remedy->word == "pinned");
  CHECK(in_ms(plan.advice[0].saving.time) == near(30));
  CHECK(in_ms(plan.advice[0].saving.high) == near(33));
  CHECK(on("graph", plan).worth == Worth::buys_nothing);
  CHECK(word_of(plan.best) == "pinned+fuse");
  CHECK(in_ms(plan.best_saving.time) == near(40));
}

TEST_CASE("of two changes that close the same gap, the best combination keeps the gentler") {
  const MadeUpJob job([](const Changes& c) { return 100 - when(c.no_sync || c.graph, 20); });
  const Plan plan = advise(job, {});
  CHECK(word_of(plan.best) == "no-sync");
  CHECK(on("graph", plan).worth == Worth::pays);
  CHECK_FALSE(on("graph", plan).adds_to_best);
}

TEST_CASE("changes that pay only together name each other, and no bystander") {
  const MadeUpJob job([](const Changes& c) {
    return 100 - when(c.fuse, 10) - when(c.pinned && c.copy_stream, 20);
  });
  const Plan plan = advise(job, {});
  CHECK(on("pinned", plan).worth == Worth::pays_together);
  CHECK(word_of(on("pinned", plan).partners) == "copy-stream");
  CHECK(word_of(on("copy-stream", plan).partners) == "pinned");
  CHECK(in_ms(on("pinned", plan).saving.time) == near(20));
}

TEST_CASE("a change may need two partners") {
  const MadeUpJob job([](const Changes& c) {
    return 100 - when(c.fuse, 10) - when(c.pinned && c.no_sync && c.graph, 20);
  });
  CHECK(word_of(on("graph", advise(job, {})).partners) == "pinned+no-sync");
}

TEST_CASE("a change that another makes possible pays together with it") {
  MadeUpJob job(
      [](const Changes& c) { return 100 - when(c.no_sync, 5) - when(c.no_sync && c.graph, 50); });
  job.applies = [](Change change, const Changes& c) {
    return change == Change::no_sync || (change == Change::graph && c.no_sync);
  };
  const Plan plan = advise(job, {});
  CHECK(word_of(on("graph", plan).partners) == "no-sync");
  CHECK(on("graph", plan).effect.applies());
  CHECK(on("fuse", plan).worth == Worth::cannot_apply);
  CHECK(on("fuse", plan).effect.evidence.obstacle == Obstacle::nothing_to_change);
}

TEST_CASE("the best combination has one precision, the faster") {
  const MadeUpJob job([](const Changes& c) {
    return 100 - when(c.precision == DType::tf32, 40) - when(c.precision == DType::bf16, 30);
  });
  CHECK(word_of(advise(job, {}).best) == "precision=tf32");
}

TEST_CASE("the best combination is no worse than the best single change") {
  // Fusion pays well alone and harms any company, so a search from everything drops it.
  const MadeUpJob job([](const Changes& c) {
    if (c == Changes{.fuse = true}) return 50.0;
    return 100 + when(c.fuse, 20) - when(c.pinned, 5) - when(c.graph, 5);
  });
  CHECK(word_of(advise(job, {}).best) == "fuse");
}

TEST_CASE("given changes are the starting point, and are not advised again") {
  const MadeUpJob job([](const Changes& c) {
    return c.batch *
           (100 - when(c.fuse, 30) - when(c.graph, 10) - when(c.precision == DType::bf16, 5));
  });
  const Plan plan = advise(job, {{.batch = 2, .precision = DType::tf32, .fuse = true}});
  CHECK(in_ms(plan.as_given.prediction.breakdown.step) == near(140));
  CHECK(word_of(plan.best) == "precision=bf16+graph");
  CHECK(plan.advice.size() == remedies().size() - 2);
}

TEST_CASE("a job that nothing helps gets no combination, in tens of forecasts") {
  const MadeUpJob job([](const Changes&) { return 100; });
  CHECK(advise(job, {}).best.empty());
  CHECK(job.forecasts < 30);
}

TEST_CASE("a saving's range pairs the forecasts' lows and their highs") {
  const StepRange before{.step = {10}, .low = {8}, .high = {12}};
  SECTION("with no uncertainty") {
    const Saving saving = saving_between(before, {.step = {5}, .low = {4}, .high = {6}});
    CHECK(saving.low.value == near(4));
    CHECK(saving.high.value == near(6));
  }
  SECTION("the uncertainty of a change is counted once") {
    const Saving saving =
        saving_between(before, {.step = {5}, .low = {3}, .high = {7}, .margins = {{1}}});
    CHECK(saving.low.value == near(4 - 1));
    CHECK(saving.high.value == near(6 + 1));
  }
  SECTION("an uncertainty that both have is a share of the saving") {
    const Saving saving =
        saving_between({.step = {10}, .low = {8}, .high = {12}, .margins = {{2}}},
                       {.step = {9}, .low = {7.2}, .high = {10.8}, .margins = {{1.8}}});
    CHECK(saving.low.value == near(0.8));
    CHECK(saving.high.value == near(1.2));
  }
  SECTION("waiting for other ranks leaves only bounds") {
    const Saving saving = saving_between(
        before, {.step = {5}, .low = {4}, .high = {6}, .waits_for_other_ranks = true});
    CHECK(saving.low.value == 0);
    CHECK(saving.high.value == near(5));
  }
}

TEST_CASE("a precision that the other outdoes still pays, with its partner") {
  const MadeUpJob job([](const Changes& c) {
    return 100 - when(c.graph, 10) - when(c.graph && c.precision == DType::tf32, 30) -
           when(c.graph && c.precision == DType::bf16, 40);
  });
  const Advice tf32 = on("precision=tf32", advise(job, {}));
  CHECK(tf32.worth == Worth::pays_together);
  CHECK(word_of(tf32.partners) == "graph");
  CHECK(in_ms(tf32.saving.time) == near(30));
  CHECK_FALSE(tf32.adds_to_best);
}

}  // namespace
}  // namespace stepcast
