#pragma once

#include <string>

#include "gui/state/advisor.hpp"
#include "gui/state/defaults.hpp"
#include "gui/timeline/range_statistics.hpp"
#include "gui/timeline/timeline.hpp"
#include "gui/views/views.hpp"

namespace stepcast {

enum class PanelPage { what_if, job, layout };

PanelPage first_page_for(const Session& session);

// One session, with what its panels remember between frames.
struct Workspace {
  explicit Workspace(Source source, const Choices& choices = {}, const Changes& built_in = {})
      : session(std::move(source), choices, built_in) {}

  // Keeps the work in the background going. Call it before each frame.
  Polled poll();

  Session session;
  Advisor advisor;
  Defaults defaults;
  TimelineState timeline;
  ViewsState views;

  RangeStatistics statistics;
  PanelPage page = first_page_for(session);
  bool has_been_drawn = false;
  std::string sought_key;                      // whose field is to take the keyboard
  std::string kernel_pattern;                  // as it is being typed
  std::optional<TraceOptions> wanted_options;  // for whoever can read the trace again
  float timeline_share = 0.57F;                // of the height that it and the views have together
  int copied_revision = 0;                     // of the session, when its command line was copied
  bool wants_to_save = false;                  // set by a button, for whoever has a file dialog
};

// Fills what is left of the backdrop with cards.
void draw_workspace(Workspace& workspace);

}  // namespace stepcast
