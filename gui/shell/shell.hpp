#pragma once

#include "gui/platform/window.hpp"
#include "gui/shell/workbench.hpp"

namespace stepcast {

// A whole frame. Whatever goes wrong in it becomes a notice.
void draw_workbench(Workbench& workbench);

// Runs `draw`. If that throws, it closes whatever was left open in ImGui, and posts the error.
void draw_guarded(Notices& notices, const std::function<void()>& draw);

// What a window needs to show it.
WindowContent content_of(Workbench& workbench);

}  // namespace stepcast
