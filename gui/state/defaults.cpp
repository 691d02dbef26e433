#include "gui/state/defaults.hpp"

#include "sim/session/workload_options.hpp"

namespace stepcast {
namespace {

Overrides without_controls(Choices choices) {
  for (const char* key : {"gpu.sms",
                          "gpu.hbm_bandwidth",
                          "gpu.l2_bandwidth",
                          "gpu.shared_bandwidth",
                          "host.launch_cost",
                          "batch",
                          "sequence",
                          "pipeline.prepare",
                          "experiment.size",
                          "experiment.second_size",
                          "precision",
                          "cluster.gpus",
                          "cluster.link_bandwidth",
                          "cluster.network",
                          "accumulate",
                          "parallel.sharding",
                          "parallel.tensor",
                          "parallel.pipeline",
                          "parallel.chunks",
                          "parallel.context",
                          "parallel.expert",
                          "parallel.sequence"}) {
    choices.unset(key);
  }
  for (const Switch& each : switches) choices.unset(option_for(each.change, {}).key);
  for (const Switch& each : model_switches) choices.unset(option_for(each.change, {}).key);
  return choices.overrides;
}

}  // namespace

void Defaults::follow(const Session& session) {
  Overrides overrides = without_controls(session.choices());
  if (subject_ == session.source().subject && overrides == overrides_) return;
  subject_ = session.source().subject;
  overrides_ = std::move(overrides);

  machine_ = session.forecast().machine;
  workload_ = session.forecast().workload;
  if (session.choices() == Choices{.overrides = overrides_}) return;
  try {
    Forecast plain = subject_->forecast({.overrides = overrides_});
    machine_ = std::move(plain.machine);
    workload_ = std::move(plain.workload);
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch)
    // It makes sense only with its settings, so they stand in.
  }
}

void Defaults::set_switch(const Switch& which, bool is_on, Choices& choices) const {
  const WorkloadOption option = option_for(which.change, workload_.value_or(Workload{}));
  choices.changes.*switch_of(which.change) = is_on && !option.is_on;
  choices.unset(option.key);
  if (option.is_on && !is_on) choices.set(option.key, option.off);
}

bool is_on(const Switch& which, const Session& session) {
  const std::optional<Workload>& workload = session.forecast().workload;
  return session.choices().changes.*switch_of(which.change) ||
         (workload && option_for(which.change, *workload).is_on);
}

void choose_gpu(const std::string& preset, Choices& choices) {
  choices.overrides.gpu = preset;
  std::erase_if(choices.overrides.settings,
                [](const Setting& setting) { return setting.key.starts_with("gpu."); });
}

}  // namespace stepcast
