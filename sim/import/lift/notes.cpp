#include "sim/import/lift/notes.hpp"

#include <fmt/format.h>

#include "model/text/counted.hpp"
#include "model/text/quantity_text.hpp"
#include "sim/import/names.hpp"

namespace stepcast {
namespace {

// No launch takes this long once libraries are loaded, kernels chosen and memory allocated.
constexpr Nanoseconds longest_dispatch{50'000'000};
constexpr Nanoseconds longest_warm_call{5'000'000};

Nanoseconds time_starting_up(const Job& job) {
  Nanoseconds total;
  for (const Command& command : flattened(job.program.cycle)) {
    if (command.dispatch > longest_dispatch) total += command.dispatch;
    if (is_launch(command) && command.observed && command.observed->call > longest_warm_call)
      total += command.observed->call;
  }
  return total;
}

}  // namespace

std::vector<std::string> warnings_on(const Trace& trace, const StepSample& sample,
                                     const Extent& extent, const Job& job) {
  std::vector<std::string> notes;
  const TracedStep& step = sample.steps.front();
  if (step.lost_launches * 20 > step.operations && !trace.is_cut_short) {
    notes.push_back(fmt::format(
        "Do not rely on this forecast: the kernels of {} in its step were not recorded. Record "
        "fewer steps, so that the profiler's buffers hold them.",
        counted(step.lost_launches, "launch")));
  }
  if (trace.is_cut_short) {
    notes.emplace_back(
        "Do not rely on this forecast: the trace is cut short, so even its fullest step may lack "
        "kernels and calls.");
  }
  const Nanoseconds start_up = sum_of(extent.start_up, &Interval::length);
  if (start_up.count > 0) {
    notes.push_back(fmt::format(
        "The only step is one in which the job starts up. Left out {} of compiling, loading and "
        "allocating; the rest may be slower than later too, so record after it has warmed up.",
        to_text(start_up)));
  } else if (const Nanoseconds time = time_starting_up(job);
             sample.steps.size() == 1 && time > step.length() * 0.1) {
    notes.push_back(
        fmt::format("Do not rely on this forecast: {} goes on a few very long waits in PyTorch, as "
                    "in a job's first steps. Record after it has warmed up.",
                    to_text(time)));
  }
  return notes;
}

std::vector<std::string> notes_on_step(const Trace& trace, const TracedSteps& steps,
                                       const StepSample& sample, const Extent& extent,
                                       const Job& job) {
  std::vector<std::string> notes = warnings_on(trace, sample, extent, job);
  for (const Repair& repair : trace.repairs) notes.push_back(repair.what);
  append(notes, steps.notes);
  append(notes, sample.notes);
  if (!job.program.streams_on_other_gpus.empty()) {
    notes.push_back(fmt::format(
        "The process splits its step over several GPUs. All are simulated, and the results are "
        "for GPU {}.",
        steps.device));
  }
  if (extent.syncs_left_out > 0) {
    notes.push_back(
        fmt::format("Left out {} on threads that launch nothing. If the job waits for those "
                    "threads, that counts as CPU time.",
                    counted(extent.syncs_left_out, "sync")));
  }
  if (job.unexplained > extent.window.length() * 0.02) {
    notes.push_back(
        fmt::format("GPU work waits {} a step, summed over its streams, for something that the "
                    "trace does not show. That time is kept as it is.",
                    to_text(job.unexplained * (1 / real(sample.steps.size())))));
  }
  return notes;
}

std::string profiler_note(const TracedSteps& steps, std::optional<Seconds> measured_step) {
  const StepTime spread = spread_of(steps);
  std::string note =
      fmt::format("Under the profiler, the CPU took {} a step", to_text(spread.median));
  if (steps.steps.size() > 1)
    note += fmt::format(" ({} to {})", to_text(spread.low), to_text(spread.high));
  if (!measured_step)
    return note + ". Its overhead is estimated, and taken out; --measured-step pins it down.";
  return fmt::format("{}. Its overhead is taken out, going by the measured step of {}.", note,
                     to_text(*measured_step));
}

std::vector<std::string> notes_on_dry_run(const Trace& trace) {
  const RecorderFacts facts = trace.recorder.value_or(RecorderFacts{});
  std::vector<std::string> notes{
      "It was recorded with no GPU, so its times are the model's, but for the script's own work, "
      "such as "
      "loading data. PyTorch's time on the CPU is for the host above; --host chooses another."};
  if (facts.unknown_kernels.value >= 0.005) {
    notes.push_back(fmt::format(
        "{} of the kernel time is of kernels that the model does not know, and costs by their "
        "operands' bytes.",
        to_text(facts.unknown_kernels)));
  }
  for (const GuessedValue& guess : facts.guesses) {
    notes.push_back(fmt::format(
        "Guessed {} for a value from the GPU, which is read at {} ({}).", guess.value,
        guess.source.empty() ? "a line of PyTorch" : guess.source, counted(guess.reads, "time")));
  }
  const auto has_name = [&](const auto& is_it) {
    return contains(trace.timeline.names.each(is_it), true);
  };
  if (has_name(
          [](const std::string& name) { return mentions(name, {"_MultiProcessingDataLoader"}); }))
    notes.emplace_back("The DataLoader's workers are taken to keep up.");
  return notes;
}

}  // namespace stepcast
