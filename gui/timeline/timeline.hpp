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
};

// Fills the current ImGui window.
void draw_timeline(Study& study, TimelineState& state);

}  // namespace stepcast
