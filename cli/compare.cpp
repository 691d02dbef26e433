#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "cli/progress_bar.hpp"
#include "model/text/counted.hpp"
#include "report/json.hpp"
#include "report/page/charts.hpp"
#include "report/table.hpp"
#include "report/terminal/sections.hpp"
#include "report/terminal/text.hpp"
#include "sim/io/paths.hpp"
#include "sim/session/workload_job.hpp"

namespace stepcast {
namespace {

constexpr std::string_view other_settings =
    "The forecast is for other settings than those that were measured.";

Table part_differences(const Breakdown& predicted, const Breakdown& measured) {
  const auto difference = [&](Part part) { return predicted.parts[part] - measured.parts[part]; };
  EnumMap<Part, Seconds> sizes;
  for (const Part part : enum_values<Part>()) sizes[part] = abs(difference(part));

  Table table("lrrr");
  table.add({"Parts, worst first", "predicted", "measured", "difference"});
  for (const Part part : sizes.ranked()) {
    if (predicted.parts[part].value == 0 && measured.parts[part].value == 0) continue;
    table.add({fmt::format("  {}", label_of(part)), to_text(predicted.parts[part]),
               to_text(measured.parts[part]), signed_time(difference(part))});
  }
  return table;
}

Table pairs_table(const char* title, const std::vector<Pair>& pairs, std::size_t rows) {
  Pair kernels{.name = "all kernels", .predicted = Seconds{}, .measured = Seconds{}};
  for (const Pair& pair : pairs) {
    if (!pair.is_kernel) continue;
    kernels.predicted = kernels.predicted.value_or(Seconds{}) + pair.predicted.value_or(Seconds{});
    kernels.measured = kernels.measured.value_or(Seconds{}) + pair.measured.value_or(Seconds{});
  }

  Table table("lrrrr");
  const auto add = [&](const Pair& pair) {
    const Seconds measured = pair.measured.value_or(Seconds{});
    table.add({"  " + pair.name, time_or_dash(pair.predicted), time_or_dash(pair.measured),
               signed_time(pair.difference()),
               pair.predicted && measured.value > 0 ? signed_percent({pair.difference() / measured})
                                                    : "unpaired"});
  };
  table.add({});
  table.add({title, "predicted", "measured", "difference", "error"});
  add(kernels);
  std::ranges::for_each(std::span(pairs).first(std::min(rows, pairs.size())), add);
  return table;
}

std::string kernel_finding(const std::vector<Pair>& pairs) {
  return fmt::format("The kernels are off by {}, weighted by time.", to_text(kernel_error(pairs)));
}

void print_pairs(const char* title, const Comparison& comparison, bool all) {
  const std::vector<Pair>& pairs = comparison.pairs;
  pairs_table(title, pairs, shown_of(pairs.size(), all)).print();
  print_rest(pairs.size(), all);
  print_paragraph(kernel_finding(pairs));
}

Page comparison_page(const Comparison& comparison, bool matches, const Arguments& arguments) {
  constexpr std::size_t rows = 50;
  const auto& [forecast, measured, pairs] = comparison;
  std::vector findings{fmt::format("The forecast is off by {}: {}, against {}.",
                                   signed_percent(comparison.error()),
                                   to_text(forecast.step.median), to_text(measured.step.median))};
  if (!pairs.empty()) findings.push_back(kernel_finding(pairs));
  if (!matches) findings.emplace_back(other_settings);
  Page page(file_name_of(arguments.inputs.front()), findings, heading_of(forecast));
  page.begin_section("What if");
  page.add_text(mapped(forecast.effects, evidence_text));
  page.begin_section("Timeline");
  page.add_chart(timeline_chart({&forecast, &measured}));
  page.add_text({measured.note});
  if (forecast.breakdown && measured.breakdown)
    page.add_table(part_differences(*forecast.breakdown, *measured.breakdown));
  page.begin_section("Kernels");
  if (!pairs.empty()) page.add_table(pairs_table("Worst first", pairs, rows));
  page.begin_section("Notes");
  page.add_text(forecast.notes);
  return page;
}

void print_capture_heading(const Comparison& comparison, const Measurement& measurement) {
  const auto& [forecast, measured, pairs] = comparison;
  Table table = heading_of(forecast);
  table.add({"Software", measurement.software});
  if (const auto& [compiled, cached, time] = measurement.compilation; compiled + cached > 0) {
    const std::string cost =
        compiled > 0 ? fmt::format(" in {}, which no step includes", to_text(time)) : "";
    table.add({"Generated", fmt::format("{} kernels from the cache, and {} compiled{}", cached,
                                        compiled, cost)});
  }
  if (const std::optional<int> steps = measurement.steps_after_nan)
    table.add(
        {"NaN check", fmt::format("stopped {} after an injected NaN", counted(*steps, "step"))});
  if (measured.workload && !measured.workload->experiment)
    table.add({"Loss", fmt::format("{:.4g} to {:.4g} over {} steps", measurement.first_loss,
                                   measurement.last_loss, measurement.steps_trained)});
  table.add({});
  table.add({"Predicted", likely_step(forecast.step)});
  table.add({"Measured", fmt::format("{} (median with no profiler; 80% of {} samples from {})",
                                     to_text(measured.step.median), measurement.step_times.size(),
                                     range_text(measured.step.low, measured.step.high))});
  table.add({"Error", signed_percent(comparison.error())});
  if (measured.throughput) table.add({"Measured rate", describe(*measured.throughput)});
  if (const std::optional<Bytes> held = measurement.device_memory;
      held && held->value > 0 && forecast.memory) {
    table.add(
        {"Measured memory", fmt::format("{}; the forecast is off by {}", to_text(*held),
                                        signed_percent({forecast.memory->peak / *held - 1}))});
  }
  table.print();
}

void print_against_capture(const Comparison& comparison, const Measurement& measurement,
                           bool matches, bool all) {
  const auto& [forecast, measured, pairs] = comparison;
  print_capture_heading(comparison, measurement);
  if (!matches) fmt::print("\n{}\n", other_settings);
  fmt::print("\n");
  print_pass_notes(forecast, all);
  fmt::print("{}\n", measured.note);
  print_effects(forecast.effects, "\nWhat if\n");
  if (!measured.blocks.empty())
    print_blocks(forecast.blocks, measured.blocks, forecast.machine.gpu.sms);
  if (!forecast.breakdown || !measured.breakdown) return;

  fmt::print("\n");
  print_timelines({{.title = "predicted ", .timeline = forecast.timeline.get()},
                   {.title = "measured  ", .timeline = measured.timeline.get()}});
  fmt::print("\n");
  part_differences(*forecast.breakdown, *measured.breakdown).print();
  if (!pairs.empty()) print_pairs("Kernels and copies, worst first", comparison, all);
}

Json json_against_capture(const Comparison& comparison, const Measurement& measurement,
                          bool matches) {
  const auto& [forecast, measured, pairs] = comparison;
  Json ran = json_of(measured.step);
  ran.update({{"first_loss", measurement.first_loss},
              {"last_loss", measurement.last_loss},
              {"steps_trained", measurement.steps_trained},
              {"compile_us", measurement.compilation.time}});
  if (measurement.steps_after_nan) ran["steps_after_nan"] = *measurement.steps_after_nan;
  if (measurement.device_memory) ran["peak_bytes"] = *measurement.device_memory;
  if (!measured.blocks.empty()) ran["blocks"] = write_blocks(measured.blocks);

  Json json = json_of(forecast.machine);
  json.update({{"matches_capture", matches},
               {"error", comparison.error()},
               {"predicted", json_summary(forecast)},
               {"measured", std::move(ran)},
               {"notes", forecast.pass_notes}});
  if (!forecast.effects.empty()) json["what_ifs"] = forecast.effects;
  if (measured.breakdown)
    json.update({{"traced", json_of(*measured.breakdown)},
                 {"kernel_error", kernel_error(pairs)},
                 {"pairs", pairs}});
  return json;
}

const char* basis_of(const Report& changed) {
  const bool is_estimate = changed.recorded_steps && !changed.recorded_steps->measured;
  return is_estimate ? "its trace, less the profiler's estimated overhead"
                     : "measured with no profiler";
}

void print_against_changed_job(const Comparison& comparison, const Arguments& arguments) {
  const auto& [forecast, changed, pairs] = comparison;
  Table table =
      heading_of(forecast.improvement ? "Before" : "Input", forecast.input, forecast.machine);
  table.add({});
  if (forecast.improvement) table.add({"Unchanged", to_text(forecast.improvement->before.step)});
  table.add({"Forecast", likely_step(forecast.step)});
  table.add({forecast.improvement ? "Changed job" : "Recorded",
             fmt::format("{} ({})", to_text(changed.step.median), basis_of(changed))});
  table.add({"Error", signed_percent(comparison.error())});
  table.print();

  if (changed.machine.gpu.name != forecast.machine.gpu.name)
    print_paragraph(
        fmt::format("The changed job ran on another GPU: {}. Add --gpu to forecast for that one.",
                    changed.machine.gpu.name));
  for (const std::string& note : forecast.notes)
    print_paragraph(arguments.inputs.front() + ": " + note);
  for (const std::string& note : changed.notes) print_paragraph(arguments.against + ": " + note);
  if (forecast.is_of_trace != changed.is_of_trace)
    print_paragraph(arguments.against +
                    ": Its kernels are not the same program's, so only their totals compare.");
  print_effects(forecast.effects);
  print_pairs("Operators, worst first", comparison, arguments.all);
}

}  // namespace

void print_comparison(const Input& input, const Arguments& arguments) {
  if (!input.capture) {
    throw InputError({arguments.inputs.front()},
                     "it holds no measurement to compare with; make a capture with \"stepcast "
                     "measure WORKLOAD -o FILE\"");
  }
  const Comparison comparison(report_of(forecast_of(input.scenario, arguments.choices.changes)),
                              report_of(*input.capture));
  const bool matches = input.capture->scenario == scenario_of(*comparison.forecast.forecast);
  // The output of `measure` is its capture.
  if (arguments.verb == Verb::compare && !arguments.output.empty())
    save_page(comparison_page(comparison, matches, arguments), arguments);
  if (arguments.json) {
    print_json(json_against_capture(comparison, input.capture->measurement, matches));
  } else {
    print_against_capture(comparison, input.capture->measurement, matches, arguments.all);
  }
}

void run_compare(const Arguments& arguments) {
  const std::string& path = arguments.inputs.front();
  if (is_foreign_trace(path) || is_ranks_folder(path)) {
    throw InputError({path},
                     "a trace is compared with a later one; change the job, record it again, and "
                     "run \"stepcast compare BEFORE --what-if CHANGE --against AFTER\"");
  }
  const Input input = with_progress("Reading the capture",
                                    [&] { return open_input(path, arguments.choices.overrides); });
  refuse_trace_options(arguments.trace, path);
  print_comparison(input, arguments);
}

void run_compare_against(const Arguments& arguments) {
  const auto subject = subject_of(arguments);
  // The forecast is made before the later recording is opened.
  Report forecast =
      with_progress("Forecasting", [&] { return full_report(*subject, arguments.choices); });
  const Comparison comparison(
      std::move(forecast),
      open_recording(arguments.against, arguments.trace.choice, reading_bar(arguments.against)));
  if (!arguments.output.empty())
    save_page(comparison_page(comparison, /*matches=*/true, arguments), arguments);
  if (!arguments.json) {
    print_against_changed_job(comparison, arguments);
    return;
  }
  Json json = json_of(comparison.forecast.machine);
  json.update({{"predicted", json_of(comparison.forecast.step)},
               {"measured", json_of(comparison.measured.step)},
               {"error", comparison.error()},
               {"kernel_error", kernel_error(comparison.pairs)},
               {"pairs", comparison.pairs}});
  json["measured"]["basis"] = basis_of(comparison.measured);
  if (const std::optional<Improvement>& improvement = comparison.forecast.improvement) {
    json["what_ifs"] = comparison.forecast.effects;
    json.update(json_of(*improvement));
  }
  print_json(std::move(json));
}

}  // namespace stepcast
