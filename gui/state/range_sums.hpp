#pragma once

#include "gui/state/session.hpp"

namespace stepcast {

// What the GPU does in a stretch of time. An event counts with the part of it that is inside.
struct RangeSums {
  struct Row {
    std::string name;  // of an operator, or of a cause of idling
    EnumMap<Side, int> count;
    EnumMap<Side, Nanoseconds> time;
  };

  Nanoseconds length;
  std::vector<Row> rows;  // the most time first
};

// The reference is drawn `shift` later than its chart has it.
RangeSums sums_in(const Session& session, Interval range, Nanoseconds shift);

}  // namespace stepcast
