#include "sim/session/memory_fit.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "model/text/counted.hpp"
#include "model/workload/workload_file.hpp"
#include "sim/import/eager/training.hpp"
#include "sim/ir/memory_plan.hpp"
#include "sim/lower.hpp"

namespace stepcast {
namespace {

// Reads of the loss take next to no memory, and rare ones make a long cycle to lower.
MemoryPlan plan_of(Workload workload, const Machine& machine) {
  if (workload.pytorch) {
    // What must fit is what PyTorch reserves.
    auto [parts, reserved] = pytorch_memory(workload, machine);
    parts[MemoryPart::other] += reserved - sum_of(parts.values);
    return {.parts = parts};
  }
  workload.pipeline.log_loss_every = std::min(workload.pipeline.log_loss_every, 1);
  if (workload.kernels.fuse == Fusion::strict) workload.kernels.fuse = Fusion::on;
  return plan_memory(lower(workload));
}

// Memory grows with the batch in a line, but for alignment and for which sizes happen to match. So
// each guess interpolates between a batch that fits and one that does not, and few are needed.
std::int64_t largest_batch(Workload workload, const Machine& machine) {
  const Bytes usable = usable_memory(machine.gpu);
  struct Trial {
    std::int64_t batch;
    Bytes peak;
  };
  const auto trial = [&](std::int64_t batch) {
    workload.batch = batch;
    return Trial{batch, plan_of(workload, machine).peak()};
  };
  Trial fitting = trial(1);
  if (fitting.peak > usable) return 0;
  Trial too_large = trial(largest_dimension / workload.sequence);
  if (too_large.peak <= usable) return too_large.batch;
  while (too_large.batch - fitting.batch > 1) {
    const double along = (usable - fitting.peak) / (too_large.peak - fitting.peak);
    const auto more = static_cast<std::int64_t>(along * real(too_large.batch - fitting.batch));
    const Trial next = trial(fitting.batch + std::max<std::int64_t>(more, 1));
    (next.peak <= usable ? fitting : too_large) = next;
  }
  return fitting.batch;
}

// The same samples in the fewest equal batches that fit. Batches far smaller than need be are slow,
// and no remedy.
std::optional<MemoryFit::Remedy> accumulated(Workload workload,
                                             const std::vector<Setting>& settings,
                                             const Machine& machine) {
  const Bytes usable = usable_memory(machine.gpu);
  const std::int64_t samples = workload.batch * workload.accumulate;
  // Once a pipeline is full, and from the second pass on, each takes the same memory but for its
  // batch.
  workload.accumulate = workload.pytorch ? 2 * workload.pytorch->parallel.pipeline : 2;
  const std::int64_t largest = std::min(largest_batch(workload, machine), workload.batch - 1);
  for (std::int64_t batch = largest; batch > largest / 4; --batch) {
    if (samples % batch != 0) continue;
    std::vector<Setting> split = settings;
    split.insert(split.end(), {{"batch", std::to_string(batch)},
                               {"accumulate", std::to_string(samples / batch)}});
    workload.accumulate = 1;
    try {
      const Workload in_passes = with_settings(workload, split);
      check_layout(in_passes, machine.gpus);
      const Bytes peak = plan_of(in_passes, machine).peak();
      if (peak <= usable) return MemoryFit::Remedy{split, peak};
    } catch (const InputError&) {
      break;  // so many passes are more than a workload may have
    }
  }
  return std::nullopt;
}

std::vector<MemoryFit::Remedy> remedies_for(const Workload& workload, Bytes peak,
                                            const Machine& machine) {
  const Bytes usable = usable_memory(machine.gpu);
  const auto with = [&](const std::vector<Setting>& settings) {
    return with_settings(workload, settings);
  };

  std::vector<MemoryFit::Remedy> remedies;
  if (auto remedy = accumulated(workload, {}, machine)) remedies.push_back(*remedy);
  std::vector<Setting> savers;
  for (const Setting& saver : {Setting{"kernels.attention", "fused"},
                               Setting{"kernels.fuse", "true"}, Setting{"recompute", "true"}}) {
    const Bytes less = plan_of(with({saver}), machine).peak();
    if (less <= usable) remedies.push_back({{saver}, less});
    if (less < peak) savers.push_back(saver);
  }
  if (!remedies.empty() || savers.empty()) return remedies;

  if (const Bytes least = plan_of(with(savers), machine).peak(); least <= usable)
    return {{savers, least}};
  if (auto remedy = accumulated(with(savers), savers, machine)) return {*remedy};
  return {};
}

std::string text_of(const MemoryFit::Remedy& remedy) {
  return fmt::format("{} ({})", as_flags(remedy.settings), to_text(remedy.peak));
}

std::string what_fits(const MemoryFit& fit) {
  if (fit.of_model > fit.usable) {
    return fmt::format(
        "No batch fits: the weights, gradients and optimizer state alone take {}, which is {:.0f} "
        "such GPUs if they are sharded. \"stepcast plan\" finds the layouts that fit.",
        to_text(fit.of_model), std::ceil(fit.of_model / fit.usable));
  }
  std::string text = fit.largest_batch > 0 ? fmt::format("It does not fit; a batch of {} does.",
                                                         grouped(fit.largest_batch))
                                           : "It does not fit. Nor does a batch of 1.";
  if (!fit.remedies.empty()) {
    text += fmt::format(" The same step fits with {}.",
                        fmt::join(mapped(fit.remedies, text_of), ", or with "));
  } else if (fit.largest_batch == 0) {
    text += " It needs shorter samples, a smaller model or a larger GPU.";
  }
  return text;
}

}  // namespace

Bytes needed_memory(const Forecast& forecast) {
  return forecast.allocator ? forecast.allocator->reserved : forecast.prediction.peak_memory;
}

bool fits(const Forecast& forecast) {
  return needed_memory(forecast) <= usable_memory(forecast.machine.gpu);
}

Bytes usable_memory(const Gpu& gpu) {
  constexpr Bytes for_context = mebibytes(1024);
  return gpu.memory - std::min(for_context, gpu.memory / 16);
}

MemoryFit fit_in_memory(const Workload& workload, const Machine& machine) {
  using enum MemoryPart;
  const MemoryPlan plan = plan_of(workload, machine);
  MemoryFit fit{
      .peak = plan.peak(),
      .usable = usable_memory(machine.gpu),
      .of_model = plan.parts[weights] + plan.parts[gradients] + plan.parts[optimizer_state]};
  if (fit.of_model > fit.usable) return fit;
  fit.largest_batch = largest_batch(workload, machine);
  if (!fit.fits()) fit.remedies = remedies_for(workload, fit.peak, machine);
  return fit;
}

std::string describe(const MemoryFit& fit) {
  if (fit.fits()) return fmt::format("It fits, up to a batch of {}.", grouped(fit.largest_batch));
  return fmt::format("{} CUDA leaves {} of this GPU, so the forecast is for one with more.",
                     what_fits(fit), to_text(fit.usable));
}

std::string describe(const AllocatorPeaks& peaks, const Gpu& gpu) {
  const Bytes usable = usable_memory(gpu);
  const std::string text = fmt::format("Its tensors take up to {}, and PyTorch reserves {}.",
                                       to_text(peaks.allocated), to_text(peaks.reserved));
  if (peaks.reserved <= usable)
    return fmt::format("{} That fits in the {} that CUDA leaves.", text, to_text(usable));
  return fmt::format(
      "{} That is {} more than the {} that CUDA leaves of this GPU, so it would run out of memory, "
      "and the forecast is for a GPU with more.",
      text, to_text(peaks.reserved - usable), to_text(usable));
}

std::string describe(const TracedMemory& memory, const Gpu& gpu) {
  constexpr double beyond_use = 1000;
  std::string text = describe(AllocatorPeaks{memory.peak(), memory.reserved}, gpu);
  const double batch = std::floor(memory.largest_batch * 100) / 100;
  if (batch > 0 && batch < beyond_use)
    text += fmt::format(" The largest batch that fits is {:g} times this one.",
                        batch < 10 ? batch : std::floor(batch));
  return text +
         std::string(word_for(
             memory.basis, {"", " What the change does to memory is an estimate.",
                            " This is an estimate from shapes; profile_memory=True records it."}));
}

}  // namespace stepcast
