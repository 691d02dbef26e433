#include "tests/cli/run_stepcast.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/near.hpp"

namespace stepcast {
namespace {

constexpr const char* launch_bound = STEPCAST_SOURCE_DIR "/examples/launch-bound.yaml";
constexpr const char* memory_bound = STEPCAST_SOURCE_DIR "/examples/memory-bound.yaml";

TEST_CASE("a launch-bound step is advised a graph first, which saves what predict says") {
  const Finished advice = run_stepcast({"advise", launch_bound, "--json"});
  const Finished graph = run_stepcast({"predict", launch_bound, "--what-if", "graph", "--json"});
  CHECK(advice.text("/advice/0/change") == "graph");
  CHECK(advice.text("/advice/0/options") == "--set kernels.graph=true");
  CHECK(advice.number("/advice/0/saving_us") == near(graph.number("/saving_us")));
  CHECK(advice.number("/advice/0/saving_us_low") < advice.number("/advice/0/saving_us"));
  CHECK(advice.number("/best/step_us") < graph.number("/step_us"));
}

TEST_CASE("advice gives the evidence, the code, the option and what it alters") {
  const Finished outcome = run_stepcast({"advise", mlp});
  CHECK(outcome.status == 0);
  CHECK(outcome.err.empty());
  CHECK_THAT(outcome.out, ContainsSubstring("H100 SXM") && ContainsSubstring("loss.read/sync") &&
                              ContainsSubstring("total += loss.detach()") &&
                              ContainsSubstring("--set pipeline.log_loss_every=0") &&
                              ContainsSubstring("Results are seen late") &&
                              ContainsSubstring(
                                  "Saves no time: multi-tensor.\nCannot apply: precision=bf16.\n"));
  CHECK_THAT(run_stepcast({"advise", mlp, "--all"}).out, ContainsSubstring("in bf16 already"));
}

TEST_CASE("a batch that does not fit is advised to come in parts, with the code that sums them") {
  const Finished outcome =
      run_stepcast({"advise", memory_bound, "--set", "batch=32768", "--set", "gpu.memory=400MiB"});
  CHECK_THAT(outcome.out, ContainsSubstring("--set accumulate=") &&
                              ContainsSubstring("optimizer.zero_grad()") &&
                              !ContainsSubstring("Multiply the DataLoader's batch_size by 1."));
}

TEST_CASE("once the best combination is made, no advice is left") {
  const std::string text = run_stepcast({"advise", launch_bound}).out;
  const std::string flag = "--what-if ";
  const std::size_t start = text.find(flag) + flag.size();
  const std::string best = text.substr(start, text.find('\n', start) - start);
  CHECK_THAT(
      run_stepcast({"advise", launch_bound, "--what-if", best}).out,
      ContainsSubstring("Taken as made") && ContainsSubstring("No change shortens the step"));
}

TEST_CASE("a capture is advised on the machine that it was recorded on") {
  const std::string capture = STEPCAST_SOURCE_DIR "/examples/captures/mlp.json.gz";
  const Finished advice = run_stepcast({"advise", capture, "--json"});
  CHECK(advice.number("/step_us") ==
        run_stepcast({"predict", capture, "--json"}).number("/step_us"));
  CHECK(advice.text("/advice/0/worth") == "pays");
}

}  // namespace
}  // namespace stepcast
