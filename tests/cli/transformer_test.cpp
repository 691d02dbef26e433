#include "tests/cli/run_stepcast.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/near.hpp"

namespace stepcast {
namespace {

// Two of GPT-2's layers keep the sanitized run short.
Finished on_gpt2(const char* command, std::vector<std::string> flags) {
  const char* config = STEPCAST_SOURCE_DIR "/examples/transformers/gpt2.json";
  flags.insert(flags.begin(),
               {command, config, "--set", "n_layer=2", "--set", "framework=stepcast"});
  return run_stepcast(flags);
}

TEST_CASE("predict takes a config.json, and reports tokens a second, MFU and memory") {
  const Finished outcome =
      on_gpt2("predict", {"--set", "batch=4", "--set", "sequence=512", "--gpu", "h200", "--json"});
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
  const Finished outcome = on_gpt2("predict", {"--set", "gpu.memory=2GiB"});
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.out,
             ContainsSubstring("it does not fit") && ContainsSubstring("A step takes") &&
                 ContainsSubstring("accumulate=") && ContainsSubstring("stepcast's own kernels"));
}

TEST_CASE("fp16 is forecast as bf16 is, at its own rate") {
  const auto step_us = [](const char* precision, const char* gpu) {
    return on_gpt2("predict", {"--set", precision, "--gpu", gpu, "--json"}).number("/step_us");
  };
  CHECK(step_us("precision=fp16", "h100-textbook") == step_us("precision=bf16", "h100-textbook"));
  for (const char* gpu : {"t4", "v100"}) {
    CHECK(step_us("precision=fp16", gpu) < step_us("precision=bf16", gpu) / 3);
    CHECK_THAT(on_gpt2("predict", {"--gpu", gpu}).out, ContainsSubstring("precision=fp16"));
  }
}

TEST_CASE("advise says what the model leaves out, whether it fits, and what saving memory costs") {
  CHECK_THAT(on_gpt2("advise", {"--set", "gpu.memory=2GiB", "--set", "attn_pdrop=0.1"}).out,
             ContainsSubstring("It does not fit") && ContainsSubstring("Dropout is left out") &&
                 ContainsSubstring("stepcast's own kernels"));
  CHECK_THAT(
      on_gpt2("advise", {"--set", "recompute=true", "--set", "kernels.attention=materialised"}).out,
      ContainsSubstring("1. fused-attention") && ContainsSubstring("2. recompute=false") &&
          ContainsSubstring("--set kernels.attention=fused"));
}

TEST_CASE("a sweep's rows have the rate and the memory that predict gives") {
  const Finished swept =
      on_gpt2("sweep", {"--vary", "batch=2,4", "--set", "attn_pdrop=0.1", "--json"});
  const Finished alone = on_gpt2("predict", {"--set", "batch=4", "--json"});
  for (const std::string key : {"/tokens_per_second", "/mfu", "/peak_bytes"})
    CHECK(swept.number("/rows/1" + key) == alone.number(key));
  CHECK_THAT(swept.out, ContainsSubstring("Dropout is left out"));
  CHECK(on_gpt2("sweep", {"--vary", "batch=2,4", "--csv"})
            .out.starts_with("batch,tokens_per_second,mfu,peak_bytes,step_us,"));
}

TEST_CASE("the pytorch-eager host pays for each launch, unless they are in a graph") {
  const auto step_us = [](const char* host, const char* graph) {
    return on_gpt2("predict", {"--set", "batch=1", "--host", host, "--set", graph, "--json"})
        .number("/step_us");
  };
  CHECK(step_us("pytorch-eager", "kernels.graph=false") >
        2 * step_us("h100", "kernels.graph=false"));
  CHECK(step_us("pytorch-eager", "kernels.graph=true") ==
        near(step_us("h100", "kernels.graph=true"), 0.01));
  CHECK_THAT(on_gpt2("predict", {"--gpu", "pytorch-eager"}).err,
             ContainsSubstring("describes a host alone"));
}

}  // namespace
}  // namespace stepcast
