// Holds the model to steps that real GPUs ran, as "stepcast validate -o" saved them.

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "model/text/read_file.hpp"
#include "sim/io/trials_file.hpp"
#include "sim/session/validation.hpp"

namespace stepcast {
namespace {

Trials recorded(const std::string& name) {
  const std::string file = STEPCAST_SOURCE_DIR "/configs/validation/" + name + ".json.gz";
  return read_trials(read_file(file), file);
}

// Each limit is the error that docs/accuracy.md reports, rounded up to half a percent. A change to
// the model may lower one, and should not raise it.
TEST_CASE("the recorded steps are predicted as well as the manual says") {
  const auto [name, mean, worst, misses, kernels] = GENERATE(
      table<std::string, double, double, int, double>({{"h100-current", 0.045, 0.220, 9, 0.070},
                                                       {"h200-current", 0.055, 0.170, 2, 0.075},
                                                       {"h100-suite", 0.025, 0.110, 0, 0.060},
                                                       {"h100-holdout", 0.027, 0.095, 0, 0.065},
                                                       {"h200-holdout", 0.030, 0.130, 0, 0.070},
                                                       {"h100-random", 0.015, 0.045, 0, 0.070},
                                                       {"h200-suite", 0.035, 0.260, 3, 0.060},
                                                       {"h200-random", 0.025, 0.120, 0, 0.070}}));
  CAPTURE(name);
  const Validation validation = validate(recorded(name));
  CHECK(validation.judged >= 25);
  CHECK(validation.mean_error.value <= mean);
  CHECK(validation.worst_error.value <= worst);
  CHECK(std::ranges::count_if(validation.outcomes, [](const std::optional<Outcome>& outcome) {
          return outcome && outcome->exceeds({0.12});
        }) <= misses);
  CHECK(validation.mean_kernel_error.value_or(Share{1}).value <= kernels);
}

TEST_CASE("the recorded steps in fp8 are each predicted as well as the manual says") {
  const auto [name, steps, worst] =
      GENERATE(table<std::string, int, double>({{"h100-current", 5, 0.055},
                                                {"h200-current", 5, 0.06},
                                                {"h100-holdout", 3, 0.05},
                                                {"h200-holdout", 3, 0.05}}));
  CAPTURE(name);
  Trials trials = recorded(name);
  std::erase_if(trials.trials,
                [](const Trial& trial) { return trial.workload.precision != Precision::fp8; });
  const Validation validation = validate(trials);
  CHECK(validation.judged == steps);
  CHECK(validation.worst_error.value <= worst);
}

TEST_CASE("the recorded steps with epilogues are each predicted within 5%") {
  const std::string name = GENERATE("h100-current", "h200-current");
  CAPTURE(name);
  Trials trials = recorded(name);
  std::erase_if(trials.trials,
                [](const Trial& trial) { return !trial.workload.kernels.epilogues; });
  const Validation validation = validate(trials);
  CHECK(validation.judged == 5);
  CHECK(validation.worst_error.value <= 0.05);
}

TEST_CASE("models with attention and vocabularies of many sizes are predicted within 6.5%") {
  const Validation validation = validate(recorded("h100-attention"));
  CHECK(validation.judged == 80);
  CHECK(validation.worst_error.value <= 0.065);
  CHECK(validation.mean_kernel_error.value_or(Share{1}).value <= 0.07);
}

TEST_CASE("pairs of kernels on two streams are predicted within 8% on average") {
  const std::string name = GENERATE("h100-pairs", "h100-pairs-random");
  CAPTURE(name);
  const Validation validation = validate(recorded(name));
  CHECK(validation.judged >= 35);
  CHECK(validation.mean_error.value <= 0.08);
}

TEST_CASE("the recorded transformers are predicted within 5% on average, and 12% at worst") {
  const std::string name =
      GENERATE("h100-current", "h200-current", "h100-suite", "h100-holdout", "h200-suite");
  CAPTURE(name);
  Trials trials = recorded(name);
  std::erase_if(trials.trials, [](const Trial& trial) { return !trial.workload.has_tokens(); });
  const Validation validation = validate(trials);
  CHECK(validation.judged >= 12);
  CHECK(validation.mean_error.value <= 0.05);
  CHECK(validation.worst_error.value <= 0.12);
}

}  // namespace

}  // namespace stepcast
