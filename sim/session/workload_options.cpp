#include "sim/session/workload_options.hpp"

#include <algorithm>

#include "model/workload/workload_file.hpp"
#include "sim/session/on_machine.hpp"

namespace stepcast {
namespace {

Effect refused(Obstacle obstacle, std::string subject = "") {
  return {.evidence = {.obstacle = obstacle, .subject = std::move(subject)}};
}

Effect setting(const char* key, std::string value, std::string previous,
               Obstacle if_same = Obstacle::already_done) {
  Effect effect{.settings = {{key, std::move(value)}}, .previous = {{key, std::move(previous)}}};
  if (effect.settings == effect.previous) effect.evidence.obstacle = if_same;
  return effect;
}

Effect for_batch(double factor, const Workload& workload) {
  const std::int64_t batch = std::llround(real(workload.batch) * factor);
  Effect effect = setting("batch", std::to_string(batch), std::to_string(workload.batch),
                          Obstacle::nothing_to_change);
  if (batch < 1 || batch > largest_dimension / workload.sequence)
    effect.evidence = {.obstacle = Obstacle::out_of_range,
                       .subject = std::to_string(largest_dimension / workload.sequence)};
  return effect;
}

Effect for_precision(DType precision, const Workload& workload, const Gpu& gpu) {
  if (precision != workload.gemm_dtype()) {
    if (workload.experiment && workload.experiment->on_cpu) return refused(Obstacle::experiment);
    if (auto refusal = refusal_of(precision, gpu)) return *refusal;
  }
  return setting("precision", std::string(enum_name(precision)),
                 std::string(enum_name(workload.gemm_dtype())));
}

Effect for_recompute(Recompute wanted, const Workload& workload) {
  Effect effect = setting("recompute", std::string(setting_for(wanted)),
                          std::string(setting_for(recompute_of(workload))));
  if (!effect.applies()) effect.evidence.subject = wanted == Recompute::none ? "off" : "on";
  return effect;
}

Effect for_no_sync(const Pipeline& pipeline) {
  Effect effect;
  if (pipeline.log_loss_every != 0)
    effect = setting("pipeline.log_loss_every", "0", std::to_string(pipeline.log_loss_every));
  if (pipeline.nan_check == NanCheck::blocking) {
    effect.settings.push_back({"pipeline.nan_check", "thread"});
    effect.previous.push_back({"pipeline.nan_check", "blocking"});
    effect.evidence.moves_nan_check = true;
  }
  return effect.settings.empty() ? refused(Obstacle::nothing_to_change) : effect;
}

// Workers that keep up leave the training loop nothing to do for a batch, however slow they are.
Effect for_prepare(const Changes& changes, const Pipeline& pipeline) {
  const auto text_of = [](Seconds time) { return time.value == 0 ? "0" : to_file_text(time); };
  const Seconds left =
      changes.prepare_overlap ? Seconds{} : pipeline.prepare / changes.prepare_speed;
  Effect effect = setting("pipeline.prepare", text_of(left), text_of(pipeline.prepare),
                          Obstacle::nothing_to_change);
  effect.evidence.cpu_time = pipeline.prepare;
  effect.evidence.factor = changes.prepare_overlap ? 0 : changes.prepare_speed;
  return effect;
}

Effect options_for(Change change, const Changes& changes, const Workload& workload,
                   const Gpu& gpu) {
  const bool needs_training = change == Change::batch || change == Change::copy_stream ||
                              change == Change::no_sync || change == Change::prepare ||
                              change == Change::recompute;
  if (workload.experiment && needs_training) return refused(Obstacle::experiment);

  switch (change) {
    case Change::batch: return for_batch(changes.batch, workload);
    case Change::precision:
      return for_precision(changes.precision.value_or(workload.gemm_dtype()), workload, gpu);
    case Change::recompute: return for_recompute(changes.recompute.value_or(Recompute{}), workload);
    case Change::no_sync: return for_no_sync(workload.pipeline);
    case Change::prepare: return for_prepare(changes, workload.pipeline);
    default: break;
  }
  const WorkloadOption option = option_for(change, workload);
  return setting(option.key, option.on, option.is_on ? option.on : option.off);
}

// Through the workload's own reader, so that a change is checked just as its option is.
Workload with_options(const Workload& workload, std::span<const Effect> effects) {
  std::vector<Setting> settings;
  for (const Effect& effect : effects) {
    if (effect.applies()) append(settings, effect.settings);
  }
  return settings.empty() ? workload : with_settings(workload, settings);
}

void refusing_on_error(std::span<Effect> effects, const auto& attempt) {
  try {
    attempt();
  } catch (const InputError& error) {
    for (Effect& effect : effects) {
      if (effect.applies()) effect.evidence = refused(Obstacle::refused, error.what()).evidence;
    }
  }
}

// From the change's own pass, where it has one. Returns whether that found nothing to do.
bool take_evidence(const std::vector<Effect>& of_passes, Effect& effect) {
  const auto pass = std::ranges::find(of_passes, effect.change, &Effect::change);
  if (!effect.applies() || pass == of_passes.end()) return false;
  const bool moves_nan_check = effect.evidence.moves_nan_check;
  effect.evidence = pass->evidence;
  effect.evidence.moves_nan_check = moves_nan_check;
  if (moves_nan_check) effect.evidence.obstacle.reset();
  return !effect.applies();
}

}  // namespace

WorkloadOption option_for(Change change, const Workload& workload) {
  const Pipeline& pipeline = workload.pipeline;
  switch (change) {
    case Change::fused_attention:
      return {"kernels.attention", workload.kernels.attention == AttentionKernel::fused,
              "materialised", "fused"};
    case Change::fused_loss:
      return {"kernels.loss", workload.pytorch && workload.pytorch->has_chunked_loss, "whole",
              "chunked"};
    case Change::fused_optimizer:
    case Change::multi_tensor: return {"kernels.multi_tensor", workload.kernels.multi_tensor};
    case Change::fuse: return {"kernels.fuse", workload.kernels.fuse != Fusion::off};
    case Change::graph: return {"kernels.graph", workload.kernels.graph};
    case Change::copy_stream: return {"pipeline.copy_stream", pipeline.copy_stream};
    case Change::pinned: return {"pipeline.pinned", pipeline.pinned};
    case Change::no_sync: return {"pipeline.log_loss_every", !for_no_sync(pipeline).applies(), "1"};
    default: return {""};
  }
}

std::vector<Effect> set_options(const Changes& changes, const Gpu& gpu, Workload& workload) {
  const Workload given = workload;
  std::vector<Effect> effects;
  for (const Change change : enum_values<Change>()) {
    if (!is_option(change) || words_of(changes, change).empty()) continue;
    Effect& effect = effects.emplace_back(options_for(change, changes, given, gpu));
    effect.change = change;
    refusing_on_error({&effect, 1}, [&] { workload = with_options(workload, {&effect, 1}); });
  }
  return effects;
}

std::vector<Effect> set_options(const Changes& changes, Scenario& scenario) {
  Workload workload = scenario.workload;
  std::vector<Effect> effects = set_options(changes, scenario.machine.gpu, workload);
  if (std::ranges::none_of(effects, &Effect::applies)) return effects;

  refusing_on_error(effects, [&] {
    // What a capture measured stays unrolled.
    Lowered lowered = lower_with_effects(
        workload, is_folded(scenario.program) ? Repeats::folded : Repeats::unrolled);
    bool has_idle_option = false;
    for (Effect& effect : effects) has_idle_option |= take_evidence(lowered.effects, effect);
    if (std::ranges::none_of(effects, &Effect::applies)) return;

    scenario.workload =
        has_idle_option ? with_options(scenario.workload, effects) : std::move(workload);
    scenario.program = std::move(lowered.program);
  });
  return effects;
}

}  // namespace stepcast
