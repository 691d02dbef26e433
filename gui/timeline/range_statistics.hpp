#pragma once

#include "gui/state/range_sums.hpp"
#include "gui/timeline/timeline.hpp"

namespace stepcast {

// Keeps the sums of the range that was dragged out on the timeline.
class RangeStatistics {
 public:
  void follow(const Session& session, const TimelineState& timeline) {
    if (!session.has_changed_since(revision_) && range_ == timeline.range &&
        shift_ == timeline.shift)
      return;
    range_ = timeline.range;
    shift_ = timeline.shift;
    selected_ = session.selection().pair;
    if (range_) sums_ = sums_in(session, *range_, shift_.value_or(Nanoseconds{}));
  }

  // Whether there is a range, and nothing has been selected since.
  bool is_latest(const Session& session) const {
    return range_ && selected_ == session.selection().pair;
  }
  const RangeSums& sums() const { return sums_; }

 private:
  int revision_ = 0;
  std::optional<Interval> range_;
  std::optional<Nanoseconds> shift_;
  const KernelPair* selected_ = nullptr;
  RangeSums sums_;
};

}  // namespace stepcast
