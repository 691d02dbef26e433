#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "sim/import/json_scanner.hpp"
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
  std::vector<Series> all;
  all.reserve(by_stem.size());
  for (auto& [stem, series] : by_stem) all.push_back(std::move(series));
  return all;
}

// Of the GPU work whose call begins in the interval.
double count_in(const Trace& trace, const std::vector<EventId>& work, Interval interval) {
  const std::vector<Event>& events = trace.timeline.events;
  const auto first_from = [&](Nanoseconds time) {
    return std::ranges::lower_bound(work, time, {},
                                    [&](EventId id) { return events[events[id].call].start; });
  };
  return real(first_from(interval.end) - first_from(interval.start));
}

double count_in(const Trace& trace, const std::vector<EventId>& work, const Series& series) {
  double count = 0;
  for (const Scope* range : series) count += count_in(trace, work, *range);
  return count;
}

bool is_named_as_step(std::string_view name) {
  const std::string stem = stem_of(name);
  return std::ranges::any_of(std::array{"step", "iter", "batch"}, [&](const char* word) {
    return stem.find(word) != std::string::npos;
  });
}

bool is_outermost(const Trace& trace, const Scope* range) {
  ScopeId outer = range->parent;
  while (outer != none && trace.scopes[outer].kind == Scope::Kind::python)
    outer = trace.scopes[outer].parent;
  return outer == none;
}

// A range such as "Optimizer.step" or "forward" comes once a step too, but holds only part of it.
const Series* own_steps(const Trace& trace, const std::vector<EventId>& work,
                        const std::vector<Series>& annotations) {
  const Series* best = nullptr;
  std::pair<bool, double> best_merit;
  for (const Series& series : annotations) {
    if (series.size() < 2) continue;
    const double held = count_in(trace, work, series);
    const double spanned = count_in(trace, work, {series.front()->start, series.back()->end});
    const bool named = is_named_as_step(trace.timeline.names[series.front()->name]);
    const bool holds_steps =
        named ? held >= 0.9 * spanned && held >= 0.5 * real(work.size())
              : held >= 0.99 * real(work.size()) && is_outermost(trace, series.front());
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
  return number && *number < INT32_MAX ? static_cast<int>(*number) : none;
}

std::vector<TracedStep> steps_of(const Trace& trace, const Series& series) {
  std::vector<TracedStep> steps;
  bool numbered = true;
  for (const Scope* range : series) {
    const int number = number_in(trace.timeline.names[range->name]);
    numbered &= number > (steps.empty() ? none : steps.back().number);
    steps.push_back({*range, number});
  }
  for (int index = 0; index < std::ssize(steps); ++index) {
    if (!numbered) steps[index].number = index;
    // A step lasts until the next begins, unless the profiler paused between them.
    if (index > 0 && steps[index].number == steps[index - 1].number + 1)
      steps[index - 1].end = steps[index].start;
  }
  return steps;
}

}  // namespace

bool find_marked_steps(const Trace& trace, const std::vector<EventId>& work, TracedSteps& chosen) {
  const auto use = [&](const Series& series, std::string note) {
    chosen.source = TracedSteps::Source::marks;
    chosen.steps = steps_of(trace, series);
    chosen.notes.push_back(std::move(note));
  };
  const auto held = [&](const Series& series) { return count_in(trace, work, series); };

  const std::vector<Series> marks = series_of(trace, chosen.process, Scope::Kind::step);
  if (const auto best = std::ranges::max_element(marks, {}, held);
      best != marks.end() && held(*best) > 0) {
    use(*best, "The steps are the profiler's ProfilerStep marks.");
    return true;
  }
  const std::vector<Series> annotations = series_of(trace, chosen.process, Scope::Kind::annotation);
  const Series* own = own_steps(trace, work, annotations);
  if (own) {
    use(*own, fmt::format("The steps are the ranges named like {:?}; --steps N overrides them.",
                          trace.timeline.names[own->front()->name]));
  }
  return own != nullptr;
}

}  // namespace stepcast
