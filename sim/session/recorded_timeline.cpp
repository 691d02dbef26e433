#include "sim/session/recorded_timeline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "sim/analysis/infer_waits.hpp"
#include "sim/import/lift/origins.hpp"
#include "sim/import/names.hpp"

namespace stepcast {
namespace {

// The chosen GPU, and as in its forecast, any other that one of its threads feeds.
std::set<int> devices_of(const Trace& trace, const TracedSteps& steps) {
  std::map<LaneId, std::set<int>> fed_by_thread;
  for (const Event& work : trace.timeline.events) {
    const Place& place = trace.places[work.lane];
    if (work.call != no_id && place.process == steps.process)
      fed_by_thread[trace.timeline.events[work.call].lane].insert(place.device);
  }
  std::set<int> devices{steps.device};
  for (const auto& [thread, fed] : fed_by_thread) {
    if (fed.contains(steps.device)) devices.insert(fed.begin(), fed.end());
  }
  return devices;
}

// Adds their streams and the threads that feed them. Returns each lane's new id, or none.
std::vector<LaneId> add_lanes(const Trace& trace, const TracedSteps& steps, Timeline& timeline) {
  const std::set<int> devices = devices_of(trace, steps);
  std::vector<bool> is_used(trace.places.size());
  for (const Event& event : trace.timeline.events) {
    const Place& place = trace.places[event.lane];
    if (!event.on_gpu() || place.process != steps.process || !devices.contains(place.device))
      continue;
    is_used[event.lane] = true;
    if (event.call != no_id) is_used[trace.timeline.events[event.call].lane] = true;
  }

  std::vector<LaneId> new_ids(is_used.size(), no_id);
  for (std::size_t id = 0; id < is_used.size(); ++id) {
    if (!is_used[id]) continue;
    new_ids[id] = static_cast<LaneId>(timeline.lanes.size());
    Lane& lane = timeline.lanes.emplace_back(trace.timeline.lanes[id]);
    if (lane.name.starts_with("GPU ")) lane.name.erase(0, 4);  // as a lifted stream is named
    lane.on_other_gpu = lane.on_gpu && trace.places[id].device != steps.device;
  }
  return new_ids;
}

// Counted from zero, since the marks' own numbers may skip or repeat.
int step_of(const Event& call, const std::vector<TracedStep>& steps) {
  const auto step = std::ranges::upper_bound(steps, call.start, {}, &TracedStep::end);
  const bool is_inside = step != steps.end() && step->start <= call.start;
  return is_inside ? static_cast<int>(step - steps.begin()) : no_id;
}

// Copies a trace's events one by one, in order of start.
class Transcriber {
 public:
  Transcriber(const Trace& trace, const TracedSteps& steps)
      : trace_(trace),
        steps_(steps.steps),
        names_(trace.timeline.names),
        origins_(trace, names_),
        timeline_{.names = trace.timeline.names},
        lanes_(add_lanes(trace, steps, timeline_)),
        reached_(timeline_.lanes.size()),
        new_ids_(trace.timeline.events.size(), no_id),
        work_so_far_(steps_.size() + 1) {}

  Timeline timeline() && {
    for (EventId id = 0; id < std::ssize(new_ids_); ++id) add(id);
    for (Event& work : timeline_.events) {
      if (work.call == no_id) continue;
      work.call = new_ids_[work.call];
      Event& call = timeline_.events[work.call];
      if (call.name == call.detail) call.name = work.name;
    }
    return std::move(timeline_);
  }

 private:
  void add(EventId id) {
    Event event = trace_.timeline.events[id];
    event.lane = lanes_[event.lane];
    if (event.lane == no_id) return;
    event.detail = event.name;
    event.phase = Phase::forward;

    const EventId call = event.on_gpu() ? event.call : id;
    const Origin origin = origins_.origin_of(call, event.detail);
    if (call != no_id) {
      event.step = step_of(trace_.timeline.events[call], steps_);
      event.phase = origins_.phase_of(call).value_or(Phase::forward);
    }
    if (event.on_gpu()) {
      if (is_collective(origin.name)) event.phase = Phase::communication;
      const int number = work_so_far_[event.step + 1]++;
      event.name = timeline_.names.add(fmt::format("{}#{}", label_of(origin), number));
    } else if (origin.statement_number != no_id) {
      add_dispatch(trace_.scopes[origin.statement_number], event);
    }
    reached_[event.lane] = std::max(reached_[event.lane], event.end);
    new_ids_[id] = static_cast<EventId>(timeline_.events.size());
    timeline_.events.push_back(event);
  }

  // What an operator did before the call is the framework's own time.
  void add_dispatch(const Scope& statement, Event call) {
    const Nanoseconds start = std::max(statement.start, reached_[call.lane]);
    if (start >= call.start) return;
    call.end = std::exchange(call.start, start);
    call.kind = EventKind::dispatch;
    call.name = statement.name;
    call.detail = {};
    timeline_.events.push_back(call);
  }

  const Trace& trace_;
  const std::vector<TracedStep>& steps_;
  Names names_;  // that the origins point into
  OriginReader origins_;
  Timeline timeline_;
  std::vector<LaneId> lanes_;
  std::vector<Nanoseconds> reached_;  // by new lane
  std::vector<EventId> new_ids_;
  std::vector<int> work_so_far_;  // by step + 1
};

// Gives an operator's nth kernel in a step the name that it has in the lifted program.
void name_as_in(const Program& program, Timeline& timeline) {
  using StepAndOperator = std::pair<int, std::string>;
  std::map<StepAndOperator, std::vector<std::string>> lifted;
  const CommandList commands = flattened(program.cycle);
  for (const Command& command : commands) {
    if (is_launch(command) || std::holds_alternative<Copy>(command.action))
      lifted[{command.step, std::string(operator_of(command.name))}].push_back(command.name);
  }
  std::map<StepAndOperator, std::size_t> seen;
  for (Event& work : timeline.events) {
    if (!work.on_gpu()) continue;
    const std::string label(operator_of(timeline.names[work.name]));
    const std::size_t nth = seen[{work.step, label}]++;
    const std::vector<std::string>& known = lifted[{work.step % program.steps_per_cycle, label}];
    const NameId name = timeline.names.add(
        nth < known.size() ? known[nth] : fmt::format("{}#{}", label, commands.size() + nth));
    if (work.call != no_id && timeline.events[work.call].name == work.name)
      timeline.events[work.call].name = name;
    work.name = name;
  }
}

}  // namespace

Timeline recorded_timeline(const Trace& trace, const TracedSteps& steps, const Machine& machine) {
  Timeline timeline = Transcriber(trace, steps).timeline();
  mark_steps(timeline);
  infer_waits(timeline, machine);
  return timeline;
}

Timeline recorded_timeline(const Trace& trace, const TracedJob& job) {
  TracedSteps cycles = job.steps();
  const std::vector<TracedStep>& sample = job.sample().steps;
  const auto sampled = std::ranges::find(cycles.steps, sample.front().start, &TracedStep::start);
  const auto extra = (sampled - cycles.steps.begin()) % std::ssize(sample);
  cycles.steps.erase(cycles.steps.begin(), cycles.steps.begin() + extra);
  cycles.steps.resize(cycles.steps.size() / sample.size() * sample.size());
  Timeline timeline = recorded_timeline(trace, cycles, job.machine());
  name_as_in(job.program(), timeline);
  if (timeline.steps.size() == cycles.steps.size())
    timeline.steps_per_cycle = static_cast<int>(sample.size());
  return timeline;
}

}  // namespace stepcast
