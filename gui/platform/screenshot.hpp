#pragma once

#include <filesystem>
#include <string>

#include "gui/platform/renderer.hpp"
#include "gui/state/task.hpp"

namespace stepcast {

struct PictureSize {
  int width = 1280;
  int height = 720;
  float display_scale = 1;
};

// The content of a PNG file, drawn with no display once `poll` finds all idle. With no GL driver,
// an UnavailableError.
std::string take_screenshot(const std::filesystem::path& font_folder, const DrawFrame& draw,
                            PictureSize size = {}, const std::function<Polled()>& poll = {});

}  // namespace stepcast
