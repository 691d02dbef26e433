#include "sim/session/changed_job.hpp"

#include <fmt/format.h>

#include "model/machine/cards.hpp"
#include "model/machine/cluster_file.hpp"
#include "model/machine/machine_file.hpp"
#include "model/text/counted.hpp"
#include "sim/engine/engine.hpp"
#include "sim/import/lift/recorded_machine.hpp"
#include "sim/passes/distribute.hpp"
#include "sim/passes/passes.hpp"
#include "sim/session/on_machine.hpp"
#include "sim/session/traced_memory.hpp"

namespace stepcast {
namespace {

// A card of another PCIe generation comes with its own link.
Machine with_link_of(const Gpu& gpu, Machine machine) {
  const std::optional<Bandwidth> limit = pcie_limit(gpu);
  if (limit == pcie_limit(machine.gpu)) return machine;
  const Host usual = load_host(default_preset);
  machine.host.pinned_to_device = limit.value_or(usual.pinned_to_device);
  machine.host.pinned_to_host = limit.value_or(usual.pinned_to_host);
  return machine;
}

// Another host runs Python as much faster as it launches. A setting changes the launches alone.
void move_to_host(double launch_ratio, bool is_another_host, ChangedJob& changed) {
  if (is_another_host) {
    scale_host_time(changed.program, launch_ratio);
    changed.caveats.push_back(fmt::format(
        "The job's CPU time is multiplied by {:.2f}, as a launch call's is on this host.",
        launch_ratio));
    return;
  }
  for (Command& command : changed.program.cycle) {
    if (is_launch(command) && command.observed)
      command.observed->call = command.observed->call * launch_ratio;
  }
}

Parallel parallel_in(Overrides overrides) {
  Parallel parallel;
  take_parallel_settings(overrides.settings, parallel);
  overrides.refuse_workload_settings(
      "a trace has no workload to set; use --what-if, such as --what-if batch=2x");
  Parallel of_model = parallel;
  of_model.sharding = {};
  of_model.overlap = true;
  of_model.bucket.reset();
  if (of_model == Parallel{}) return parallel;
  throw InputError({as_flags(settings_of(of_model))},
                   "a trace's model cannot be split; set parallel.sharding, give the model's "
                   "config.json, or record the split job with --dry --gpus N");
}

// Returns what each GPU then holds more; below zero if they share it out.
Bytes move_to_gpus(int recorded_gpus, const Parallel& parallel, ChangedJob& changed) {
  const int gpus = changed.machine.gpus;
  check_nodes(parallel, changed.machine);
  if (!has_whole_nodes(changed.machine))
    changed.caveats.push_back(
        fmt::format("{} GPUs do not fill nodes of {}, and are forecast as if they did; "
                    "cluster.gpus_per_node sets that.",
                    gpus, cluster_of(changed.machine).gpus_per_node));
  if (recorded_gpus > 1 && parallel != Parallel{.bucket = parallel.bucket})
    throw InputError({as_flags(settings_of(parallel))},
                     fmt::format("the job runs on {} GPUs already, and keeps its own collectives; "
                                 "record it on one to try other layouts",
                                 recorded_gpus));
  if (recorded_gpus > 1 && parallel.bucket) {
    const int erased = run_pass("bucket", changed.program, [&](Rewriter& rewriter) {
      return merge_buckets(rewriter, *parallel.bucket);
    });
    changed.caveats.push_back(
        fmt::format("Recorded buckets are merged, and never split. That leaves {} fewer.",
                    counted(erased, "all-reduce")));
  }
  if (gpus == recorded_gpus) return {};
  if (recorded_gpus > 1) {
    const int resized = run_pass("gpus", changed.program, [&](Rewriter& rewriter) {
      return resize_world(rewriter, recorded_gpus, gpus);
    });
    changed.caveats.push_back(fmt::format(
        "It was recorded on {} GPUs. Each rank keeps its work and its memory, and the {} among all "
        "of them are now among {}.",
        recorded_gpus, counted(resized, "collective"), gpus));
    return {};
  }

  const auto is_of_operator = [&](const Command& command) {
    return is_launch(command) && changed.program.origin_of(command).invocation != no_id;
  };
  if (changed.program.gradients.empty() ||
      std::ranges::none_of(changed.program.cycle, is_of_operator))
    throw InputError({fmt::format("--gpus {}", gpus)},
                     "the trace does not show its gradients' sizes; record a training step with "
                     "record_shapes=True and no CUDA graph, or with \"stepcast record\"");
  const DataGroups groups =
      groups_of(parallel, gpus, cluster_of(changed.machine).gpus_per_node).of_dense;
  const Bytes more_memory = run_pass("gpus", changed.program, [&](Rewriter& rewriter) {
    return distribute(rewriter, parallel, groups);
  });
  changed.caveats.push_back(
      fmt::format("Each of the {} GPUs takes the recorded batch, under {}.{}", gpus,
                  enum_name(parallel.sharding),
                  parallel.is_fully_sharded()
                      ? " Its units are even parts of the weights, and its memory is an estimate; "
                        "a dry recording of the sharded script has the real ones."
                      : ""));
  return more_memory;
}

// Ranks wait for each other. A job's own GPUs have that in their recorded times already.
void keep_pace_with_slowest(int recorded_gpus, ChangedJob& changed) {
  const Machine& machine = changed.machine;
  const double factor = slowest_of(machine.gpus, cluster_of(machine)) /
                        slowest_of(recorded_gpus, cluster_of(machine));
  if (factor == 1) return;
  if (Effect* asked = find_in(changed.effects, Change::no_straggler, &Effect::change);
      asked != nullptr && factor > 1) {
    asked->evidence = {.subject = fmt::format("the slowest of {} GPUs", grouped(machine.gpus))};
    return;
  }
  slow_kernels(changed.program, factor);
  if (factor > 1)
    changed.caveats.push_back(
        fmt::format("Ranks wait for the slowest of {} GPUs, so kernels take {} longer; "
                    "cluster.speed_spread sets that.",
                    grouped(machine.gpus), to_text(Share{factor - 1})));
}

}  // namespace

ChangedJob change_job(const Job& job, const RecordedOn& recorded, const Choices& choices) {
  Changes changes = choices.changes;
  const Overrides& overrides = choices.overrides;
  const Parallel parallel = parallel_in(overrides);
  ChangedJob changed{
      .program = job.program,
      .machine = overridden(
          with_link_of(overridden(recorded.machine, overrides).gpu, recorded.machine), overrides)};
  Machine& machine = changed.machine;
  changed.caveats = missing_types(job.program, machine.gpu);

  const Bytes more_memory = move_to_gpus(recorded.machine.gpus, parallel, changed);

  const double launch_ratio = machine.host.launch_cost / recorded.machine.host.launch_cost;
  move_to_host(launch_ratio, !overrides.host.empty(), changed);

  const std::optional<Effect> refusal =
      changes.precision ? refusal_of(*changes.precision, machine.gpu) : std::nullopt;
  if (refusal) changes.precision.reset();
  changed.effects = apply(changes,
                          pytorch_framework(recorded.constants, job.usual_launch * launch_ratio,
                                            job.usual_gap, machine.host),
                          changed.program);
  if (refusal)
    changed.effects.insert(
        std::ranges::upper_bound(changed.effects, Change::precision, {}, &Effect::change),
        *refusal);

  changed.memory =
      memory_after(job, recorded.machine.gpu, changed.program, machine.gpu, more_memory);
  keep_pace_with_slowest(job.is_modelled ? 1 : recorded.machine.gpus, changed);
  if (changes.host_speed != 1)
    machine.host = with_faster_cpu(std::move(machine.host), changes.host_speed);
  changed.retiming = retime(changed.program, machine, recorded);
  return changed;
}

WholeJob lift_whole(const Trace& trace, const std::string& file,
                    const PyTorchConstants& constants) {
  const Dependencies dependencies(trace);
  const Extent extent = whole_extent(trace, dependencies, file);
  if (extent.work.empty())
    throw InputError({file}, "it has no GPU work; record it with ProfilerActivity.CUDA");
  const Machine machine = recorded_machine(trace, trace.places[extent.streams.front()].device,
                                           dependencies.usual_launch());
  return {lift(trace, dependencies, extent, machine.gpu, constants), machine};
}

Replay run_once(const ChangedJob& changed, const Job& job) {
  Timings timings = changed.retiming.timings;
  timings.queue_depth = INT32_MAX;  // a call's wait for room is part of its recorded time
  return {changed.machine, simulate(changed.program, timings, 1), changed.effects, job.unexplained};
}

Replay replay(const Trace& trace, const Choices& choices, const std::string& file,
              const PyTorchConstants& constants) {
  const auto [job, machine] = lift_whole(trace, file, constants);
  return run_once(change_job(job, {machine, constants}, choices), job);
}

}  // namespace stepcast
