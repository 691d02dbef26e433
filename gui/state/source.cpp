#include "gui/state/source.hpp"

#include "sim/trace/paths.hpp"
#include "sim/what_if/workload_job.hpp"

namespace stepcast {

std::string Source::name() const { return file_name_of(path); }

std::shared_ptr<const TraceForecast> Source::forecast(const Choices& choices) const {
  if (const auto* job = dynamic_cast<const TracedJob*>(subject.get()))
    return std::make_shared<TraceForecast>(job->study(choices.changes, choices.overrides));
  return std::make_shared<TraceForecast>(
      TraceForecast{subject->forecast(choices.changes, choices.overrides)});
}

Source open_source(const std::string& path, const TraceOptions& options,
                   const ReadProgress& progress) {
  Source source{.path = path, .options = options};
  if (is_foreign_trace(path)) {
    const Trace trace = import_trace(path, progress);
    const auto job = std::make_shared<TracedJob>(trace, options, path);
    source.subject = job;
    source.recording = run_as_recorded(trace, *job);
    source.warnings = job->warnings();
    source.repairs = trace.repairs;
    return source;
  }

  InputFile file(path);
  refuse_trace_options(options, path);
  if (const std::optional<Capture>& capture = file.capture()) source.recording = run_of(*capture);
  source.subject = std::make_shared<WorkloadJob>(std::move(file));
  return source;
}

SharedRun open_recording(const std::string& path, const TraceChoice& choice,
                         const ReadProgress& progress) {
  const std::string name = file_name_of(path);
  if (is_foreign_trace(path)) {
    const TraceOptions options{.choice = {.device = choice.device, .steps = choice.steps}};
    return run_as_later(TracedJob(import_trace(path, progress), options, path), name);
  }
  const InputFile file(path);
  if (const std::optional<Capture>& capture = file.capture()) return run_of(*capture, name);
  throw InputError(
      {path},
      "it holds no measurement; give a profiler's trace, or a capture from \"stepcast measure\"");
}

}  // namespace stepcast
