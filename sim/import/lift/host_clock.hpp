#pragma once

#include <span>
#include <vector>

#include "model/pytorch/constants.hpp"
#include "sim/import/trace.hpp"

namespace stepcast {

// A stretch of host time, by what it went on.
struct HostTime {
  Nanoseconds prepare;   // making a batch
  Nanoseconds own;       // the job's other long stretches outside PyTorch
  Nanoseconds dispatch;  // the rest
};

// Tells what some threads' time went on, with or without the profiler's share of it.
//
// The profiler works at each event's start and end. So it lengthens the first moments after each,
// and leaves long stretches with no event, such as decoding an image, as they are.
class HostClock {
 public:
  // A batch is made in `preparing`, and in any DataLoader's ranges.
  HostClock(const Trace& trace, Interval window, std::span<const LaneId> threads,
            std::vector<Interval> preparing);

  // Of the time just after events, the share that would remain with no profiler. It starts at 1.
  double kept_share() const { return kept_share_; }
  // Estimates that share from how closely the events follow each other, and from the host's speed.
  void take_profiler_out(Nanoseconds usual_launch, const PyTorchConstants& constants);

  // These stretches, which are in order and apart, then take no time.
  void skip(std::vector<Interval> intervals) { skipped_ = std::move(intervals); }

  Nanoseconds length(Interval interval) const;
  HostTime split(Interval interval) const;

 private:
  bool is_preparing(Nanoseconds time) const;
  void sum_time_near_events();
  void find_long_stretches(const std::vector<Interval>& in_pytorch);
  Nanoseconds near_events_until(Nanoseconds time) const;
  Nanoseconds length_unskipped(Interval interval) const;
  Nanoseconds length_within(std::span<const Interval> intervals, Interval interval) const;

  std::vector<Nanoseconds> edges_;        // every start and end, in order
  std::vector<Nanoseconds> near_events_;  // up to each edge
  std::vector<Interval> preparing_;       // in order, and apart
  std::vector<Interval> own_;
  std::vector<Interval> skipped_;

  struct Counts {
    Nanoseconds near_events;
    double launches{};
    double looped_launches{};
    double ops{};
    double tensors{};  // whose shapes were recorded
    double python_calls{};
  } counts_;  // apart from the making of batches
  double kept_share_ = 1;
};

}  // namespace stepcast
