#pragma once

#include <optional>
#include <string>

#include "gui/state/code_levels.hpp"
#include "gui/state/session.hpp"
#include "gui/timeline/emphasis.hpp"
#include "gui/timeline/time_view.hpp"

namespace stepcast {

// A drag of the mouse across the rows.
struct TimeDrag {
  enum class Purpose { measure, pan, zoom };

  Purpose purpose{};
  Nanoseconds from;
  Nanoseconds to;
  bool has_moved = false;  // or else it is a click

  Interval range() const { return {std::min(from, to), std::max(from, to)}; }
};

// What the timeline remembers between frames.
struct TimelineState {
  TimeView view;

  // For a lesson: no toolbar, and taller rows.
  bool is_plain = false;
  bool numbers_steps = false;
  // In a Chart's time. What has not happened by then is dimmed, and the queue's depth is written
  // beside it.
  std::optional<Nanoseconds> playhead;
  // How much time Home shows, from the typical cycle's start. Unless this is set, it is
  // `home_cycles` of the longest cycle on show, and never less than that of the baseline.
  std::optional<Nanoseconds> home_length;
  int home_cycles = 1;  // the others are dimmed

  // What the toolbar sets.
  bool is_overlaid = false;
  bool shows_code = false;
  bool shows_arrows = false;
  bool shows_critical_path = false;
  std::string pattern;
  // How much later the reference is drawn, while it is aligned at an event.
  std::optional<Nanoseconds> shift;

  std::optional<Interval> range;  // that was measured out
  std::optional<TimeDrag> drag;
  CodeLevels code;  // empty until it is shown
  int code_revision = 0;
  bool wants_code_rows = false;  // in sight
  EventSearch search;
  CriticalPaths paths;
  int revision_seen = 0;
  int reveals_seen = 0;
  double wheel_time = -1;  // of its last turn, on ImGui's clock
  bool wants_selected_row = false;
};

// Fills the current ImGui window.
void draw_timeline(Session& session, TimelineState& state);

}  // namespace stepcast
