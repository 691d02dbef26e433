#include "gui/state/source.hpp"

#include <utility>

#include "model/ranges.hpp"
#include "sim/session/ranks_job.hpp"
#include "sim/session/workload_job.hpp"

namespace stepcast {

namespace {

void add_steps(const Trace& trace, const TracedJob& job, Source& source) {
  TraceChoice of_all = source.options.choice;
  const bool has_one_step = std::exchange(of_all.step, std::nullopt).has_value();
  const TracedSteps all = has_one_step ? find_steps(trace, of_all, source.path) : job.steps();
  source.steps = all.steps;
  append(source.steps, all.left_out);
  std::ranges::sort(source.steps, {}, &TracedStep::start);
  source.forecast_steps = mapped(job.sample().steps, &TracedStep::number);
  source.devices = trace.devices;
  source.device = all.device;
}

}  // namespace

Source open_source(const std::string& path, const TraceOptions& options,
                   const ReadProgress& progress) {
  Source source{.path = path, .options = options};
  if (is_ranks_folder(path)) {
    source.subject = open_subject(path, options, progress);
    source.is_trace = true;
    return source;
  }
  if (is_foreign_trace(path)) {
    const Trace trace = import_trace(path, progress);
    source.subject = job_of(trace, options, path);
    source.is_trace = true;
    const auto* job = dynamic_cast<const TracedJob*>(source.subject.get());
    if (job != nullptr && !job->is_dry()) {
      source.recording = run_of(report_as_recorded(trace, *job));
      add_steps(trace, *job, source);
    }
    source.repairs = trace.repairs;
    return source;
  }

  InputFile file(path);
  refuse_trace_options(options, path);
  if (const std::optional<Capture>& capture = file.capture())
    source.recording = run_of(report_of(*capture));
  source.config_keys = file.config_keys();
  source.subject = std::make_shared<WorkloadJob>(std::move(file));
  return source;
}

}  // namespace stepcast
