#include "sim/import/dry/own_work.hpp"

#include <map>
#include <tuple>
#include <utility>

#include "model/pytorch/constants.hpp"
#include "sim/import/names.hpp"

namespace stepcast {
namespace {

using Kind = HostEdge::Kind;

// Python's own way from one operator to the next can take up to about this long.
constexpr Seconds least_own_work = milliseconds(2);
// What the recorder and the profiler add between two edges.
constexpr Seconds recording_overhead = microseconds(20);

enum class Range { other, in_pytorch, loader, loader_with_workers };

Range range_named(const std::string& name) {
  if (mentions(name, {"DataLoader"}))
    return mentions(name, {"MultiProcessing"}) ? Range::loader_with_workers : Range::loader;
  return phase_named(name) == Phase::optimizer ? Range::in_pytorch : Range::other;
}

std::vector<HostEdge> edges_in_order(const Trace& trace) {
  std::vector<HostEdge> edges;
  for (ScopeId id = 0; id < std::ssize(trace.scopes); ++id) {
    const Scope& scope = trace.scopes[id];
    edges.push_back({scope.start, Kind::start, id});
    edges.push_back({std::max(scope.end, scope.start + Nanoseconds{1}), Kind::end, id});
  }
  for (EventId id = 0; id < std::ssize(trace.facts); ++id) {
    const Event& event = trace.timeline.events[id];
    if (!event.on_gpu()) edges.push_back({event.start, Kind::call, id});
  }
  std::ranges::sort(edges, {}, [](const HostEdge& edge) {
    return std::tuple(edge.time, edge.kind, edge.kind == Kind::end ? -edge.id : edge.id);
  });
  return edges;
}

}  // namespace

// A DataLoader's time counts as it was recorded, unless it has workers, which are taken to keep up.
// So does a long stretch outside PyTorch, if every step has it: one alone is the machine's hiccup.
// So is one that leads from one thread to another.
std::vector<HostEdge> host_edges(const Trace& trace) {
  const std::vector<Range> ranges = trace.timeline.names.each(range_named);
  std::vector<HostEdge> edges = edges_in_order(trace);
  std::map<NameId, std::vector<HostEdge*>> long_stretches;  // by the name of what follows
  EnumMap<Range, int> open;
  LaneId last_lane = no_id;
  for (std::size_t i = 0; i < edges.size(); ++i) {
    HostEdge& edge = edges[i];
    const Seconds gap = to_seconds(edge.time - edges[i > 0 ? i - 1 : 0].time);
    if (open[Range::loader] > 0) edge.own_work = std::max(gap - recording_overhead, Seconds{});
    if (edge.kind == Kind::call) continue;

    const Scope& scope = trace.scopes[edge.id];
    const Range range = scope.kind == Scope::Kind::op ? Range::in_pytorch : ranges[scope.name];
    const bool is_hand_over = scope.lane != std::exchange(last_lane, scope.lane);
    if (gap >= least_own_work && !is_hand_over && sum_of(open.values) == open[Range::other]) {
      edge.own_work = gap;
      long_stretches[scope.kind == Scope::Kind::step ? no_id : scope.name].push_back(&edge);
    }
    if (range == Range::loader_with_workers && edge.kind == Kind::end)
      edge.own_work = built_in_pytorch_constants().worker_fetch;
    open[range] += edge.kind == Kind::start ? 1 : -1;
  }

  // The longest few, one for each step, are taken for the same work, and so are the next few.
  const auto steps =
      std::max<std::size_t>(1, std::ranges::count(trace.scopes, Scope::Kind::step, &Scope::kind));
  for (auto& [name, stretches] : long_stretches) {
    std::ranges::sort(stretches, std::greater{}, &HostEdge::own_work);
    for (std::size_t i = 0; i < stretches.size(); ++i) {
      const std::size_t shortest = i - i % steps + steps - 1;
      stretches[i]->own_work =
          shortest < stretches.size() ? stretches[shortest]->own_work : Seconds{};
    }
  }
  return edges;
}

}  // namespace stepcast
