#include <catch2/catch_test_macros.hpp>
#include <fmt/format.h>

#include "tests/gui/views/robot_at_views.hpp"

namespace stepcast {
namespace {

Source gemm() { return open_source(example_path("experiments/product.yaml")); }

void sweep_over(const char* key, RobotAtViews& at) {
  at.robot.click("Setting to sweep");
  at.robot.type(key);
  at.robot.click(key);
  at.robot.wait();
}

const SweepResult& result_at(const RobotAtViews& at) {
  const SweepResult* result = at.views.sweeper.result();
  REQUIRE(result != nullptr);
  return *result;
}

TEST_CASE("a sweep's bars are the command's rows, and a click on one applies it") {
  RobotAtViews at(example_workload(), what_ifs({"fuse"}), View::sweep);
  at.retype("Values", "4096, 8192, 16384");
  at.robot.wait();
  const std::vector<SweepRow> rows =
      sweep(*at.session.source().subject,
            {.axes = {{"batch", {"4096", "8192", "16384"}}}, .choices = at.session.choices()});
  for (const SweepRow& row : rows)
    CHECK(at.robot.sees(fmt::format("{:.3g}k", row.rate.median / 1e3), "views"));
  CHECK(at.robot.sees("samples a second"));
  const auto is_marked = [&](std::string_view bar) {
    return std::abs(at.robot.place_in("now").x - at.robot.place_in(bar).x) < 2;
  };
  CHECK(is_marked("batch: 8192"));

  at.robot.click("batch: 16384");
  CHECK(at.session.forecast_run().step.median == rows.back().breakdown.step);
  CHECK(is_marked("batch: 16384"));
  CHECK(at.views.sweeper.is_current());
  CHECK(at.session.can_undo());
}

TEST_CASE("a sweep of a GPU's parameter starts round its present value") {
  RobotAtViews at(gemm(), {}, View::sweep);
  sweep_over("gpu.fp32_rate", at);
  CHECK(result_at(at).rows.size() == 9);
  CHECK(at.views.sweeper.place_of_now(at.session) == 4);
  CHECK(result_at(at).rows.front().breakdown.step > result_at(at).rows.back().breakdown.step);
}

TEST_CASE("every setting's first values can be applied") {
  for (const Source& source : {gemm(), open_source(example_path("experiments/overlap.yaml")),
                               example_workload(), example_trace()}) {
    const Session session(source);
    for (const SweepKey& key : sweep_keys_of(session.forecast(), {})) {
      CAPTURE(key.key, key.values);
      const std::vector<std::string> values = sweep_values_in(key.values, key.unit);
      CHECK(values.size() >= 3);
      // The machine's parameters are the same for every input, and quick to check alone.
      const Choices choices = with_value({}, key.key, values.back());
      if (key.section == "Job") {
        CHECK_NOTHROW(source.subject->forecast(choices));
      } else {
        CHECK_NOTHROW(overridden(session.forecast().machine, choices.overrides));
      }
    }
  }
}

TEST_CASE("a sweep of the presets marks the GPU in use, and a click chooses another") {
  RobotAtViews at(gemm(), {}, View::sweep);
  sweep_over("gpu", at);
  at.retype("Values", "a100, h100");
  at.robot.wait();
  CHECK(at.views.sweeper.place_of_now(at.session) == 1);
  at.robot.click("gpu: a100");
  CHECK(at.session.choices().overrides.gpu == "a100");
}

TEST_CASE("a trace sweeps its what-ifs, in place of the one that is chosen") {
  RobotAtViews at(example_trace(), what_ifs({"batch=2x"}), View::sweep);
  at.retype("Values", "2x, 4x");
  at.robot.wait();
  CHECK(result_at(at).rows.front().breakdown.step == at.session.forecast_run().step.median);
  at.robot.click("batch=Nx: 4x");
  CHECK(at.session.choices().changes.batch == 4);
}

TEST_CASE("a value that fails, or does not fit in memory, says so") {
  RobotAtViews at(gemm(), {}, View::sweep);
  at.retype("Values", "0, 1024, 262144");
  at.robot.wait();
  CHECK(at.robot.sees("fails"));
  CHECK(at.robot.sees("won't fit"));
  at.robot.click("experiment.size: 0");
  CHECK(at.robot.sees(result_at(at).rows.front().error, "Tooltip"));
  CHECK_FALSE(at.session.can_undo());
}

TEST_CASE("values that cannot be read say why, and the last sweep stays") {
  RobotAtViews at(gemm(), {}, View::sweep);
  at.robot.wait();
  at.retype("Values", "1 to lots");
  CHECK(at.robot.sees("\"lots\" is not a number"));
  CHECK(at.robot.sees("experiment.size: 2048"));
}

TEST_CASE("a range goes in equal ratios, in doublings, or in equal steps from zero") {
  using Values = std::vector<std::string>;
  CHECK(sweep_values_in("1 to 256", SweepUnit::count) ==
        Values{"1", "2", "4", "8", "16", "32", "64", "128", "256"});
  CHECK(sweep_values_in("0 to 2 ms", SweepUnit::time) ==
        Values{"0", "250 us", "500 us", "750 us", "1 ms", "1.25 ms", "1.5 ms", "1.75 ms", "2 ms"});
  CHECK(sweep_values_in("3 to 96", SweepUnit::count) == Values{"3", "6", "12", "24", "48", "96"});
  CHECK(sweep_values_in("1 to 2, 7", SweepUnit::count) == Values{"1", "2", "7"});
  CHECK_THROWS_AS(sweep_values_in("1 to 2", SweepUnit::time), InputError);
  CHECK_THROWS_AS(sweep_values_in(" , ", SweepUnit::count), InputError);
}

TEST_CASE("a sweep runs only while it is shown") {
  RobotAtViews at(gemm());
  CHECK(at.views.poll() == Polled::idle);
  at.robot.click("Sweep");
  at.robot.wait();
  at.robot.click("Kernels");
  at.session.choose(what_ifs({"host=2x"}));
  at.robot.draw_frames(2);
  CHECK(at.views.poll() == Polled::idle);
}

}  // namespace
}  // namespace stepcast
