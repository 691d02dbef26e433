// Holds the model to steps that real GPUs ran, as "stepcast validate -o" saved them.

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "sim/trace/files.hpp"
#include "sim/trace/trials_file.hpp"

namespace stepcast {
namespace {

// Each limit is the error that docs/accuracy.md reports, rounded up to half a percent. A change to
// the model may lower one, and should not raise it.
TEST_CASE("the recorded steps are predicted as well as the manual says") {
  const auto [name, mean, worst, kernels] =
      GENERATE(table<std::string, double, double, double>({{"h100-suite", 0.035, 0.125, 0.060},
                                                           {"h100-random", 0.030, 0.080, 0.070},
                                                           {"h200-suite", 0.075, 0.200, 0.065},
                                                           {"h200-random", 0.080, 0.265, 0.070}}));
  CAPTURE(name);
  const std::string file = STEPCAST_SOURCE_DIR "/configs/validation/" + name + ".json.gz";
  const Validation validation = validate(read_trials(read_maybe_gzip(file), file));
  CHECK(validation.judged >= 25);
  CHECK(validation.mean_error.value <= mean);
  CHECK(validation.worst_error.value <= worst);
  CHECK(validation.mean_kernel_error.value_or(Share{1}).value <= kernels);
}

TEST_CASE("the H100's transformers are predicted within 5% on average, and 12% at worst") {
  const std::string file = STEPCAST_SOURCE_DIR "/configs/validation/h100-suite.json.gz";
  Trials trials = read_trials(read_maybe_gzip(file), file);
  std::erase_if(trials.trials, [](const Trial& trial) { return !trial.workload.has_tokens(); });
  const Validation validation = validate(trials);
  CHECK(validation.judged >= 12);
  CHECK(validation.mean_error.value <= 0.05);
  CHECK(validation.worst_error.value <= 0.12);
}

}  // namespace
}  // namespace stepcast
