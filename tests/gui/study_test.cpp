#include <catch2/catch_test_macros.hpp>

#include <filesystem>
#include <fstream>
#include <random>

#include "model/machine/machine_file.hpp"
#include "tests/gui/stand_in.hpp"

namespace stepcast {
namespace {

Seconds step_of(const Study& study) { return study.prediction().breakdown.step; }

TEST_CASE("a measurement has no bearing on the prediction") {
  CHECK(step_of(Study("with", example_capture())) == step_of(Study("without", example_workload())));
}

TEST_CASE("a changed workload is lowered and predicted again") {
  Study study("example", example_capture());
  const Seconds before = step_of(study);
  Workload workload = study.scenario().workload;

  // The loss is read every step, so nothing hides the time that a batch takes to prepare.
  workload.pipeline.prepare += milliseconds(2);
  study.change(workload);
  CHECK(to_nanoseconds(step_of(study) - before) == to_nanoseconds(milliseconds(2)));
}

TEST_CASE("a change marks the measurement as of other settings, until a reset") {
  Study study("example", example_capture());
  const Seconds before = step_of(study);
  CHECK_FALSE(study.is_measured_with_other_settings());

  study.choose_gpu(load_gpu("h200"));
  CHECK(study.is_measured_with_other_settings());
  CHECK(step_of(study) < before);
  CHECK(study.scenario().machine.host == study.baseline().machine.host);

  study.reset();
  CHECK_FALSE(study.is_measured_with_other_settings());
  CHECK(step_of(study) == before);
}

TEST_CASE("a reset undoes the command line's changes to a capture too") {
  Input input = example_capture();
  input.scenario.machine.gpu.resize(66);
  Study study("example", input);
  CHECK(study.is_measured_with_other_settings());
  study.reset();
  CHECK_FALSE(study.is_measured_with_other_settings());
}

TEST_CASE("a change that cannot be simulated is refused with a reason, and loses nothing") {
  Study study("example", example_capture());
  const Seconds before = step_of(study);
  Machine machine = study.scenario().machine;
  machine.gpu.hbm_bandwidth = {1e-3};

  study.change(machine);
  CHECK_FALSE(study.refusal().empty());
  CHECK_FALSE(study.is_changed());
  CHECK(step_of(study) == before);

  study.choose_gpu(load_gpu("h200"));
  CHECK(study.refusal().empty());
}

TEST_CASE("a workload has no comparison, and lists its largest kernels") {
  const Study study("example", example_workload());
  CHECK_FALSE(study.comparison());
  CHECK_FALSE(study.is_measured_with_other_settings());
  CHECK(study.chart(Side::reference).tracks.empty());
  CHECK(study.largest_kernels().front().time > study.largest_kernels().back().time);
}

TEST_CASE("a capture with step times only has a comparison but no measured lanes") {
  const Study study("example", example_step_times());
  CHECK(study.comparison());
  CHECK(study.chart(Side::reference).tracks.empty());
}

TEST_CASE("the view grows with the step until it is zoomed") {
  Study study("example", example_workload());
  Workload workload = study.scenario().workload;
  workload.pipeline.prepare = milliseconds(50);
  study.change(workload);
  CHECK(study.view.range().end > to_nanoseconds(step_of(study)));

  study.view.zoom(10, {});
  const Interval zoomed = study.view.range();
  study.reset();
  CHECK(study.view.range() == zoomed);
}

TEST_CASE("a missing input is an input error") {
  const std::vector<std::string> paths{STEPCAST_SOURCE_DIR "/examples/mlp.yaml", "missing.yaml"};
  CHECK_THROWS_AS(open_workbench(paths), InputError);
}

TEST_CASE("the examples are the captures with the plain loop first, or else the workload") {
  namespace fs = std::filesystem;
  const fs::path examples =
      fs::temp_directory_path() / ("stepcast-examples-" + std::to_string(std::random_device{}()));
  CHECK(example_inputs(examples) == std::vector{(examples / "mlp.yaml").string()});

  const fs::path captures = examples / "captures";
  fs::create_directories(captures);
  for (const char* name : {"mlp-pinned.json.gz", "mlp.json.gz", "README.md"}) {
    std::ofstream(captures / name) << '\n';
  }
  CHECK(example_inputs(examples) == std::vector{(captures / "mlp.json.gz").string(),
                                                (captures / "mlp-pinned.json.gz").string()});
  fs::remove_all(examples);
}

}  // namespace
}  // namespace stepcast
