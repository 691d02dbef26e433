#include "tests/cli/run_stepcast.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/near.hpp"

namespace stepcast {
namespace {

// Two of GPT-2's layers keep the sanitized run short.
Finished predict_gpt2(std::vector<std::string> flags) {
  flags.insert(flags.begin(), {"predict", STEPCAST_SOURCE_DIR "/examples/transformers/gpt2.json",
                               "--set", "n_layer=2"});
  return run_stepcast(flags);
}

TEST_CASE("predict takes a config.json, and reports tokens a second, MFU and memory") {
  const Finished outcome =
      predict_gpt2({"--set", "batch=4", "--set", "sequence=512", "--gpu", "h200", "--json"});
  CAPTURE(outcome.err);
  REQUIRE(outcome.status == 0);
  CHECK(outcome.number("/parameters") == 124'439'808 - 10 * 7'087'872);
  const double rate = outcome.number("/tokens_per_second");
  CHECK(rate == near(4 * 512 / outcome.number("/step_us") * 1e6));
  CHECK(outcome.number("/mfu") == near(rate * outcome.number("/flops_per_token") / 989e12));
  double parts = 0;
  for (const std::string part : {"weights", "gradients", "optimizer_state", "activations", "other"})
    parts += outcome.number("/peak_parts_bytes/" + part);
  CHECK(parts == outcome.number("/peak_bytes"));
  CHECK(outcome.number("/largest_batch") > 4);
}

TEST_CASE("a model that does not fit still gets its forecast, and what would make it fit") {
  const Finished outcome = predict_gpt2({"--set", "gpu.memory=2GiB"});
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.out,
             ContainsSubstring("it does not fit") && ContainsSubstring("A step takes") &&
                 ContainsSubstring("accumulate=") && ContainsSubstring("stepcast's own kernels"));
}

TEST_CASE("the pytorch-eager host pays for each launch, unless they are in a graph") {
  const auto step_us = [](const char* host, const char* graph) {
    return predict_gpt2({"--set", "batch=1", "--host", host, "--set", graph, "--json"})
        .number("/step_us");
  };
  CHECK(step_us("pytorch-eager", "kernels.graph=false") >
        2 * step_us("h100", "kernels.graph=false"));
  CHECK(step_us("pytorch-eager", "kernels.graph=true") ==
        near(step_us("h100", "kernels.graph=true"), 0.01));
  CHECK_THAT(predict_gpt2({"--gpu", "pytorch-eager"}).err,
             ContainsSubstring("describes a host alone"));
}

}  // namespace
}  // namespace stepcast
