#include "sim/import/lift/host_clock.hpp"

#include <algorithm>
#include <ranges>

#include "sim/import/names.hpp"

namespace stepcast {
namespace {

// With no operators recorded, the time between two calls holds several of them.
constexpr Nanoseconds reach_with_ops{100'000};
constexpr Nanoseconds reach_without_ops{300'000};
// Operators that make a batch do real work on the CPU.
constexpr Nanoseconds reach_in_preparing{3'000};
// Python's own way from one operator to the next can take up to about this long.
constexpr Nanoseconds long_stretch{2'000'000};

// An operator with more launches is a library's loop, such as cuDNN's over time steps.
constexpr int most_unlooped = 32;

double tensors_in(const TracedOperands& operands) {
  double tensors = 0;
  for (const TracedOperand& operand : operands)
    tensors +=
        real(std::ranges::count_if(operand.shapes, [](auto& shape) { return !shape.empty(); }));
  return tensors;
}

}  // namespace

HostClock::HostClock(const Trace& trace, Interval window, std::span<const LaneId> threads,
                     std::vector<Interval> preparing)
    : edges_{window.start, window.end}, preparing_(std::move(preparing)) {
  const auto is_ours = [&](const auto& range) { return contains(threads, range.lane); };
  auto scopes = starting_in(trace.scopes, window) | std::views::filter(is_ours);
  std::vector<Interval> in_pytorch;
  for (const Scope& scope : scopes) {
    if (scope.kind == Scope::Kind::op) in_pytorch.push_back(scope);
    if (scope.kind != Scope::Kind::annotation) continue;
    const Phase phase = phase_named(trace.timeline.names[scope.name]).value_or(Phase::forward);
    if (phase == Phase::optimizer) in_pytorch.push_back(scope);
    if (phase == Phase::prepare) preparing_.push_back(scope);
  }
  preparing_ = merged(std::move(preparing_));

  for (const Scope& scope : scopes) {
    if (scope.kind == Scope::Kind::step) continue;
    edges_.insert(edges_.end(), {scope.start, scope.end});
    if (is_preparing(scope.start)) continue;
    ++(scope.kind == Scope::Kind::python ? counts_.python_calls : counts_.ops);
    if (scope.operands != no_id) counts_.tensors += tensors_in(trace.operands[scope.operands]);
  }
  ScopeId last_scope = no_id;
  int in_scope = 0;
  for (const Event& call :
       starting_in(trace.timeline.events, window) | std::views::filter(is_ours)) {
    edges_.insert(edges_.end(), {call.start, call.end});
    in_pytorch.push_back(call);
    if (call.kind != EventKind::launch_call) continue;
    const ScopeId scope = trace.facts[&call - trace.timeline.events.data()].scope;
    in_scope = std::exchange(last_scope, scope) == scope ? in_scope + 1 : 1;
    const bool is_of_operator = scope != no_id && trace.scopes[scope].kind == Scope::Kind::op;
    ++(is_of_operator && in_scope > most_unlooped ? counts_.looped_launches : counts_.launches);
  }
  std::ranges::sort(edges_);
  sum_time_near_events();
  find_long_stretches(merged(std::move(in_pytorch)));
}

bool HostClock::is_preparing(Nanoseconds time) const {
  const auto next = std::ranges::upper_bound(preparing_, time, {}, &Interval::end);
  return next != preparing_.end() && next->start <= time;
}

void HostClock::sum_time_near_events() {
  const Nanoseconds reach = counts_.ops > counts_.launches / 2 ? reach_with_ops : reach_without_ops;
  near_events_.emplace_back();
  for (std::size_t i = 1; i < edges_.size(); ++i) {
    const bool prepares = is_preparing(edges_[i - 1]);
    const Nanoseconds near =
        std::min(edges_[i] - edges_[i - 1], prepares ? reach_in_preparing : reach);
    near_events_.push_back(near_events_.back() + near);
    if (!prepares) counts_.near_events += near;
  }
}

void HostClock::find_long_stretches(const std::vector<Interval>& in_pytorch) {
  for (std::size_t i = 1; i < edges_.size(); ++i) {
    const Interval stretch{edges_[i - 1], edges_[i]};
    if (stretch.length() >= long_stretch && length_within(in_pytorch, stretch).count == 0)
      own_.push_back(stretch);
  }
}

// The host's speed is judged by its launch calls, since every trace has some. It counts twice: a
// slow or busy host also loses a larger share to the profiler.
void HostClock::take_profiler_out(Nanoseconds usual_launch, const PyTorchConstants& constants) {
  const double slowness =
      std::clamp(to_seconds(usual_launch) / constants.reference_launch, 0.5, 1.5);
  const double in_launches = constants.overhead_per_launch * counts_.launches +
                             constants.overhead_per_looped_launch * counts_.looped_launches +
                             constants.overhead_per_operator * counts_.ops +
                             constants.overhead_per_shape * counts_.tensors +
                             constants.overhead_per_python_call * counts_.python_calls;
  const double overhead = slowness * real(usual_launch.count) * in_launches /
                          std::max(real(counts_.near_events.count), 1.0);
  kept_share_ = 1 / std::min(1 + overhead, std::max(constants.largest_overhead, 1.0));
}

Nanoseconds HostClock::near_events_until(Nanoseconds time) const {
  const auto next = std::ranges::upper_bound(edges_, time) - edges_.begin();
  if (next == 0) return {};
  if (next == std::ssize(edges_)) return near_events_.back();
  return std::min(near_events_[next - 1] + (time - edges_[next - 1]), near_events_[next]);
}

Nanoseconds HostClock::length_unskipped(Interval interval) const {
  if (interval.end <= interval.start) return {};
  const Nanoseconds near = near_events_until(interval.end) - near_events_until(interval.start);
  return interval.length() - near * (1 - kept_share_);
}

Nanoseconds HostClock::length(Interval interval) const {
  Nanoseconds total;
  for (auto skipped = std::ranges::upper_bound(skipped_, interval.start, {}, &Interval::end);
       skipped != skipped_.end() && skipped->start < interval.end; ++skipped) {
    total += length_unskipped({interval.start, skipped->start});
    interval.start = skipped->end;
  }
  return total + length_unskipped(interval);
}

Nanoseconds HostClock::length_within(std::span<const Interval> intervals, Interval interval) const {
  Nanoseconds total;
  for (auto at = std::ranges::upper_bound(intervals, interval.start, {}, &Interval::end);
       at != intervals.end() && at->start < interval.end; ++at) {
    total += length(overlap_of(*at, interval));
  }
  return total;
}

HostTime HostClock::split(Interval interval) const {
  const Nanoseconds all = length(interval);
  const Nanoseconds prepare = std::min(all, length_within(preparing_, interval));
  // A long stretch beside a batch's making is part of it.
  const Nanoseconds own = prepare.count > 0 ? Nanoseconds{} : length_within(own_, interval);
  return {.prepare = prepare, .own = own, .dispatch = std::max(all - prepare - own, Nanoseconds{})};
}

}  // namespace stepcast
