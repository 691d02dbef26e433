#pragma once

#include <imgui.h>

#include <filesystem>
#include <string>
#include <vector>

#include "gui/platform/renderer.hpp"
#include "gui/state/task.hpp"

namespace stepcast {

// Gives the frame that has just been drawn, as the content of a PNG file.
using TakePng = std::function<std::string()>;

struct WindowContent {
  DrawFrame draw;
  // Before each frame, and a few times a second while there are none. Unless it finds all idle,
  // frames follow.
  std::function<Polled()> poll;
  std::function<std::string()> title;
  std::function<void(const std::vector<std::string>&)> take_files;  // that were dropped
  std::function<void(const TakePng&)> after_frame;
};

// Shows it in a window until that is closed, and draws nothing while nothing happens.
// With no display or no GL driver, an UnavailableError.
void run_window(const std::filesystem::path& font_folder, const WindowContent& content);

// The display's scale, or less where the smallest window would then outgrow the room.
float scale_that_fits(float wanted, ImVec2 room);

}  // namespace stepcast
