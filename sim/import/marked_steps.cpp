#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "sim/import/json_scanner.hpp"
#include "sim/import/names.hpp"
#include "sim/import/step_finders.hpp"

namespace stepcast {
namespace {

constexpr std::string_view digits = "0123456789";

// The ranges of one thread whose names differ only in their numbers.
using Series = std::vector<const Scope*>;

std::string stem_of(std::string_view name) {
  std::string stem;
  for (const unsigned char c : name) {
    if (std::isdigit(c) == 0) stem += static_cast<char>(std::tolower(c));
  }
  return stem;
}

std::vector<Series> series_of(const Trace& trace, std::int64_t process, Scope::Kind kind) {
  std::map<std::pair<LaneId, std::string>, Series> by_stem;
  for (const Scope& scope : trace.scopes) {
    if (scope.kind != kind || trace.places[scope.lane].process != process) continue;
    Series& series = by_stem[{scope.lane, stem_of(trace.timeline.names[scope.name])}];
    if (series.empty() || series.back()->end <= scope.start) series.push_back(&scope);
  }
  return values_of(std::move(by_stem));
}

double count_in(const StepSurvey& survey, const Series& series) {
  return real(sum_of(series, [&](const Scope* range) { return survey.work_in(*range).size(); }));
}

bool is_outermost(const Trace& trace, const Scope* range) {
  ScopeId outer = range->parent;
  while (outer != no_id && trace.scopes[outer].kind == Scope::Kind::python)
    outer = trace.scopes[outer].parent;
  return outer == no_id;
}

// A range such as "Optimizer.step" or "forward" comes once a step too, but holds only part of it.
const Series* own_steps(const StepSurvey& survey, const std::vector<Series>& annotations) {
  const Trace& trace = survey.trace();
  const double all = real(survey.work().size());
  const Series* best = nullptr;
  std::pair<bool, double> best_merit;
  for (const Series& series : annotations) {
    if (series.size() < 2) continue;
    const double held = count_in(survey, series);
    const double spanned = real(survey.work_in({series.front()->start, series.back()->end}).size());
    const bool named =
        mentions(stem_of(trace.timeline.names[series.front()->name]), {"step", "iter", "batch"});
    const bool holds_steps = named ? held >= 0.9 * spanned && held >= 0.5 * all
                                   : held >= 0.99 * all && is_outermost(trace, series.front());
    if (const std::pair merit(named, held); holds_steps && (!best || merit > best_merit)) {
      best = &series;
      best_merit = merit;
    }
  }
  return best;
}

// The last one in the name.
int number_in(std::string_view name) {
  name = name.substr(0, name.find_last_of(digits) + 1);
  const auto number = to_integer(name.substr(name.find_last_not_of(digits) + 1));
  return number && *number < INT32_MAX ? static_cast<int>(*number) : no_id;
}

std::vector<TracedStep> steps_of(const StepSurvey& survey, const Series& series) {
  const Trace& trace = survey.trace();
  std::vector<TracedStep> steps;
  bool numbered = true;
  for (const Scope* range : series) {
    const int number = number_in(trace.timeline.names[range->name]);
    numbered &= number > (steps.empty() ? no_id : steps.back().number);
    steps.push_back({*range, number});
  }
  for (int index = 0; index < std::ssize(steps); ++index) {
    if (!numbered) steps[index].number = index;
    // A step lasts until the next begins, unless the profiler paused between them.
    if (index > 0 && steps[index].number == steps[index - 1].number + 1)
      steps[index - 1].end = steps[index].start;
  }
  for (TracedStep& step : steps) step = survey.step_at(step, step.number);
  return steps;
}

}  // namespace

std::optional<TracedSteps> find_marked_steps(const StepSurvey& survey) {
  const auto found = [&](const Series& series, std::string note) {
    return TracedSteps{.source = TracedSteps::Source::marks,
                       .steps = steps_of(survey, series),
                       .notes = {std::move(note)}};
  };
  const auto held = [&](const Series& series) { return count_in(survey, series); };

  const Trace& trace = survey.trace();
  const std::vector<Series> marks = series_of(trace, survey.process(), Scope::Kind::step);
  if (const auto best = std::ranges::max_element(marks, {}, held);
      best != marks.end() && held(*best) > 0) {
    return found(*best, trace.recorder
                            ? "A step ends where the script's optimizer updates its weights."
                            : "The steps are the profiler's ProfilerStep marks.");
  }
  const std::vector<Series> annotations =
      series_of(trace, survey.process(), Scope::Kind::annotation);
  const Series* own = own_steps(survey, annotations);
  if (own == nullptr) return std::nullopt;
  return found(*own,
               fmt::format("The steps are the ranges named like {:?}; --steps N overrides them.",
                           trace.timeline.names[own->front()->name]));
}

}  // namespace stepcast
