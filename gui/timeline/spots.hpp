#pragma once

// Finds one spot from another, by searches in the charts' indexes.

#include <optional>
#include <vector>

#include "gui/state/study.hpp"

namespace stepcast {

// Null if that side has nothing to draw.
const Chart* chart_on(const Study& study, Side side);

// The one that was clicked, or else the selected pair's work in the typical cycle.
std::optional<Spot> selected_spot(const Study& study);

// The same command in the same step of the other side. One call may have run several kernels.
std::vector<Spot> partner_spots(const Study& study, const Spot& spot);

enum class Heading { earlier, later };

// The next block along the spot's track, if there is one.
std::optional<Spot> spot_beside(const Study& study, const Spot& spot, Heading heading);

// The forecast's first kernel to end after `time`, or with no GPU, its first event to.
std::optional<Spot> spot_after(const Study& study, Nanoseconds time);

}  // namespace stepcast
