#include "gui/state/job_keys.hpp"

#include <fmt/format.h>

#include "model/machine/cluster_file.hpp"
#include "model/ranges.hpp"
#include "model/text/quantity_text.hpp"

namespace stepcast {
namespace {

template <class Enum>
JobKey choice_key(const char* key, Enum now) {
  const auto options = enum_names<Enum>();
  return {key, std::string(enum_name(now)), {options.begin(), options.end()}};
}

std::vector<JobKey> pytorch_keys(const Workload& workload, const PyTorchModel& pytorch) {
  JobKey optimizer = choice_key("optimizer", workload.optimizer);
  optimizer.options.emplace_back("none");
  if (!pytorch.has_optimizer) optimizer.value = "none";
  JobKey attention = choice_key("kernels.attention", workload.kernels.attention);
  attention.options.emplace_back("flash2");
  if (pytorch.prefers_flash2) attention.value = "flash2";
  return {{"recompute",
           std::string(setting_for(recompute_of(workload))),
           {"false", "true", "selective"}},
          {"weights", pytorch.has_bf16_weights ? "bf16" : "fp32", {"fp32", "bf16"}},
          {"lora", std::to_string(pytorch.lora_rank)},
          optimizer,
          attention};
}

std::vector<JobKey> own_keys(const Workload& workload) {
  return {{"recompute", fmt::to_string(workload.recompute), {"false", "true"}},
          {"kernels.epilogues", fmt::to_string(workload.kernels.epilogues), {"false", "true"}},
          {"kernels.packed_qkv", fmt::to_string(workload.kernels.packed_qkv), {"false", "true"}},
          choice_key("optimizer", workload.optimizer),
          choice_key("loss", workload.loss),
          choice_key("pipeline.nan_check", workload.pipeline.nan_check),
          choice_key("pipeline.grad_stats", workload.pipeline.grad_stats),
          {"pipeline.dispatch", to_file_text(workload.pipeline.dispatch)}};
}

std::vector<JobKey> training_keys(const Workload& workload) {
  std::vector<JobKey> keys{{"accumulate", std::to_string(workload.accumulate)}};
  append(keys, workload.pytorch ? pytorch_keys(workload, *workload.pytorch) : own_keys(workload));
  append(keys, {{"clip", workload.clip ? fmt::to_string(*workload.clip) : ""},
                {"pipeline.log_loss_every", std::to_string(workload.pipeline.log_loss_every)}});
  return keys;
}

std::vector<JobKey> machine_keys(const Machine& machine) {
  std::vector<JobKey> keys{{"gpu.power_limit", to_file_text(machine.gpu.power_limit)},
                           {"gpu.memory", to_text(machine.gpu.memory)}};
  if (machine.gpus > 1)
    append(keys, {{"cluster.gpus_per_node", std::to_string(cluster_of(machine).gpus_per_node)},
                  {"parallel.overlap", "true", {"true", "false"}},
                  {"parallel.bucket"}});
  return keys;
}

}  // namespace

std::vector<JobKey> job_keys_of(const Session& session) {
  const Forecast& forecast = session.forecast();
  const std::vector<Setting>& of_config = session.source().config_keys;
  std::vector<JobKey> keys;
  if (const std::optional<Workload>& workload = forecast.workload;
      workload && !workload->experiment) {
    if (!of_config.empty()) keys.push_back(choice_key("framework", workload->framework()));
    append(keys, training_keys(*workload));
  }
  append(keys, machine_keys(forecast.machine));
  append(keys, mapped(of_config, [](const Setting& each) { return JobKey{each.key, each.value}; }));
  for (const Setting& setting : session.latest_choices().overrides.settings) {
    if (JobKey* key = find_in(keys, setting.key, &JobKey::key)) key->value = setting.value;
  }
  return keys;
}

void set_job_key(const std::string& key, const std::string& value, Choices& choices) {
  choices.set_unless(value.empty(), key, value);
  if (key == "recompute") choices.changes.recompute.reset();
  if (key == "kernels.attention") choices.changes.fused_attention = false;
  if (key == "pipeline.log_loss_every") choices.changes.no_sync = false;
}

}  // namespace stepcast
