#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "cli/progress_bar.hpp"
#include "model/text/words.hpp"
#include "report/advice_text.hpp"
#include "report/terminal/text.hpp"
#include "report/wording.hpp"

namespace stepcast {
namespace {

void print_explanation(const Explanation& explanation) {
  fmt::print("\n{}\n", explanation.title);
  for (const auto& [label, text, is_code] : explanation.paragraphs) {
    if (!is_code) print_labelled(fmt::format("   {:<10}", label), text);
    std::string_view shown = label;
    for (const std::string_view line : lines_of(is_code ? std::string_view(text) : ""))
      fmt::print("   {:<10}{}\n", std::exchange(shown, ""), line);
  }
}

void print_after_gap(const Table& table) {
  if (!table.rows().empty()) fmt::print("\n");
  table.print();
}

void print_others(Worth worth, const Plan& plan, bool all) {
  const std::string line = others_line(worth, plan);
  if (line.empty()) return;
  print_paragraph(all ? title_of(worth) : line);
  for (const Advice& advice : plan.advice) {
    if (all && advice.worth == worth)
      print_labelled(fmt::format("  {:<18}", advice.remedy->word), why_not(advice, plan));
  }
}

void print_ranked(const Plan& plan, bool all) {
  print_after_gap(ranking_table(plan));
  fmt::print("\n");
  // The combination stays on one line, to be copied.
  const std::vector<std::string> findings = best_findings(plan);
  fmt::print("{}\n", findings.front());
  std::ranges::for_each(std::span(findings).subspan(1), print_paragraph);
  print_after_gap(settings_table(plan));

  std::ranges::for_each(explanations_of(plan), print_explanation);
  for (const Advice& advice : plan.advice) {
    if (!all || advice.worth != Worth::buys_nothing) continue;
    Explanation explanation = explanation_of(advice, plan);
    explanation.title += ", which buys nothing";
    print_explanation(explanation);
  }
}

void print_advice(const Subject& subject, const Report& forecast, const Plan& plan, bool all) {
  heading_of("Input", forecast.input, forecast.machine).print();
  fmt::print("\n");
  print_effects(forecast.effects, "Taken as made\n", "\n");
  fmt::print("A step takes {}.\n", likely_step(forecast.step));
  if (forecast.breakdown) print_paragraph(verdict(*forecast.breakdown));
  if (const std::string finding = fit_finding(plan); !finding.empty()) print_paragraph(finding);
  print_after_gap(ways_to_fit_table(plan));

  const bool would_mislead = !subject.warnings().empty();
  const bool is_shown = all || (plan.fits && !would_mislead);
  if (is_shown) print_ranked(plan, all);
  if (!forecast.notes.empty()) fmt::print("\n");
  std::ranges::for_each(forecast.notes, print_paragraph);
  fmt::print("\n");
  if (!is_shown) {
    fmt::print("Advice {}, so there is none. --all gives it anyway.\n",
               would_mislead ? "from this trace would mislead" : "could not be followed");
    return;
  }
  print_others(Worth::buys_nothing, plan, all);
  print_others(Worth::cannot_apply, plan, all);
  if (!all && !std::ranges::all_of(plan.advice, is_worth_making)) fmt::print("--all says why.\n");
}

}  // namespace

Plan advice_for(const Subject& subject, const Arguments& arguments) {
  return with_progress("Forecasting", [&](ProgressBar& bar) {
    // The search does not know how many forecasts it will need, so it counts them.
    return advise(subject, arguments.choices, [&](std::size_t done) {
      bar.show(fmt::format("Trying changes: forecast {}", done + 1));
    });
  });
}

void run_advise(const Arguments& arguments) {
  const auto subject = subject_of(arguments);
  const Plan plan = advice_for(*subject, arguments);
  Report report = report_of(plan.as_given, subject.get());
  if (report.workload) append(report.notes, notes_on(*report.workload));
  if (!arguments.output.empty())
    save_page(forecast_page(*subject, predicted_report(*subject, arguments), plan, arguments),
              arguments);
  if (!arguments.json) {
    print_advice(*subject, report, plan, arguments.all);
    return;
  }
  Json json = json_of(report.machine);
  json.update(json_summary(report));
  json.update({{"what_ifs", report.effects}, {"notes", report.notes}});
  json.update(json_of(plan));
  print_json(std::move(json));
}

}  // namespace stepcast
