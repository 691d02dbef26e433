#include "gui/platform/framebuffer.hpp"

#include <GL/gl.h>
#include <png.h>

#include <stdexcept>
#include <vector>

namespace stepcast {

std::string png_of_framebuffer(int width, int height) {
  constexpr int channels = 3;
  std::vector<png_byte> pixels(std::size_t{channels} * width * height);
  glPixelStorei(GL_PACK_ALIGNMENT, 1);
  glReadPixels(0, 0, width, height, GL_RGB, GL_UNSIGNED_BYTE, pixels.data());

  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(width),
                  .height = static_cast<png_uint_32>(height),
                  .format = PNG_FORMAT_RGB};
  const int stride = -channels * width;  // negative, as OpenGL's first row is the lowest
  png_alloc_size_t length = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string png(length, '\0');
  if (png_image_write_to_memory(&image, png.data(), &length, 0, pixels.data(), stride, nullptr) ==
      0) {
    throw std::runtime_error(std::string("libpng: ") + std::data(image.message));
  }
  png.resize(length);
  return png;
}

}  // namespace stepcast
