#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <map>

#include "tests/cli/run_stepcast.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/near.hpp"
#include "tests/support/temporary_folder.hpp"

namespace stepcast {
namespace {

std::string two_layers_of(std::string_view type, std::string_view more = "") {
  return fmt::format(R"({{"model_type": "{}", "vocab_size": 8192, "hidden_size": 2048,
      "intermediate_size": 8192, "num_hidden_layers": 2, "num_attention_heads": 16,
      "num_key_value_heads": 16{}}})",
                     type, more);
}

Finished predict_config(const std::string& config, const std::vector<std::string>& settings = {},
                        const std::vector<std::string>& flags = {"--json"}) {
  const TemporaryFolder folder;
  std::vector<std::string> words{"predict", folder.write("config.json", config)};
  for (const std::string& setting : settings) words.push_back("--set=" + setting);
  words.insert(words.end(), flags.begin(), flags.end());
  return run_stepcast(words);
}

Finished llama_with(const std::vector<std::string>& settings) {
  return predict_config(two_layers_of("llama"), settings);
}

TEST_CASE("a config is forecast as Transformers runs it, and leaner frameworks take less") {
  const Finished transformers = llama_with({});
  const Finished lean = llama_with({"framework=pytorch"});
  const Finished own = llama_with({"framework=stepcast"});
  CHECK(transformers.text("/framework") == "transformers");
  CHECK(lean.text("/framework") == "pytorch");
  CHECK(own.text("/framework") == "stepcast");
  for (const char* key : {"/step_us", "/peak_bytes"}) {
    CHECK(transformers.number(key) > lean.number(key));
    CHECK(lean.number(key) > own.number(key));
  }
  CHECK(transformers.number("/reserved_bytes") > transformers.number("/peak_bytes"));
}

TEST_CASE("a config's kernels count in their modules, in the backward pass and when recomputed") {
  const auto [recompute, gemms] = GENERATE(table<std::string, double>({{"false", 3}, {"true", 4}}));
  const Finished run = llama_with({"weights=bf16", "recompute=" + recompute});
  CHECK(run.text("/tree/0/name") == "layers.*");
  CHECK(run.text("/tree/0/children/0/name") == "mlp");
  const std::string projection = "/tree/0/children/0/children/0";
  CHECK_THAT(run.text(projection + "/name"), Catch::Matchers::EndsWith("_proj"));
  // Each GEMM is of 16,384 tokens, in two layers.
  const double flops =
      run.number(projection + "/flops_per_second") * run.number(projection + "/time_us") * 1e-6;
  CHECK(flops == near(2 * gemms * 2.0 * 16'384 * 2048 * 8192, 0.01));
}

TEST_CASE("a config's tensors at the peak belong to the operators that made them") {
  const Finished run = llama_with({"weights=bf16"});
  const nlohmann::json holders = nlohmann::json::parse(run.out).at("alive_at_peak");
  std::map<std::string, double> by_place;
  double total = 0;
  for (const nlohmann::json& holder : holders) {
    const double bytes = holder.at("bytes");
    by_place[holder.value("module", "") + " " + holder.value("operator", "")] += bytes;
    total += bytes;
  }
  CHECK(total == run.number("/peak_bytes"));
  CHECK(by_place["layers.*.mlp.up_proj aten::mm"] == 2 * 2.0 * 16'384 * 8192);
  CHECK(by_place["lm_head and loss aten::_log_softmax"] == 4.0 * 16'384 * 8192);
}

TEST_CASE("a config's compiled kernels belong to no one module") {
  CHECK_THAT(predict_config(two_layers_of("llama"), {"kernels.fuse=true"}, {"--all"}).out,
             ContainsSubstring("\n  across modules "));
}

TEST_CASE("each family has the parameters that the transformers library counts") {
  const std::string experts = R"(, "num_experts_per_tok": 2, "moe_intermediate_size": 512)";
  const auto [type, more, parameters] = GENERATE_COPY(table<std::string, std::string, double>(
      {{"llama", "", 167'782'400},
       {"mistral", "", 167'782'400},
       {"qwen2", "", 167'794'688},
       {"qwen3", "", 167'782'912},
       {"gemma2", "", 184'567'808},
       {"gemma3_text", "", 184'568'832},
       {"phi3", "", 167'782'400},
       {"gpt_neox", "", 134'275'072},
       {"olmo", "", 167'772'160},
       {"olmo2", "", 167'790'592},
       {"mixtral", experts + R"(, "num_local_experts": 4)", 469'788'672},
       {"qwen2_moe", experts + R"(, "num_experts": 8)", 186'705'920},
       {"qwen3_moe", experts + R"(, "num_experts": 8)", 117'484'032},
       {"deepseek_v3", experts + R"(, "n_routed_experts": 8, "first_k_dense_replace": 1)",
        142'899'200}}));
  CAPTURE(type);
  CHECK(predict_config(two_layers_of(type, more)).number("/parameters") == parameters);
}

TEST_CASE("a config's text_config is its language model") {
  const Finished nested = predict_config(fmt::format(
      R"({{"model_type": "gemma3", "text_config": {}}})", two_layers_of("gemma3_text")));
  CHECK(nested.number("/step_us") ==
        predict_config(two_layers_of("gemma3_text")).number("/step_us"));
  CHECK_THAT(nested.out, ContainsSubstring("language model alone"));
}

TEST_CASE("a model that no config describes is pointed to a dry recording") {
  const Finished outcome = predict_config(
      GENERATE(two_layers_of("mamba"), two_layers_of("llama", R"(, "hidden_act": "mish")"),
               two_layers_of("llama", R"(, "quantization_config": {"bits": 4})"),
               two_layers_of("llama", R"(, "architectures": ["LlamaForTokenClassification"])")));
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, ContainsSubstring("config.json:") && ContainsSubstring("record --dry"));
}

TEST_CASE("weights, lora and the optimizer set the bytes of each parameter") {
  const auto bytes_each = [](const std::vector<std::string>& settings, const std::string& part) {
    const Finished outcome = llama_with(settings);
    return outcome.number("/peak_parts_bytes/" + part) / outcome.number("/parameters");
  };
  CHECK(bytes_each({}, "weights") == near(4, 0.001));
  CHECK(bytes_each({}, "optimizer_state") == near(8, 0.001));
  CHECK(bytes_each({"weights=bf16"}, "weights") == near(2, 0.001));
  CHECK(bytes_each({"weights=bf16"}, "optimizer_state") == near(4, 0.001));
  CHECK(bytes_each({"optimizer=none"}, "optimizer_state") == 0);

  const double adapters = 2 * 16 * (4 * (2048 + 2048) + 3 * (2048 + 8192));
  CHECK(llama_with({"lora=16"}).number("/peak_parts_bytes/optimizer_state") ==
        near(8 * adapters, 0.01));
}

TEST_CASE("each of PyTorch's options moves the step its own way") {
  const auto [faster, slower] = GENERATE(table<std::string, std::string>(
      {{"kernels.attention=fused", "kernels.attention=flash2"},
       {"kernels.attention=flash2", "kernels.attention=materialised"},
       {"kernels.fuse=true", "kernels.fuse=false"},
       {"kernels.multi_tensor=true", "kernels.multi_tensor=false"},
       {"recompute=false", "recompute=true"},
       {"optimizer=none", "optimizer=adamw"},
       {"precision=bf16", "precision=fp16"},  // which needs a GradScaler
       {"precision=fp16", "precision=tf32"},
       {"attention_dropout=0", "attention_dropout=0.1"},
       {"vocab_size=8192", "vocab_size=8191"}}));
  CAPTURE(faster, slower);
  CHECK(llama_with({faster}).number("/step_us") < llama_with({slower}).number("/step_us"));
}

TEST_CASE("fp8 gains in PyTorch once torch.compile fuses its scaling") {
  CHECK(llama_with({"precision=fp8", "kernels.fuse=true"}).number("/step_us") <
        llama_with({"kernels.fuse=true"}).number("/step_us"));
  CHECK(llama_with({"precision=fp8"}).number("/step_us") > llama_with({}).number("/step_us"));
}

TEST_CASE("each accumulated batch of a config adds the same, folded or not") {
  const std::string graph = GENERATE("kernels.graph=false", "kernels.graph=true");
  const auto step_us = [&](int batches) {
    return llama_with({graph, fmt::format("accumulate={}", batches)}).number("/step_us");
  };
  const double three = step_us(3);
  CHECK(step_us(503) - three == near(500 * (three - step_us(2)), 0.02));
}

TEST_CASE("a config fits if what PyTorch reserves does") {
  const double reserved = llama_with({}).number("/reserved_bytes");
  const auto report_with = [](double usable) {
    const std::string memory = fmt::format("gpu.memory={:.0f}B", usable * 16 / 15);
    return predict_config(two_layers_of("llama"), {memory}, {}).out;
  };
  CHECK_THAT(report_with(reserved * 1.001), !ContainsSubstring("does not fit"));
  CHECK_THAT(report_with(reserved * 0.999), ContainsSubstring("does not fit"));
}

TEST_CASE("a run's days and its cost follow from --tokens and --price") {
  const Finished outcome =
      predict_config(two_layers_of("llama"), {}, {"--tokens=1.5T", "--price=2.5", "--json"});
  const double hours = 1.5e12 / outcome.number("/tokens_per_second") / 3600;
  CHECK(outcome.number("/days") == near(hours / 24));
  CHECK(outcome.number("/cost") == near(2.5 * hours));
  CHECK_THAT(predict_config(two_layers_of("llama"), {}, {"--tokens=many"}).err,
             ContainsSubstring("--tokens"));
}

TEST_CASE("a setting of one framework is refused under another") {
  CHECK_THAT(llama_with({"framework=stepcast", "lora=8"}).err, ContainsSubstring("--set lora=8"));
  CHECK_THAT(llama_with({"pipeline.nan_check=blocking"}).err,
             ContainsSubstring("--set framework=stepcast"));
  CHECK_THAT(run_stepcast({"predict", mlp, "--set=framework=pytorch"}).err,
             ContainsSubstring("record --dry"));
}

}  // namespace
}  // namespace stepcast
