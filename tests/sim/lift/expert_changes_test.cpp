// The changes that replace a part of a traced model, on jobs that were really changed so.

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <map>

#include "report/advice_text.hpp"
#include "report/wording.hpp"
#include "sim/session/memory_fit.hpp"
#include "tests/sim/lift/played_job.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/near.hpp"

namespace stepcast::expert_changes_test {
namespace {

const Subject& job(const std::string& name) {
  static std::map<std::string, std::unique_ptr<Subject>> opened;
  std::unique_ptr<Subject>& subject = opened[name];
  if (!subject)
    subject =
        open_subject(STEPCAST_SOURCE_DIR "/configs/validation/changes/h200." + name + ".json.xz");
  return *subject;
}

std::string evidence_of(const std::string& name, const std::string& change) {
  return evidence_text(job(name).forecast({changes({change})}).effects.at(0));
}

TEST_CASE("a real trace gives the kernel time and the memory of the job with an expert's change") {
  const auto [name, change, measured_us, peak_gb] =
      GENERATE(table<std::string, std::string, double, double>(
          {{"phi3-materialised", "fused-attention", 134'200, 20.38},
           {"phi3-foreach", "fused-optimizer", 134'200, 20.38},
           {"phi3-recompute", "recompute=false", 134'200, 20.38},
           {"phi3", "fused-loss", 132'700, 17.86},
           {"phi3", "recompute", 170'200, 10.44},
           {"phi3", "precision=fp8", 229'200, 20.39}}));
  CAPTURE(name, change);
  const Forecast forecast = job(name).forecast({changes({change})});
  CHECK(kernel_us(forecast) == near(measured_us, 0.04));
  CHECK(forecast.prediction.peak_memory.value == near(peak_gb * 1e9, 0.07));
}

TEST_CASE("a change that the job has made already says so") {
  CHECK(evidence_of("phi3", "fused-optimizer") == "The optimizer is fused already.");
  CHECK(evidence_of("phi3", "fused-attention") == "The job stores no attention scores.");
  CHECK(evidence_of("phi3", "recompute=false") == "Recomputation is off already.");
  CHECK(evidence_of("phi3-compile", "fused-loss") == "The loss is fused already.");
  CHECK_THAT(evidence_of("phi3", "recompute=selective"), ContainsSubstring("a config.json takes"));
}

TEST_CASE("a change names the line that it is about") {
  CHECK_THAT(evidence_of("phi3-materialised", "fused-attention"),
             ContainsSubstring("in 8 layers") && ContainsSubstring("eager_attention_forward") &&
                 ContainsSubstring("taken to be causal"));
  CHECK_THAT(evidence_of("phi3", "recompute"), StartsWith("8 layers keep only their inputs"));
  CHECK_THAT(evidence_of("phi3", "fused-loss"), ContainsSubstring("modeling_phi3.py"));
  CHECK_THAT(evidence_of("phi3", "fuse"), ContainsSubstring("passes its causal mask as a tensor"));
}

TEST_CASE("fp8 pays only once its casts are compiled, and needs a card that has it") {
  const Plan plan = advise(job("phi3"), {});
  const Advice& fp8 = *std::ranges::find(plan.advice, "precision=fp8",
                                         [](const Advice& each) { return each.remedy->word; });
  CHECK(word_of(fp8.partners) == "fuse");
  const Forecast older = job("phi3").forecast({changes({"precision=fp8"}), {.gpu = "a100"}});
  CHECK(older.effects.at(0).evidence.obstacle == Obstacle::no_tensor_cores);
}

TEST_CASE("a job that does not fit is told what would, and all its advice fits") {
  const Plan plan = advise(job("phi3"), {.overrides = {.gpu = "t4"}});
  const Bytes usable = usable_memory(plan.as_given.machine.gpu);
  REQUIRE(plan.fits);
  CHECK(mapped(plan.ways_to_fit, [&](const Alternative& way) {
          return flags_beyond(plan.given, way.choices);
        }) == std::vector<std::string>{"--what-if batch=0.375x", "--what-if recompute"});
  for (const Alternative& way : plan.ways_to_fit) CHECK(way.memory <= usable);
  for (const Advice& advice : plan.advice)
    CHECK((!is_worth_making(advice) || advice.memory <= usable));
}

TEST_CASE("the largest batch that fits is advised, and the next size up would not fit") {
  const Plan plan = advise(job("phi3"), {.overrides = {.gpu = "h100"}});
  const Alternative& batch = plan.settings.at(0);
  CHECK(batch.time() < plan.base_step);
  Choices larger = batch.choices;
  larger.changes.batch *= 1.5;
  CHECK_FALSE(fits(job("phi3").forecast(larger)));
}

TEST_CASE("larger buckets make fewer all-reduces of the same gradients") {
  const auto with_bucket = [](const char* size) {
    return report_of(job("phi3").forecast({.overrides = {.settings = {{"cluster.gpus", "16"},
                                                                      {"parallel.bucket", size}}}}))
        .collectives.at(0);
  };
  CHECK(with_bucket("400MiB").count * 4 < with_bucket("5MiB").count);
  CHECK(with_bucket("400MiB").bytes.value == near(with_bucket("5MiB").bytes.value));
}

}  // namespace
}  // namespace stepcast::expert_changes_test
