#pragma once

#include <string>
#include <vector>

#include "gui/state/study.hpp"

namespace stepcast {

// The same command in the same step of the other chart. One call may have run several kernels.
std::vector<Block> partners_of(const Study& study, const Spot& spot);

// All that is known about a block, in words.
struct Details {
  struct Fact {
    std::string label;
    std::string value;
  };

  std::string title;
  std::string subtitle;
  std::vector<Fact> facts;
  std::vector<std::string> cost_terms;
  std::string recorded_name;  // the kernel's or the call's own, which can be very long
};

Details details_of(const Study& study, const Spot& spot);

// Such as "+4.2%", or a dash where the measured time is zero.
std::string error_text(Seconds predicted, Seconds measured);

}  // namespace stepcast
