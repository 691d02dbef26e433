#include "gui/state/source.hpp"

#include "model/ranges.hpp"
#include "model/text/read_file.hpp"
#include "model/workload/model_config.hpp"
#include "sim/session/ranks_job.hpp"
#include "sim/session/scenario_file.hpp"
#include "sim/session/workload_job.hpp"

namespace stepcast {

namespace {

void add_steps(const Trace& trace, const TracedJob& job, Source& source) {
  TraceChoice of_all = source.options.choice;
  of_all.step.reset();
  const TracedSteps all = of_all.step == source.options.choice.step
                              ? job.steps()
                              : find_steps(trace, of_all, source.path);
  source.steps = all.steps;
  append(source.steps, all.left_out);
  std::ranges::sort(source.steps, {}, &TracedStep::start);
  source.forecast_steps = mapped(job.sample().steps, &TracedStep::number);
  source.devices = trace.devices;
  source.device = all.device;
}

std::vector<Setting> config_keys_of(const Node& document) {
  if (!is_model_config(document)) return {};
  const Node config = language_part_of(document);
  std::set<std::string> read;
  try {
    read = read_pytorch_config(config, FrameworkName::transformers).keys;
  } catch (const InputError&) {
    return {};  // a setting may yet mend it, and else its forecast says what is wrong
  }
  std::vector<Setting> keys;
  for (const Node& node : config.children) {
    if (node.kind == Node::Kind::scalar && read.contains(node.key))
      keys.push_back({node.key, node.text});
  }
  return keys;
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
  source.config_keys = config_keys_of(yaml_in(file.path()));
  source.subject = std::make_shared<WorkloadJob>(std::move(file));
  return source;
}

}  // namespace stepcast
