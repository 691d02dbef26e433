#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "cli/progress_bar.hpp"
#include "report/json.hpp"
#include "report/page/forecast_page.hpp"
#include "report/table.hpp"
#include "report/terminal/sections.hpp"
#include "report/terminal/text.hpp"
#include "sim/io/capture_file.hpp"
#include "sim/io/files.hpp"
#include "sim/io/paths.hpp"
#include "sim/session/changed_job.hpp"
#include "sim/session/ranks_job.hpp"
#include "sim/session/trace_summary.hpp"
#include "sim/session/traced_job.hpp"
#include "sim/session/workload_job.hpp"

namespace stepcast {
namespace {

void run_replay(const std::string& path, const Arguments& arguments) {
  const TraceChoice& choice = arguments.trace.choice;
  if (choice.device || choice.process || choice.step || choice.steps ||
      arguments.trace.measured_step) {
    throw InputError({"--as-recorded"},
                     "this runs the whole trace with the profiler left in, so it takes no step, "
                     "device, process or measured step");
  }
  if (names_a_page(arguments.output))
    throw InputError({"--as-recorded"}, "a replay has no page; -o FILE.json saves its timeline");
  const bool has_ranks = is_ranks_folder(path);
  std::string format = "ranks' traces";
  RanksReplay replayed;
  if (has_ranks) {
    replayed = replay_ranks(path, arguments.choices, arguments.trace, reading_bar(path));
  } else {
    const Trace trace = read_trace(path);
    format = trace.format;
    replayed = {
        with_progress(
            "Forecasting",
            [&] { return replay(trace, arguments.choices, path, constants_of(arguments.trace)); }),
        gpu_totals(trace.timeline).gpu_span};
  }
  if (!arguments.output.empty()) write_file(arguments.output, write_plain_trace(replayed.timeline));

  const GpuTotals totals = gpu_totals(replayed.timeline);
  const Nanoseconds recorded_span = replayed.recorded_span;
  if (arguments.json) {
    Json json = json_of(replayed.machine);
    json.update({{"gpu_span_us", totals.gpu_span},
                 {"gpu_busy_us", totals.gpu_busy},
                 {"kernel_us", totals.kernel_time},
                 {"launches", totals.kernels},
                 {"recorded_span_us", recorded_span},
                 {"unexplained_us", replayed.unexplained},
                 {"what_ifs", replayed.effects}});
    print_json(std::move(json));
    return;
  }
  Table table =
      heading_of("Trace", format + ", run once with the profiler left in", replayed.machine);
  table.add({});
  table.add({"Simulated",
             fmt::format("{} from the first GPU work to the last", to_text(totals.gpu_span))});
  table.add({"Recorded", to_text(recorded_span)});
  table.add(
      {"GPU busy", fmt::format("{}, with {} kernels", to_text(totals.gpu_busy), totals.kernels)});
  if (replayed.unexplained.count > 0)
    table.add({"Unexplained",
               to_text(replayed.unexplained) + " of waits on all streams, kept as they were"});
  table.print();
  print_effects(replayed.effects);
}

// What a capture measured, or what a profiler recorded.
std::optional<Report> measurement_in(const Subject& subject, const Arguments& arguments) {
  const std::string& path = arguments.inputs.front();
  if (const auto* job = dynamic_cast<const TracedJob*>(&subject)) {
    if (job->is_dry()) return std::nullopt;
    return report_as_recorded(import_trace(path, reading_bar(path)), *job);
  }
  if (is_ranks_folder(path) || is_foreign_trace(path)) return std::nullopt;
  const InputFile file(path);
  if (const std::optional<Capture>& capture = file.capture()) return report_of(*capture);
  return std::nullopt;
}

}  // namespace

Page forecast_page(const Subject& subject, const Report& forecast, const Plan& plan,
                   const Arguments& arguments) {
  const std::optional<Report> measured = measurement_in(subject, arguments);
  return page_of(file_name_of(arguments.inputs.front()), forecast,
                 subject.warnings().empty() ? &plan : nullptr, measured ? &*measured : nullptr);
}

Report predicted_report(const Subject& subject, const Arguments& arguments) {
  Report report =
      with_progress("Forecasting", [&] { return full_report(subject, arguments.choices); });
  if (!arguments.tokens) return report;
  if (!report.throughput)
    throw InputError({"--tokens"},
                     "this input does not say how many tokens a step has; give a config.json");
  report.budget = budget_of(*report.throughput, *arguments.tokens, arguments.price);
  return report;
}

void run_predict(const Arguments& arguments) {
  const std::string& path = arguments.inputs.front();
  const bool is_trace = is_foreign_trace(path) || is_ranks_folder(path);
  if (is_trace && arguments.blocks)
    throw InputError({"--blocks"}, "a trace does not say where blocks ran; give a workload");
  if (is_trace && arguments.as_recorded) {
    run_replay(path, arguments);
    return;
  }
  const auto subject = subject_of(arguments);
  if (arguments.as_recorded) {
    throw InputError({"--as-recorded"},
                     fmt::format("this is for a profiler's trace, and {} is not one; leave it out, "
                                 "or see what a capture recorded with \"stepcast compare\"",
                                 path));
  }

  const Report report = predicted_report(*subject, arguments);
  if (names_a_page(arguments.output)) {
    save_page(forecast_page(*subject, report, advice_for(*subject, arguments), arguments),
              arguments);
  } else if (!arguments.output.empty()) {
    write_file(arguments.output, write_forecast(*report.forecast));
  }

  if (arguments.json) {
    Json json = json_of(report);
    if (arguments.blocks) json["blocks"] = write_blocks(report.blocks);
    print_json(std::move(json));
    return;
  }
  print_forecast(report, arguments.all);
  if (arguments.blocks) print_blocks(report.blocks, {}, report.machine.gpu.sms);
}

}  // namespace stepcast
