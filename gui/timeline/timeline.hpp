#pragma once

#include <optional>

#include "gui/state/study.hpp"
#include "gui/timeline/time_view.hpp"

namespace stepcast {

// What the timeline remembers between frames.
struct TimelineState {
  TimeView view;

  // For a lesson: no toolbar, and taller rows.
  bool is_plain = false;
  // In a Chart's time. What has not happened by then is veiled, and the queue's depth is written
  // beside it.
  std::optional<Nanoseconds> playhead;
  // How much time Home shows, from the typical cycle's start. Unless this is set, it is
  // `home_cycles` of the longest cycle on show, and never less than the first that was drawn.
  std::optional<Nanoseconds> home_length;
  int home_cycles = 1;
};

// Fills the current ImGui window.
void draw_timeline(Study& study, TimelineState& state);

}  // namespace stepcast
