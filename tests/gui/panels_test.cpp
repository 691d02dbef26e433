#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "tests/gui/robot.hpp"
#include "tests/gui/stand_in.hpp"

namespace stepcast {
namespace {

constexpr float over_the_lanes = 1000;

Seconds step_of(Robot& robot) { return robot.study().prediction().breakdown.step; }

Nanoseconds pointed_time(Robot& robot) {
  REQUIRE(robot.study().pointer.time);
  return robot.study().pointer.time.value_or(Nanoseconds{});
}

TEST_CASE("dragging a slider changes the step, and Reset restores it") {
  const auto [label, towards_slower] =
      GENERATE(table<const char*, float>({{"SMs", -200},
                                          {"HBM bandwidth", -200},
                                          {"L2 bandwidth", -200},
                                          {"Shared bandwidth", -200},
                                          {"Launch cost", 200},
                                          {"Batch", 200},
                                          {"Prepare a batch", 200}}));
  CAPTURE(label);
  Robot robot(workbench_of(example_capture()));
  const Seconds before = step_of(robot);

  robot.drag(robot.find(label), towards_slower);
  CHECK(step_of(robot) > before);
  CHECK(robot.study().is_measured_with_other_settings());

  robot.click("Reset");
  CHECK(step_of(robot) == before);
  CHECK_FALSE(robot.study().is_measured_with_other_settings());
}

TEST_CASE("dropping the read of the loss shortens the step, and restoring it matches again") {
  Robot robot(workbench_of(example_capture()));
  const Seconds before = step_of(robot);
  robot.click("Read the loss");
  CHECK(step_of(robot) < before);
  robot.click("Read the loss");
  CHECK_FALSE(robot.study().is_measured_with_other_settings());
}

TEST_CASE("the precision, the pinning and the GPU can be chosen") {
  Robot robot(workbench_of(example_workload()));
  robot.click("fp32");
  robot.click("Pinned input copies");
  robot.click("##gpu");
  robot.click("h100-textbook");
  const Scenario& scenario = robot.study().scenario();
  CHECK(scenario.workload.precision == Precision::fp32);
  CHECK(scenario.workload.pipeline.pinned);
  CHECK(scenario.machine.gpu.hbm_bandwidth == Bandwidth{3e12});
}

TEST_CASE("the wheel zooms about the time under the pointer") {
  Robot robot(workbench_of(example_capture()));
  robot.find("lanes", over_the_lanes);
  const Nanoseconds time = pointed_time(robot);
  const Nanoseconds length = robot.study().view.range().length();

  robot.turn_wheel(3);
  CHECK(robot.study().view.range().length().count < length.count / 2);
  CHECK(std::abs((pointed_time(robot) - time).count) <= 2);  // rounding to whole nanoseconds
}

TEST_CASE("a drag takes the time under the pointer along") {
  Robot robot(workbench_of(example_capture()));
  const ImVec2 place = robot.find("lanes", over_the_lanes);
  const Nanoseconds time = pointed_time(robot);

  robot.drag(place, -200);
  CHECK(robot.study().view.range().start > Nanoseconds{});
  CHECK(std::abs((pointed_time(robot) - time).count) <= 2);
}

TEST_CASE("W zooms in, D pans to later times, and Home fits") {
  Robot robot(workbench_of(example_capture()));
  const TimeView& view = robot.study().view;
  const Interval home = view.range();

  robot.press(ImGuiKey_W);
  const Interval zoomed = view.range();
  CHECK(zoomed.length() < home.length());
  robot.press(ImGuiKey_D);
  CHECK(view.range().start > zoomed.start);
  CHECK(view.range().length() == zoomed.length());
  robot.press(ImGuiKey_Home);
  CHECK(view.range() == home);
}

TEST_CASE("going down the lanes, the pointer finds CPU then GPU events, predicted above measured") {
  Robot robot(workbench_of(example_capture()));
  const Study& study = robot.study();
  using Found = std::pair<bool, Side>;  // on the GPU, and on which side
  std::vector<Found> found;

  for (ImVec2 place = robot.find("lanes", over_the_lanes); study.pointer.time; place.y += 8) {
    robot.move_to(place);
    const std::optional<Spot>& spot = study.pointer.spot;
    if (!spot) continue;
    REQUIRE_FALSE(spot->block.is_gap());
    CHECK(spot->block.start <= pointed_time(robot));
    CHECK(spot->block.end >= pointed_time(robot));
    CHECK(Robot::shows("Tooltip"));
    const Found here{study.timeline(spot->side).events[spot->block.event].on_gpu(), spot->side};
    if (found.empty() || found.back() != here) found.push_back(here);
  }
  CHECK(found == std::vector<Found>{{false, Side::forecast},
                                    {false, Side::reference},
                                    {true, Side::forecast},
                                    {true, Side::reference}});
}

TEST_CASE("nothing is clipped at 1280 by 720, whatever the input holds") {
  const auto make_input = GENERATE(&example_capture, &example_step_times, &example_workload);
  const Robot robot(workbench_of(make_input()));
  for (const char* window : {"stepcast", "controls", "summary", "timeline", "lanes"}) {
    CAPTURE(window);
    CHECK_FALSE(Robot::overflows(window));
  }
}

TEST_CASE("the panels work without their fonts") {
  Robot robot(workbench_of(example_capture()), "no such folder");
  robot.click("Pinned input copies");
  CHECK(robot.study().scenario().workload.pipeline.pinned);
}

}  // namespace
}  // namespace stepcast
