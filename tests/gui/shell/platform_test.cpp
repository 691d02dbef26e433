// These load the system's GL driver. They are hidden from the plain list of tests, because
// CMakeLists.txt gives them an environment of their own.

#include <GL/gl.h>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <png.h>

#include <algorithm>

#include "gui/look/palette.hpp"
#include "gui/panels/panels.hpp"
#include "gui/platform/screenshot.hpp"
#include "gui/platform/window.hpp"
#include "tests/gui/stand_in.hpp"

namespace stepcast {
namespace {

// A Colour's bytes are in the order of RGBA.
struct Picture {
  int width{};
  int height{};
  std::vector<Colour> pixels;
};

Picture decode(const std::string& png) {
  png_image image{.version = PNG_IMAGE_VERSION};
  REQUIRE(png_image_begin_read_from_memory(&image, png.data(), png.size()) != 0);
  image.format = PNG_FORMAT_RGBA;
  std::vector<Colour> pixels(std::size_t{image.width} * image.height);
  REQUIRE(png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr) != 0);
  return {static_cast<int>(image.width), static_cast<int>(image.height), std::move(pixels)};
}

// Measured backward kernels are filled with this blue, and they are a good part of the step.
void check_shows_the_overlay(const std::vector<Colour>& pixels) {
  CHECK(std::ranges::count(pixels, palette().card) > std::ssize(pixels) / 2);
  CHECK(std::ranges::count(pixels, palette().blue) > std::ssize(pixels) / 200);
}

TEST_CASE("a screenshot is a PNG of the overlay, at the size asked for", "[.offscreen]") {
  const PictureSize size = GENERATE(PictureSize{}, PictureSize{2560, 1440, 2});
  Workbench workbench = workbench_of(example_capture());
  try {
    const Picture picture =
        decode(take_screenshot(STEPCAST_FONT_DIR, [&] { draw_workbench(workbench); }, size));
    CHECK(picture.width == size.width);
    CHECK(picture.height == size.height);
    check_shows_the_overlay(picture.pixels);
  } catch (const UnavailableError& error) {
    SKIP(error.what());
  }
}

TEST_CASE("a real window shows the overlay", "[.window]") {
  Workbench workbench = workbench_of(example_capture());
  std::vector<Colour> pixels(std::size_t{1280} * 720);
  run_window(STEPCAST_FONT_DIR, [&] {
    draw_workbench(workbench);
    if (ImGui::GetFrameCount() < frames_to_settle) return;
    // Xvfb's software driver keeps the frame that it last showed.
    glReadPixels(0, 0, 1280, 720, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
    close_window();
  });
  check_shows_the_overlay(pixels);
}

}  // namespace
}  // namespace stepcast
