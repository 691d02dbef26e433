#include "sim/import/lift/dependencies.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "model/statistics.hpp"
#include "sim/import/names.hpp"

namespace stepcast {
namespace {

// Old traces count whole microseconds, and the host's clock is not quite the GPU's.
constexpr Nanoseconds clock_slack{2'000};
constexpr Nanoseconds largest_skew{500'000};
// Work that starts within this time of what could have released it was released by that.
constexpr Nanoseconds prompt{25'000};
// The queue holds about a thousand small launches, and fewer with many arguments.
constexpr int long_queue = 200;

// Goes through the calls in order, knowing at each what every stream has been given.
class Walk {
 public:
  Walk(const Trace& trace, std::vector<Dependency>& found)
      : trace_(trace),
        events_(trace.timeline.events),
        found_(found),
        given_(trace.timeline.lanes.size()),
        threads_(trace.timeline.lanes.size()) {
    for (LaneId lane = 0; lane < std::ssize(trace.timeline.lanes); ++lane) {
      if (trace.timeline.lanes[lane].on_gpu) streams_.push_back(lane);
    }
  }

  void queue(EventId call, std::span<const EventId> work) {
    for (const EventId id : work) {
      const bool is_node = id != work.front() && events_[id].call != no_id;
      // Work whose call is missing may follow a node on any of a graph's streams.
      const LaneId lane = events_[call != no_id ? work.front() : id].lane;
      Stream& stream = given_[lane];
      found_[id] = {.stream = lane, .previous = stream.last, .rank = stream.count()};
      if (!is_node) found_[id].awaited = awaited_by_work(id);
      stream.last = last_to_end(stream.last, id);
      stream.work.push_back(id);
    }
    if (call == no_id || work.empty()) return;
    const Stream& stream = given_[found_[work.front()].stream];
    const int far_back = found_[work.front()].rank - long_queue;
    found_[call].found_queue_full =
        far_back >= 0 && events_[stream.work[far_back]].end > events_[call].start;
    threads_[events_[call].lane].stream = found_[work.front()].stream;
  }

  void record_or_wait(EventId call) {
    Thread& thread = threads_[events_[call].lane];
    const EventFacts& facts = trace_.facts[call];
    if (!mentions(name_of(call), {"Wait"})) {
      thread.recorded = thread.stream != no_id ? given_[thread.stream].last : no_id;
    } else if (facts.stream != no_id && facts.awaited_stream != no_id) {
      Stream& stream = given_[facts.stream];
      stream.awaits = last_to_end(stream.awaits, recorded_work(facts));
    } else {
      thread.awaits = last_to_end(thread.awaits, thread.recorded);
    }
  }

  void sync(EventId call) {
    const EventFacts& facts = trace_.facts[call];
    // The longer a sync waits, the surer it is that work which ends just after it was awaited.
    const Nanoseconds skew = std::clamp(events_[call].length() * 0.05, clock_slack, largest_skew);
    const Nanoseconds returned = events_[call].end + skew;
    Dependency& sync = found_[call];
    if (mentions(name_of(call), {"Event"})) {
      sync.awaited = facts.awaited_stream != no_id ? recorded_work(facts) : awaited_event(call);
      if (!ends_by(sync.awaited, returned)) sync.awaited = no_id;
      return;
    }

    const LaneId named = facts.stream != no_id ? facts.stream : threads_[events_[call].lane].stream;
    const bool is_of_stream = mentions(name_of(call), {"Stream"});
    // A record settles it, whatever the clocks say.
    if (is_of_stream && named != no_id &&
        (facts.stream != no_id || ends_by(given_[named].last, returned + prompt))) {
      sync.awaited = given_[named].last;
    }
    // With no record, a stream that ends just as the call returns is the one that it waited for.
    for (const LaneId lane : streams_) {
      const EventId last = given_[lane].last;
      if (!feeds(call, lane) || !ends_by(last, returned)) continue;
      const bool released =
          !ends_by(last, std::max(events_[call].start, events_[call].end + clock_slack - prompt));
      if (!is_of_stream || (released && facts.stream == no_id))
        sync.awaited = last_to_end(sync.awaited, last);
    }
    if (sync.awaited != no_id) sync.stream = found_[sync.awaited].stream;
  }

 private:
  struct Stream {
    std::vector<EventId> work;
    EventId last = no_id;    // to end
    EventId awaits = no_id;  // before its next work

    int count() const { return static_cast<int>(work.size()); }
  };

  // A call names no stream and no event, so these stand in for its arguments.
  struct Thread {
    LaneId stream = no_id;     // that it last used
    EventId recorded = no_id;  // the work before its last event
    EventId awaits = no_id;    // before the next work that it queues
  };

  const std::string& name_of(EventId id) const { return trace_.timeline.names[events_[id].name]; }
  bool ends_by(EventId work, Nanoseconds time) const {
    return work != no_id && events_[work].end <= time;
  }
  bool feeds(EventId call, LaneId stream) const {
    return trace_.places[stream].process == trace_.places[events_[call].lane].process;
  }
  EventId last_to_end(EventId a, EventId b) const {
    return a == no_id || (b != no_id && events_[b].end >= events_[a].end) ? b : a;
  }

  // The last work that its stream had been given when an event was recorded.
  EventId recorded_work(const EventFacts& facts) const {
    const std::vector<EventId>& work = given_[facts.awaited_stream].work;
    if (facts.awaited_call == no_id) return work.empty() ? no_id : work.back();
    const auto later = std::ranges::partition_point(
        work, [&](EventId id) { return events_[id].call < facts.awaited_call; });
    return later == work.begin() ? no_id : *(later - 1);
  }

  // Of the work given so far to the other streams of the waiter's process, the last to end within
  // the interval.
  EventId last_to_end_in(Interval interval, LaneId waiter) const {
    EventId last = no_id;
    for (const LaneId lane : streams_) {
      if (trace_.places[lane].process != trace_.places[waiter].process) continue;
      const std::vector<EventId>& work = given_[lane].work;
      const auto later =
          std::ranges::partition_point(work, [&](EventId id) { return ends_by(id, interval.end); });
      if (lane == waiter || later == work.begin() || ends_by(*(later - 1), interval.start))
        continue;
      last = last_to_end(last, *(later - 1));
    }
    return last;
  }

  EventId awaited_event(EventId call) const {
    const Event& event = events_[call];
    const EventId recorded = threads_[event.lane].recorded;
    const Interval release{std::max(event.start, event.end - prompt), event.end};
    if (ends_by(recorded, event.end) && !ends_by(recorded, release.start)) return recorded;
    const EventId released = last_to_end_in(release, event.lane);
    return released != no_id ? released : recorded;
  }

  EventId awaited_by_work(EventId id) {
    const Event& work = events_[id];
    const Dependency& own = found_[id];
    const auto is_possible = [&](EventId other) {
      return ends_by(other, work.start + clock_slack) && found_[other].stream != own.stream;
    };
    EventId awaited = std::exchange(given_[own.stream].awaits, no_id);
    if (!is_possible(awaited)) awaited = no_id;
    Nanoseconds ready;
    if (work.call != no_id) {
      const EventId guess = std::exchange(threads_[events_[work.call].lane].awaits, no_id);
      if (is_possible(guess)) awaited = last_to_end(awaited, guess);
      ready = events_[work.call].end;
    }
    for (const EventId other : {own.previous, awaited}) {
      if (other != no_id) ready = std::max(ready, events_[other].end);
    }
    if (work.start - ready <= prompt) return awaited;
    return last_to_end(awaited, last_to_end_in({work.start - prompt, work.start}, own.stream));
  }

  const Trace& trace_;
  const std::vector<Event>& events_;
  std::vector<Dependency>& found_;
  std::vector<LaneId> streams_;
  std::vector<Stream> given_;    // by lane
  std::vector<Thread> threads_;  // by lane
};

}  // namespace

Dependencies::Dependencies(const Trace& trace) : of_event_(trace.timeline.events.size()) {
  group_work(trace);
  Walk walk(trace, of_event_);
  walk.queue(no_id, work_of(no_id));
  for (EventId id = 0; id < std::ssize(of_event_); ++id) {
    const EventKind kind = trace.timeline.events[id].kind;
    if (kind == EventKind::event_call) walk.record_or_wait(id);
    if (kind == EventKind::sync_call) walk.sync(id);
    walk.queue(id, work_of(id));
  }
  measure_usual_times(trace);
}

std::span<const EventId> Dependencies::work_of(EventId call) const {
  return {work_.begin() + first_of_call_[call + 1], work_.begin() + first_of_call_[call + 2]};
}

void Dependencies::group_work(const Trace& trace) {
  const std::vector<Event>& events = trace.timeline.events;
  std::vector<EventId> call_of(events.size(), no_id);
  std::vector<EventId> last_call(trace.timeline.lanes.size(), no_id);
  first_of_call_.assign(events.size() + 2, 0);
  for (EventId id = 0; id < std::ssize(events); ++id) {
    const Event& event = events[id];
    if (!event.on_gpu()) continue;
    if (event.call != no_id) last_call[event.lane] = event.call;
    call_of[id] = last_call[event.lane];
    ++first_of_call_[call_of[id] + 2];
    work_.push_back(id);
  }
  std::partial_sum(first_of_call_.begin(), first_of_call_.end(), first_of_call_.begin());
  std::ranges::stable_sort(work_, {}, [&](EventId id) { return call_of[id]; });
}

void Dependencies::measure_usual_times(const Trace& trace) {
  constexpr Nanoseconds back_to_back{5'000};
  const std::vector<Event>& events = trace.timeline.events;
  std::vector<Nanoseconds> launches;
  std::vector<Nanoseconds> latencies;
  std::vector<Nanoseconds> gaps;
  for (const EventId id : work_) {
    const Event& work = events[id];
    if (work.kind != EventKind::kernel || work.call == no_id || work_of(work.call).size() > 1)
      continue;
    const Event& call = events[work.call];
    const EventId previous = of_event_[id].previous;
    const Nanoseconds free = previous != no_id ? events[previous].end : Nanoseconds{};
    if (!of_event_[work.call].found_queue_full) launches.push_back(call.length());
    if (free < call.start) latencies.push_back(work.start - call.end);
    if (free > call.end + prompt && work.start >= free && work.start - free < back_to_back)
      gaps.push_back(work.start - free);
  }

  // Where a trace has too few to tell, these are an H100's under the profiler.
  const auto usual = [](std::vector<Nanoseconds> samples, double rank, Nanoseconds otherwise) {
    constexpr std::size_t enough = 3;
    return samples.size() < enough ? otherwise : quantile(std::move(samples), rank);
  };
  usual_launch_ = std::max(usual(std::move(launches), 0.25, {5'500}), Nanoseconds{1'000});
  usual_latency_ = std::min(usual(std::move(latencies), 0.5, {2'000}), prompt);
  usual_gap_ = usual(std::move(gaps), 0.75, {1'300});
}

}  // namespace stepcast
