#include "sim/import/steps.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "model/error.hpp"
#include "model/statistics.hpp"
#include "sim/import/faults.hpp"
#include "sim/import/step_finders.hpp"

namespace stepcast {
namespace {

using ProcessAndDevice = std::pair<std::int64_t, int>;

ProcessAndDevice owner_of(const Trace& trace, const Event& work) {
  return {trace.places[trace.timeline.events[work.call].lane].process,
          trace.places[work.lane].device};
}

// Such as "2, 3, 4", or "2 to 90" for many.
std::string listed(const std::vector<int>& numbers) {
  if (numbers.size() > 8) return fmt::format("{} to {}", numbers.front(), numbers.back());
  return fmt::format("{}", fmt::join(numbers, ", "));
}

TracedSteps choose_owner(const Trace& trace, const TraceChoice& choice, const std::string& file) {
  std::map<ProcessAndDevice, Nanoseconds> times;
  for (const Event& event : trace.timeline.events) {
    if (event.call != none) times[owner_of(trace, event)] += event.length();
  }
  if (times.empty() && trace.is_cut_short) {
    throw InputError({file},
                     "it is cut short before any GPU work with its launch call; copy it again, or "
                     "let the profiler finish writing");
  }
  if (times.empty()) {
    throw InputError({file},
                     fmt::format("it has no GPU work{}, so it has no steps; record with "
                                 "activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA]",
                                 trace.devices.empty() ? "" : " whose launch call was recorded"));
  }

  std::vector<std::string> options;
  options.reserve(times.size());
  for (const auto& [owner, time] : times)
    options.push_back(fmt::format("--process {} --device {}", owner.first, owner.second));
  std::erase_if(times, [&](const auto& entry) {
    const auto [process, device] = entry.first;
    return choice.process.value_or(process) != process || choice.device.value_or(device) != device;
  });
  if (times.empty()) {
    throw InputError({file}, fmt::format("it has no GPU work for that process or device; it has {}",
                                         fmt::join(options, ", and ")));
  }

  const auto busiest =
      std::ranges::max_element(times, {}, [](const auto& entry) { return entry.second; });
  TracedSteps chosen{.process = busiest->first.first, .device = busiest->first.second};
  if (times.size() > 1) {
    chosen.notes.push_back(fmt::format(
        "Process {} on GPU {} has the most GPU time of {}; --process and --device choose another.",
        chosen.process, chosen.device, times.size()));
  }
  return chosen;
}

std::vector<EventId> work_of(const Trace& trace, const TracedSteps& chosen) {
  const std::vector<Event>& events = trace.timeline.events;
  std::vector<EventId> work;
  for (EventId id = 0; id < std::ssize(events); ++id) {
    if (events[id].call != none &&
        owner_of(trace, events[id]) == ProcessAndDevice(chosen.process, chosen.device)) {
      work.push_back(id);
    }
  }
  std::ranges::stable_sort(work, {}, [&](EventId id) { return events[id].call; });
  return work;
}

// Fills in each step's kernels, and returns how many GPU operations of any kind each has.
std::vector<int> count_work(const Trace& trace, const std::vector<EventId>& work,
                            std::vector<TracedStep>& steps) {
  const std::vector<Event>& events = trace.timeline.events;
  std::vector<int> counts(steps.size());
  std::size_t index = 0;
  for (const EventId id : work) {
    const Nanoseconds called = events[events[id].call].start;
    while (index < steps.size() && steps[index].end <= called) ++index;
    if (index == steps.size() || called < steps[index].start) continue;
    ++counts[index];
    if (events[id].kind != EventKind::kernel) continue;
    ++steps[index].kernels;
    steps[index].kernel_time += events[id].length();
  }
  return counts;
}

// Drops the steps with no work, and a last one that the recording cut short. Returns the work kept.
int drop_stubs(TracedSteps& chosen, const std::vector<int>& counts) {
  std::vector<TracedStep> steps;
  std::vector<int> kept;
  std::vector<int> idle;
  for (std::size_t index = 0; index < counts.size(); ++index) {
    if (counts[index] == 0) {
      idle.push_back(chosen.steps[index].number);
    } else {
      steps.push_back(chosen.steps[index]);
      kept.push_back(counts[index]);
    }
  }
  if (!idle.empty()) {
    chosen.notes.push_back(fmt::format("Left out {} with no GPU work: {}.",
                                       counted(std::ssize(idle), "step"), listed(idle)));
  }
  if (chosen.source == TracedSteps::Source::marks && kept.size() > 1) {
    const int usual = median(std::vector(kept.begin(), kept.end() - 1));
    if (2 * kept.back() < usual) {
      chosen.notes.push_back(fmt::format("Left out step {}, which has {} where the others have {}.",
                                         steps.back().number, counted(kept.back(), "GPU operation"),
                                         usual));
      steps.pop_back();
      kept.pop_back();
    }
  }
  chosen.steps = std::move(steps);
  return std::accumulate(kept.begin(), kept.end(), 0);
}

void note_work_left_out(const Trace& trace, std::int64_t outside_steps, TracedSteps& chosen) {
  const auto without_call = std::ranges::count_if(trace.timeline.events, [&](const Event& event) {
    const Place& place = trace.places[event.lane];
    return event.call == none && place.device == chosen.device && place.process == chosen.process;
  });
  if (without_call > 0) {
    chosen.notes.push_back(
        fmt::format("Left out {} with no call, such as work queued before recording began.",
                    counted(without_call, "GPU operation")));
  }
  if (outside_steps > 0) {
    chosen.notes.push_back(fmt::format("Left out {} launched outside the steps.",
                                       counted(outside_steps, "GPU operation")));
  }
}

}  // namespace

void keep_only_step(int number, TracedSteps& chosen, const std::string& file) {
  std::vector<int> numbers;
  numbers.reserve(chosen.steps.size());
  for (const TracedStep& step : chosen.steps) numbers.push_back(step.number);
  std::erase_if(chosen.steps, [&](const TracedStep& step) { return step.number != number; });
  if (chosen.steps.empty()) {
    throw InputError({file}, fmt::format("it has no step {} with GPU work; --step can be {}",
                                         number, listed(numbers)));
  }
}

TracedSteps find_steps(const Trace& trace, const TraceChoice& choice, const std::string& file) {
  TracedSteps chosen = choose_owner(trace, choice, file);
  const std::vector<EventId> work = work_of(trace, chosen);

  TracedSteps marked = chosen;
  const bool has_marks = find_marked_steps(trace, work, marked);
  if (has_marks && (!choice.steps || *choice.steps == std::ssize(marked.steps))) {
    chosen = std::move(marked);
  } else {
    find_unmarked_steps(trace, work, choice.steps, file, chosen);
    if (has_marks) {
      chosen.notes.push_back(
          fmt::format("Ignored the marks of {}.", counted(std::ssize(marked.steps), "step")));
    }
  }

  const int kept = drop_stubs(chosen, count_work(trace, work, chosen.steps));
  note_work_left_out(trace, std::ssize(work) - kept, chosen);
  if (choice.step) keep_only_step(*choice.step, chosen, file);
  return chosen;
}

}  // namespace stepcast
