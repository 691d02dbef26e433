#include "report/wording.hpp"

#include <fmt/format.h>

#include "model/text/counted.hpp"
#include "model/workload/experiment_file.hpp"

namespace stepcast {
namespace {

std::string batch_text(const Workload& workload) {
  return fmt::format(
      "{}batch {}{}", workload.accumulate > 1 ? fmt::format("{} × ", workload.accumulate) : "",
      workload.batch, workload.sequence > 1 ? fmt::format(" × {} tokens", workload.sequence) : "");
}

}  // namespace

std::string verdict(const Breakdown& breakdown) {
  if (breakdown.gpu_busy().value == 0) return "The CPU does all the work.";
  const double computing = breakdown.parts[Part::kernels] / breakdown.step;
  if (computing >= 0.9 && breakdown.bound <= Bound::cpu) {
    return fmt::format("{}: kernels run for {} of the step.",
                       breakdown.bound == Bound::gpu ? "GPU-bound" : "CPU-bound, though only just",
                       percent(computing));
  }

  const std::string_view bound =
      word_for(breakdown.bound, {"GPU-bound, but", "CPU-bound:", "Communication-bound:",
                                 "Bound by copies:", "Bound by another GPU:"});
  constexpr auto reasons =
      names("", "communicates", "waits for copies", "waits for the next batch",
            "waits for launches", "waits for the queue to refill after a sync",
            "waits for copies to start", "passes from one short kernel to the next",
            "waits for other CPU work", "waits for another GPU",
            "waits for the pipeline's other stages", "waits for something that was not recorded");
  // Copies may be the largest single part, and yet do not say why the CPU is the bound.
  const auto ranked = breakdown.parts.ranked();
  const Part largest = *std::ranges::find_if(ranked, [&](Part part) {
    return part != Part::kernels && (part != Part::copies || breakdown.bound != Bound::cpu);
  });
  const bool waits_for_cpus = largest == Part::communication && breakdown.bound == Bound::cpu;
  return fmt::format("{} for {} of the step the GPU {}.", bound,
                     percent(breakdown.parts[largest] / breakdown.step),
                     waits_for_cpus ? "waits in collectives" : word_for(largest, reasons));
}

std::string input_text(const Report& report) {
  if (!report.workload) return report.input;
  const Workload& workload = *report.workload;
  const double kernels = report.breakdown.value_or(Breakdown{}).kernels;
  const std::string work =
      workload.experiment
          ? "experiment " + write_experiment(*workload.experiment)
          : fmt::format("{}, {} parameters", batch_text(workload), in_words(report.parameters));
  return fmt::format("{}, {}, {} a step", work, enum_name(workload.gemm_dtype()),
                     counted(std::llround(kernels), "kernel"));
}

std::string memory_text(const MemoryUse& memory, const Gpu& gpu) {
  std::string sizes = fmt::format("{} of {}", to_text(memory.peak), to_text(gpu.memory));
  if (memory.fits) return sizes;
  return sizes + (memory.peak > gpu.memory ? ": it does not fit"
                                           : ": it does not fit beside the CUDA context");
}

std::string improvement_text(const Improvement& improvement) {
  const auto& [before, saving] = improvement;
  if (to_nanoseconds(saving.time).count == 0)
    return fmt::format("The step stays at {}.", to_text(before.step));

  const bool is_gain = saving.time.value > 0;
  const double sign = is_gain ? 1 : -1;
  const auto [low, high] = std::minmax({saving.low * sign, saving.high * sign});
  return fmt::format("The step goes from {} to {}: {} {} ({} {}), or {}.", to_text(before.step),
                     to_text(before.step - saving.time), to_text(saving.time * sign),
                     is_gain ? "less" : "more", saving.waits_for_other_ranks ? "from" : "likely",
                     range_text(low, high), to_text(Share{saving.time * sign / before.step}));
}

std::vector<std::string> caveats_of(const SweepRow& row) {
  std::vector<std::string> notes = row.notes;
  for (const Effect& effect : row.effects) {
    if (!effect.applies()) {
      notes.push_back(
          fmt::format("{} does not apply. {}", enum_name(effect.change), evidence_text(effect)));
    } else if (effect.change == Change::batch && row.is_of_trace) {
      notes.emplace_back("A trace does not show whether another batch fits in memory.");
    }
  }
  if (row.waits_for_other_ranks)
    notes.emplace_back(
        "A collective is on the critical path, so another rank may be the bottleneck.");
  return notes;
}

std::vector<std::string> notes_of(const SweepRow& row) {
  std::vector<std::string> notes = caveats_of(row);
  if (row.needed_memory && !row.fits) {
    notes.push_back(fmt::format("It needs {}, and CUDA leaves {} of this GPU, so it does not fit.",
                                to_text(*row.needed_memory),
                                to_text(usable_memory(row.machine.gpu))));
  }
  return notes;
}

std::string range_text(Seconds low, Seconds high) {
  return fmt::format("{} to {}", to_text(low), to_text(high));
}

std::string likely_step(const StepTime& step) {
  return fmt::format("{} (likely {})", to_text(step.median), range_text(step.low, step.high));
}

std::string percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

std::string signed_percent(Share share) { return fmt::format("{:+.1f}%", 100 * share.value); }

std::string signed_time(Seconds time) {
  if (to_nanoseconds(time).count == 0) return "0";
  return (time.value > 0 ? "+" : "") + to_text(time);
}

std::string time_or_dash(std::optional<Seconds> time) { return time ? to_text(*time) : "-"; }

std::string count_text(double count) {
  const double rounded = std::round(count * 100) / 100;
  return rounded == std::round(count) ? grouped(std::llround(count)) : fmt::to_string(rounded);
}

std::string shortened(std::string name, std::size_t longest) {
  if (name.size() <= longest) return name;
  std::size_t end = longest - 3;
  while ((name[end] & 0xC0) == 0x80) --end;  // not within a character
  return name.substr(0, end) + "...";
}

}  // namespace stepcast
