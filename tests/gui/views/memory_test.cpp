#include <catch2/catch_test_macros.hpp>

#include "tests/gui/views/robot_at_views.hpp"
#include "tests/support/near.hpp"

namespace stepcast {
namespace {

Source small_model() { return open_source(example_path("launch-bound.yaml")); }

TEST_CASE("the memory curve covers each kernel of a step, and ends with no activations") {
  const Session session(small_model(), what_ifs({"pinned"}));  // a cycle of two steps
  MemoryCurve curve;
  curve.follow(session);
  const Prediction& prediction = session.forecast().prediction;
  REQUIRE(real(curve.levels().size()) == prediction.breakdown.kernels);
  const auto highest = std::ranges::max_element(curve.levels(), {}, &MemoryCurve::Level::total);
  CHECK(highest->parts[MemoryPart::activations] / prediction.memory_parts[MemoryPart::activations] >
        0.8);
  CHECK(curve.level_at(highest->start) == &*highest);
  CHECK(curve.levels().back().parts[MemoryPart::activations].value == 0);
  CHECK(curve.level_at(prediction.breakdown.step * 2) == nullptr);
}

TEST_CASE("the memory plot names its parts and its peak, and a click selects a kernel") {
  RobotAtViews at(small_model());
  at.robot.click("Memory");
  CHECK(at.robot.sees("optimizer state"));
  CHECK(at.robot.sees("allocated " + to_text(at.session.forecast().prediction.peak_memory)));
  at.robot.wait();
  CHECK(at.robot.sees("It fits"));
  CHECK(at.robot.faults({"details"}).empty());
  at.robot.click_at(at.robot.place_in("memory plot"));
  CHECK(at.selected().starts_with("layers."));
}

TEST_CASE("the memory plot shows where the GPU's memory ends, if a step needs more") {
  RobotAtViews at(small_model(), choices_setting({{"gpu.memory", "32 MiB"}}), View::memory);
  at.robot.wait();
  CHECK(at.robot.sees("usable 30.0 MiB"));
  CHECK(at.robot.sees("It does not fit"));
}

TEST_CASE("a PyTorch job's gradients grow as its activations go") {
  const Session session(open_source(example_path("transformers/gpt2.json")), {});
  MemoryCurve curve;
  curve.follow(session);
  const MemoryParts& peak = session.forecast().prediction.memory_parts;
  const MemoryParts& last = curve.levels().back().parts;
  CHECK(std::ranges::max(curve.levels(), {}, &MemoryCurve::Level::total).total() ==
        sum_of(peak.values));
  CHECK(peak[MemoryPart::gradients].value == 0);
  CHECK(last[MemoryPart::gradients] / last[MemoryPart::weights] == near(1, 0.01));
  CHECK(last[MemoryPart::activations] < peak[MemoryPart::activations] * 0.01);
}

TEST_CASE("a trace has a memory plot too") {
  const RobotAtViews at(example_trace(), {}, View::memory);
  CHECK(at.robot.sees("allocated " + to_text(at.session.forecast().prediction.peak_memory)));
  CHECK(at.robot.sees("activations"));
}

}  // namespace
}  // namespace stepcast
