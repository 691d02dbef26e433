#pragma once

#include <algorithm>
#include <map>
#include <span>
#include <vector>

#include "sim/import/lift/dependencies.hpp"
#include "sim/import/steps.hpp"
#include "sim/ir/program.hpp"

namespace stepcast {

// The part of a trace that becomes a Program.
struct Extent {
  Interval window;
  bool is_step = false;  // or several, which repeat; else it is the whole trace, which runs once
  std::vector<Interval> steps;     // that make up the window
  int device = no_id;              // that the steps are of. Its threads may drive others too
  std::vector<Interval> start_up;  // host time that is left out, in order and apart

  std::vector<LaneId> threads;  // that queue its work. A step begins and ends on the first
  std::vector<LaneId> streams;
  std::vector<EventId> calls;  // that queue its work or wait for it, in order
  std::vector<EventId> work;   // in the order of its calls
  int syncs_left_out{};        // since their threads queue no work

  // For each piece of work that something waits for, the one in the extent that stands for it.
  struct StandIn {
    EventId work{};
    bool in_previous_step = false;
  };
  std::map<EventId, StandIn> awaited;

  // A lane that is not among them comes after the last.
  ThreadId thread_of(LaneId lane) const { return index_in(threads, lane); }
  StreamId stream_of(LaneId lane) const { return index_in(streams, lane); }

 private:
  static int index_in(const std::vector<LaneId>& lanes, LaneId lane) {
    return static_cast<int>(std::ranges::find(lanes, lane) - lanes.begin());
  }
};

// Both throw an InputError that names the file if it would have more than `most_lanes`.
Extent extent_of_steps(const Trace& trace, const Dependencies& dependencies,
                       const TracedSteps& found, std::span<const TracedStep> steps,
                       const std::string& file);
Extent whole_extent(const Trace& trace, const Dependencies& dependencies, const std::string& file);

// The host's stretches that only a job's first step has: compiling, and operators that wait for a
// library to load or for memory to be allocated. In order, and apart.
std::vector<Interval> find_start_up(const Trace& trace, const Dependencies& dependencies,
                                    const Extent& extent);

}  // namespace stepcast
