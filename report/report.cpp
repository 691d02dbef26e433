#include "report/report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/machine/cluster_file.hpp"
#include "model/text/counted.hpp"
#include "model/text/quantity_text.hpp"
#include "sim/io/paths.hpp"
#include "sim/session/recorded_timeline.hpp"

namespace stepcast {
namespace {

void add_timeline_facts(Report& report) {
  if (report.timeline->steps.empty()) return;
  report.breakdown = break_down(*report.timeline);
  report.kernels = kernels_of(*report.timeline, report.is_of_trace);
}

void add_share_from_shapes(const Extrapolation& changed, Report& report) {
  Seconds known = changed.from_shapes;
  Seconds all = changed.from_shapes + changed.inferred;
  report.has_changed_kernels = all.value > 0;
  for (const KernelFacts& kernel : report.kernels) {
    if (report.has_changed_kernels || !kernel.is_kernel) continue;
    all += kernel.time;
    if (kernel.op) known += kernel.time;
  }
  report.from_shapes = share_of(known, all);
}

// A capture's events come from another pass than its step times.
std::string note_on_traced_pass(const Report& measured) {
  if (!measured.breakdown)
    return "This capture has step times only: the profiler could not attach.";
  const Seconds added = measured.breakdown->step - measured.step.median;
  return fmt::format(
      "Measured events come from a second pass, under the profiler: {} a step, {} {} than without "
      "it.",
      to_text(measured.breakdown->step), to_text(abs(added)), added.value >= 0 ? "more" : "less");
}

// As the GPU saw them. A CPU that runs ahead of it has shorter steps.
StepTime step_time_of(const Timeline& timeline) {
  const auto [shortest, longest] = std::ranges::minmax(timeline.steps, {}, &Step::length);
  const Cycle cycle = typical_cycle(timeline);
  return {cycle.per_step(cycle.length()), to_seconds(shortest.length()),
          to_seconds(longest.length())};
}

std::vector<CommandTime> times_in(const Report& report, bool by_operator) {
  std::vector<CommandTime> times;
  for (const KernelFacts& kernel : report.kernels) {
    if (by_operator && !kernel.is_kernel) continue;
    times.push_back(kernel);
    if (by_operator) times.back().name = kernel.group;
  }
  return times;
}

}  // namespace

Report report_of(Forecast made, const Subject* subject) {
  const auto forecast = std::make_shared<const Forecast>(std::move(made));
  const Prediction& prediction = forecast->prediction;
  Report report{.is_of_trace = !forecast->is_of_own_kernels(),
                .machine = forecast->machine,
                .workload = forecast->workload,
                .step = prediction.step(),
                .breakdown = prediction.breakdown,
                .timeline = {forecast, &prediction.timeline},
                .forecast = forecast,
                .effects = forecast->effects,
                .pass_notes = forecast->program.notes,
                .waits_for_other_ranks = forecast->waits_for_other_ranks};
  if (subject != nullptr) {
    report.input = subject->summary();
    report.notes = subject->notes();
    report.recorded_steps = subject->recorded_steps();
  }
  append(report.notes, forecast->caveats);
  report.kernels = kernels_of(prediction.timeline, report.is_of_trace);
  add_program_facts(forecast->program, prediction.costs, report.machine.gpu, report.kernels);
  report.names_code = std::ranges::any_of(report.kernels, &KernelFacts::has_place_in_code);

  report.collectives =
      collective_groups(forecast->program, prediction.timeline, cluster_of(report.machine));
  if (forecast->pipeline) report.overview = {forecast, &forecast->pipeline->schedule.timeline};
  if (forecast->ranks) report.overview = std::make_shared<Timeline>(by_rank(prediction.timeline));
  report.allocator = forecast->allocator;
  if (!report.workload) {
    add_share_from_shapes(forecast->extrapolation, report);
    return report;
  }
  if (!report.is_of_trace) report.blocks = predict_blocks(forecast->program, report.machine.gpu);
  report.throughput =
      throughput_of(*report.workload, report.step.median, report.machine.gpu, report.machine.gpus);
  report.memory = {prediction.peak_memory, prediction.memory_parts, fits(*forecast)};
  report.parameters = prediction.parameters;
  report.steps_after_nan = prediction.steps_after_nan;
  return report;
}

Report full_report(const Subject& subject, const Choices& choices) {
  Report report = report_of(subject.forecast(choices), &subject);
  report.critical_path = sum_up_critical_path(*report.timeline);
  if (report.workload && !report.workload->experiment)
    report.memory_fit = fit_in_memory(*report.workload, report.machine);
  if (!report.effects.empty()) {
    const StepRange before = range_of(subject.forecast({.overrides = choices.overrides}));
    report.improvement = {before, saving_between(before, range_of(*report.forecast))};
  }
  return report;
}

Report report_of(Capture capture, std::string file) {
  const Scenario& scenario = capture.scenario;
  Measurement& measurement = capture.measurement;
  Report report{.provenance = Provenance::measured,
                .file = std::move(file),
                .machine = scenario.machine,
                .workload = scenario.workload,
                .step = step_time(measurement),
                .timeline = std::make_shared<Timeline>(std::move(measurement.timeline)),
                .blocks = std::move(measurement.blocks)};
  if (measurement.device_memory) report.memory = {.peak = *measurement.device_memory};
  add_timeline_facts(report);
  add_program_facts(scenario.program, {}, scenario.machine.gpu, report.kernels);
  report.throughput = throughput_of(scenario.workload, report.step.median, scenario.machine.gpu);
  report.note = note_on_traced_pass(report);
  return report;
}

Report report_as_recorded(const Trace& trace, const TracedJob& job) {
  Report report{
      .provenance = Provenance::recorded,
      .is_of_trace = true,
      .machine = job.machine(),
      .note = "The recording has the profiler's overhead in it, and the forecast does not.",
      .timeline = std::make_shared<Timeline>(recorded_timeline(trace, job))};
  add_timeline_facts(report);
  report.step = step_time_of(*report.timeline);

  const auto strays = std::ranges::count_if(report.timeline->events, [&](const Event& event) {
    return event.on_gpu() && event.step == no_id &&
           event.end > report.timeline->steps.front().start &&
           event.start < report.timeline->steps.back().end;
  });
  if (strays > 0) {
    report.note +=
        fmt::format(" It also has {} that no step launched.", counted(strays, "GPU operation"));
  }
  return report;
}

Report report_as_later(const TracedJob& job, std::string file) {
  Report report = report_of(job.forecast({}), &job);
  report.provenance = Provenance::later;
  report.file = std::move(file);
  report.step.median = job.measured_step().value_or(report.step.median);
  report.note = fmt::format("The later trace is shown with the profiler taken out, {}.",
                            job.measured_step() ? "by its measured step" : "by an estimate");
  return report;
}

Report open_recording(const std::string& path, const TraceChoice& choice,
                      const ReadProgress& progress) {
  const std::string name = file_name_of(path);
  if (is_foreign_trace(path)) {
    const TraceOptions options{.choice = {.device = choice.device, .steps = choice.steps}};
    const TracedJob job(import_trace(path, progress), options, path);
    if (job.is_dry())
      throw InputError({path}, "a dry recording holds no measurement; give one from a real GPU");
    return report_as_later(job, name);
  }
  const InputFile file(path);
  if (const std::optional<Capture>& capture = file.capture()) return report_of(*capture, name);
  throw InputError(
      {path},
      "it holds no measurement; give a profiler's trace, or a capture from \"stepcast measure\"");
}

bool pairs_by_operator(const Report& reference) {
  return reference.is_of_trace && reference.provenance != Provenance::forecast;
}

std::vector<Pair> pairs_of(const Report& forecast, const Report& reference) {
  if (reference.kernels.empty()) return {};  // the profiler could not attach
  const bool by_operator = pairs_by_operator(reference);
  return pair_by_name(times_in(forecast, by_operator), times_in(reference, by_operator));
}

}  // namespace stepcast
