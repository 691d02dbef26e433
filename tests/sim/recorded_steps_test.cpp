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
      GENERATE(table<std::string, double, double, double>({{"h100-suite", 0.030, 0.120, 0.065},
                                                           {"h100-random", 0.040, 0.165, 0.080},
                                                           {"h200-suite", 0.070, 0.240, 0.075},
                                                           {"h200-random", 0.050, 0.220, 0.080}}));
  CAPTURE(name);
  const std::string file = STEPCAST_SOURCE_DIR "/configs/validation/" + name + ".json.gz";
  const Validation validation = validate(read_trials(read_maybe_gzip(file), file));
  CHECK(validation.judged >= 25);
  CHECK(validation.mean_error.value <= mean);
  CHECK(validation.worst_error.value <= worst);
  CHECK(validation.mean_kernel_error.value_or(Share{1}).value <= kernels);
}

}  // namespace
}  // namespace stepcast
