#include "report/memory_levels.hpp"

#include <algorithm>

namespace stepcast {
namespace {

// The plan knows the cycle's first step, so this takes the timeline's first run of that one.
std::vector<MemoryLevelAt> levels_of(const std::vector<MemoryParts>& alive,
                                     const Timeline& timeline) {
  const auto step = std::ranges::find_if(timeline.steps, [&](const Step& each) {
    return each.number % timeline.steps_per_cycle == 0;
  });
  std::vector<MemoryLevelAt> levels;
  if (step == timeline.steps.end()) return levels;
  int peak = no_id;
  for (const Event& event : timeline.events) {
    if (event.kind != EventKind::kernel || event.step != step->number) continue;
    const Seconds start = to_seconds(event.start - step->start);
    if (!levels.empty()) levels.back().end = start;
    if (event.count > 1 &&
        (peak == no_id || sum_of(alive[event.command].values) > sum_of(alive[peak].values)))
      peak = event.command;
    // Folded passes are drawn at the peak of the one that stands for them.
    const int command = event.is_fold() ? peak : event.command;
    levels.push_back({start, to_seconds(event.end - step->start), alive[command], command});
  }
  return levels;
}

// The backend holds all but its activations for the whole run.
std::vector<MemoryParts> planned_memory(const Forecast& forecast) {
  return mapped(plan_memory(forecast.program).alive, [&](Bytes activations) {
    MemoryParts parts = forecast.prediction.memory_parts;
    parts[MemoryPart::activations] = activations;
    return parts;
  });
}

}  // namespace

std::vector<MemoryLevelAt> memory_levels(const Forecast& forecast) {
  const Timeline& timeline = forecast.prediction.timeline;
  if (forecast.is_of_own_kernels()) return levels_of(planned_memory(forecast), timeline);
  if (forecast.memory_by_command.empty()) return {};
  return levels_of(forecast.memory_by_command, timeline);
}

}  // namespace stepcast
