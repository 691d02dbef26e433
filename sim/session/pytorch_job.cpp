#include "sim/session/pytorch_job.hpp"

#include <map>

#include "sim/session/stage_job.hpp"
#include "sim/session/workload_options.hpp"

namespace stepcast {
namespace {

bool is_traced_kernel(const Command& command) {
  return is_kernel(command) && command.phase != Phase::bubble;
}

// Any other command has the level of the kernel that follows it.
std::vector<MemoryParts> memory_by_command(const Program& program, const PyTorchStep& step) {
  std::size_t kernel = 0;
  return mapped(flattened(program.cycle), [&](const Command& command) {
    const std::size_t place = is_traced_kernel(command) ? kernel++ : kernel;
    return step.memory_by_kernel[std::min(place, step.memory_by_kernel.size() - 1)];
  });
}

std::vector<MemoryHolder> alive_at_peak(const Program& program, const PyTorchStep& step) {
  std::vector<int> origins;  // by kernel
  for (const Command& command : flattened(program.cycle)) {
    if (is_traced_kernel(command)) origins.push_back(command.origin);
  }
  std::vector<Allocations::Block> blocks = step.alive_at_peak;
  for (Allocations::Block& block : blocks) {
    const bool has_kernel = block.owner != no_id && block.owner < std::ssize(origins);
    block.owner = has_kernel ? origins[block.owner] : no_id;
  }
  return holders_of(blocks, program);
}

std::int64_t in_flight(const Workload& workload, std::int64_t stage) {
  return workload.pytorch ? chunks_in_flight(workload.pytorch->parallel, stage, workload.accumulate)
                          : 1;
}

Bytes peak_of(const StageJob& stage) { return sum_of(stage.step().memory.parts.values); }

// Stages that are alike are simulated once, each alone. Their times then go through the schedule,
// and what that leaves of the step to the busiest is its bubble.
Forecast forecast_stages(const Workload& workload, const Machine& machine, const Changes& changes) {
  const std::vector<std::int64_t> likes = like_stages(workload);
  std::map<std::int64_t, StageJob> jobs;
  for (const std::int64_t like : likes) jobs.try_emplace(like, workload, machine, like);

  std::optional<PipelineForecast> pipeline;
  if (likes.size() > 1) {
    std::vector<StageTimes> times;
    pipeline.emplace();
    for (const std::int64_t like : likes) {
      const StageJob& job = jobs.at(like);
      const std::int64_t stage = std::ssize(times);
      times.push_back(like == stage ? job.times(changes) : times[like]);
      pipeline->stages.push_back(
          {to_seconds(times.back().busy(workload.accumulate)),
           peak_of(job) - job.step().kept_by_chunk *
                              real(in_flight(workload, like) - in_flight(workload, stage))});
    }
    pipeline->schedule = schedule_pipeline(times, workload.accumulate);
    pipeline->busiest =
        std::ranges::max_element(pipeline->stages, {}, &PipelineForecast::Stage::busy) -
        pipeline->stages.begin();
    jobs.at(pipeline->busiest)
        .add_bubble(pipeline->schedule.step - times[pipeline->busiest].busy(workload.accumulate));
  }

  const StageJob& shown = jobs.at(pipeline ? pipeline->busiest : 0);
  Forecast forecast = shown.forecast(changes);
  forecast.pipeline = std::move(pipeline);
  forecast.memory_by_command = memory_by_command(forecast.program, shown.step());
  AllocatorPeaks peaks;
  for (const auto& [stage, job] : jobs) {
    if (peak_of(job) > peaks.allocated) forecast.prediction.memory_parts = job.step().memory.parts;
    peaks = {std::max(peaks.allocated, peak_of(job)),
             std::max(peaks.reserved, job.step().memory.reserved)};
  }
  // A pipeline's peak may be on another stage than the one that is shown.
  if (peak_of(shown) == peaks.allocated)
    forecast.alive_at_peak = alive_at_peak(forecast.program, shown.step());
  forecast.allocator = peaks;
  forecast.prediction.peak_memory = peaks.allocated;
  return forecast;
}

}  // namespace

Forecast forecast_in_pytorch(Workload workload, const Machine& machine, const Changes& changes) {
  std::vector<Effect> effects = set_options(changes, machine.gpu, workload);
  for (Effect& effect : effects) {
    // A batch of tokens is too small for its copy to matter, so the step has none.
    if (effect.change == Change::pinned || effect.change == Change::copy_stream)
      effect = {effect.change, {.obstacle = Obstacle::nothing_to_change}};
    if (!effect.applies()) continue;
    if (effect.change == Change::no_sync) effect.evidence.subject = "no read of the loss";
    if (effect.change == Change::fuse) effect.evidence.subject = "torch.compile";
    if (effect.change == Change::multi_tensor || effect.change == Change::fused_optimizer)
      effect.evidence.subject = "fused=True";
  }

  // PyTorch refuses these GEMMs on such a card, so a forecast at another type's rate would mislead.
  if (workload.precision == Precision::fp8 && machine.gpu.fp8_rate.value == 0)
    throw InputError({machine.gpu.name},
                     "this GPU has no fp8 GEMMs; use precision=bf16, or another GPU");

  const Parallel parallel = workload.pytorch.value_or(PyTorchModel{}).parallel;
  check_layout(workload, machine.gpus);
  check_nodes(parallel, machine);
  Changes of_passes = without_options(changes);
  of_passes.graph = workload.kernels.graph;
  Forecast forecast = forecast_stages(workload, machine, of_passes);
  for (Effect& of_pass : forecast.effects) {
    Effect* asked = find_in(effects, Change::graph, &Effect::change);
    if (of_pass.change != Change::graph) {
      effects.push_back(std::move(of_pass));
    } else if (asked != nullptr && asked->applies()) {
      asked->evidence = std::move(of_pass.evidence);
    }
  }
  if (workload.pipeline.log_loss_every > 1)
    forecast.caveats.emplace_back("A read of the loss that not every step makes is left out.");
  if (parallel.sharding >= Sharding::zero3 && parallel.pipeline > 1)
    forecast.caveats.emplace_back(
        "A pipeline's stage keeps its weights gathered for all its micro-batches, as under zero2.");

  forecast.effects = std::move(effects);
  append(forecast.program.notes, workload.notes);
  forecast.prediction.parameters = pytorch_parameters(workload);
  forecast.replicas = real(workload.replicas_on(machine.gpus));
  forecast.workload = std::move(workload);
  return forecast;
}

}  // namespace stepcast
