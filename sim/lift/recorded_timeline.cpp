#include "sim/lift/recorded_timeline.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/analysis/infer_waits.hpp"
#include "sim/lift/origins.hpp"

namespace stepcast {
namespace {

// Adds the device's streams and the threads that feed them. Returns each lane's new id, or none.
std::vector<LaneId> add_lanes(const Trace& trace, const TracedSteps& steps, Timeline& timeline) {
  std::vector<bool> is_used(trace.places.size());
  for (const Event& event : trace.timeline.events) {
    const Place& place = trace.places[event.lane];
    if (!event.on_gpu() || place.device != steps.device || place.process != steps.process) continue;
    is_used[event.lane] = true;
    if (event.call != none) is_used[trace.timeline.events[event.call].lane] = true;
  }

  std::vector<LaneId> new_ids(is_used.size(), none);
  for (std::size_t id = 0; id < is_used.size(); ++id) {
    if (!is_used[id]) continue;
    new_ids[id] = static_cast<LaneId>(timeline.lanes.size());
    Lane& lane = timeline.lanes.emplace_back(trace.timeline.lanes[id]);
    if (lane.name.starts_with("GPU ")) lane.name.erase(0, 4);  // as a lifted stream is named
  }
  return new_ids;
}

// Counted from zero, since the marks' own numbers may skip or repeat.
int step_of(const Event& call, const std::vector<TracedStep>& steps) {
  const auto step = std::ranges::upper_bound(steps, call.start, {}, &TracedStep::end);
  const bool is_inside = step != steps.end() && step->start <= call.start;
  return is_inside ? static_cast<int>(step - steps.begin()) : none;
}

}  // namespace

Timeline recorded_timeline(const Trace& trace, const TracedSteps& steps, const Machine& machine) {
  const std::vector<Event>& recorded = trace.timeline.events;
  Timeline timeline{.names = trace.timeline.names};
  const std::vector<LaneId> lanes = add_lanes(trace, steps, timeline);
  const OriginReader origins(trace, trace.timeline.names);

  std::vector<EventId> new_ids(recorded.size(), none);
  std::vector<int> work_so_far(steps.steps.size() + 1);  // by step + 1
  for (EventId id = 0; id < std::ssize(recorded); ++id) {
    Event event = recorded[id];
    if (lanes[event.lane] == none) continue;
    const EventId call = event.on_gpu() ? event.call : id;
    event.lane = lanes[event.lane];
    event.detail = event.name;
    event.phase = Phase::forward;
    if (call != none) {
      event.step = step_of(recorded[call], steps.steps);
      event.phase = origins.phase_of(call).value_or(Phase::forward);
    }
    if (event.on_gpu()) {
      Origin origin = call != none ? origins.origin_of(call) : Origin{};
      origin.name = trace.timeline.names[event.detail];
      event.name =
          timeline.names.add(fmt::format("{}#{}", label_of(origin), work_so_far[event.step + 1]++));
    }
    new_ids[id] = static_cast<EventId>(timeline.events.size());
    timeline.events.push_back(event);
  }

  for (Event& event : timeline.events) {
    if (event.call == none) continue;
    event.call = new_ids[event.call];
    Event& call = timeline.events[event.call];
    if (call.name == call.detail) call.name = event.name;
  }
  mark_steps(timeline);
  infer_waits(timeline, machine);
  return timeline;
}

}  // namespace stepcast
