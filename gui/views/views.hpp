#pragma once

#include <optional>

#include "gui/state/study.hpp"
#include "gui/state/task.hpp"

namespace stepcast {

enum class View { kernels, roofline, errors, sweep, blocks };
constexpr auto names_of(View /*tag*/) {
  return names("kernels", "roofline", "errors", "sweep", "blocks");
}

// What the table and the plots remember between frames.
struct ViewsState {
  View shown = View::kernels;
  bool is_enlarged = false;  // the user has asked for the timeline's room as well

  Polled poll() { return Polled::idle; }
};

// Each of these fills the current ImGui window.

// A row of tabs, and under it the view that is shown.
void draw_views(Study& study, ViewsState& state);
// All that is known of the selection.
void draw_details(Study& study);

// Two of the views with no tabs, for a lesson. The playhead is the share of the longer side's
// kernel that has passed: blocks that start later are not drawn yet.
void draw_roofline(Study& study, ViewsState& state);
void draw_blocks(Study& study, ViewsState& state, std::optional<double> playhead = {});

}  // namespace stepcast
