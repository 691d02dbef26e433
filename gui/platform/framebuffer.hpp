#pragma once

#include <string>

namespace stepcast {

// What the current OpenGL context has drawn, as the content of a PNG file.
std::string png_of_framebuffer(int width, int height);

}  // namespace stepcast
