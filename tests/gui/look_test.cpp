#include <Eigen/Core>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <algorithm>

#include "gui/look/widgets.hpp"
#include "tests/gui/robot.hpp"

namespace stepcast {
namespace {

// Amounts of red, green and blue light, from sRGB.
Eigen::Vector3d light_of(Colour colour) {
  const ImVec4 stored = ImGui::ColorConvertU32ToFloat4(colour);
  return Eigen::Vector3d(stored.x, stored.y, stored.z).unaryExpr([](double value) {
    return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
  });
}

// As WCAG 2 defines it.
double contrast(Colour a, Colour b) {
  const auto luminance = [](Colour colour) {
    return light_of(colour).dot(Eigen::Vector3d(0.2126, 0.7152, 0.0722)) + 0.05;
  };
  return std::max(luminance(a), luminance(b)) / std::min(luminance(a), luminance(b));
}

// Machado, Oliveira and Fernandes (2009): full protanopia, deuteranopia and tritanopia.
std::array<Eigen::Matrix3d, 3> colour_blindnesses() {
  return {Eigen::Matrix3d{{0.152, 1.053, -0.205}, {0.115, 0.786, 0.099}, {-0.004, -0.048, 1.052}},
          Eigen::Matrix3d{{0.367, 0.861, -0.228}, {0.280, 0.673, 0.047}, {-0.012, 0.043, 0.969}},
          Eigen::Matrix3d{{1.256, -0.077, -0.179}, {-0.078, 0.931, 0.148}, {0.005, 0.691, 0.304}}};
}

// CIELAB, in which a distance of 2.3 is just noticeable.
Eigen::Vector3d lab_of(const Eigen::Vector3d& light) {
  const Eigen::Matrix3d to_xyz{
      {0.4124, 0.3576, 0.1805}, {0.2126, 0.7152, 0.0722}, {0.0193, 0.1192, 0.9505}};
  const Eigen::Vector3d white = to_xyz.rowwise().sum();
  const Eigen::Vector3d f = (to_xyz * light.cwiseMax(0)).cwiseQuotient(white).array().pow(1.0 / 3);
  return {116 * f.y() - 16, 500 * (f.x() - f.y()), 200 * (f.y() - f.z())};
}

TEST_CASE("all text has the contrast that WCAG asks for, in both shades") {
  const Palette& colours = palette_of(GENERATE(Shade::dark, Shade::light));
  for (const Colour text :
       {colours.text, colours.quiet_text, colours.accent, colours.gain, colours.warning}) {
    for (const Colour ground : {colours.card, colours.backdrop, colours.control})
      CHECK(contrast(text, ground) >= 4.5);
  }
  for (const Colour hue : {colours.sky, colours.blue, colours.green, colours.yellow, colours.orange,
                           colours.vermilion, colours.purple, colours.pearl, colours.grey}) {
    CHECK(contrast(colours.ink, hue) >= 4.5);
  }
}

TEST_CASE("the hues stay apart under each kind of colour blindness, in both shades") {
  const Palette& colours = palette_of(GENERATE(Shade::dark, Shade::light));
  const std::array hues{colours.sky,    colours.blue,   colours.green,
                        colours.yellow, colours.orange, colours.vermilion,
                        colours.purple, colours.pearl,  colours.grey};
  for (const Eigen::Matrix3d& seen : colour_blindnesses()) {
    for (std::size_t a = 0; a < hues.size(); ++a) {
      for (std::size_t b = 0; b < a; ++b) {
        CAPTURE(a, b);
        CHECK((lab_of(seen * light_of(hues.at(a))) - lab_of(seen * light_of(hues.at(b)))).norm() >
              10);
      }
    }
  }
}

TEST_CASE("a label from a file is shown as it is, whatever ImGui would make of it") {
  const std::string label = "100%s ##of it";
  int presses = 0;
  Robot robot([&] { backdrop([&] { presses += button(label) ? 1 : 0; }); });
  robot.click(label);
  CHECK(presses == 1);
  CHECK(robot.text() == label + '\n' + label + '\n');
}

TEST_CASE("labels that differ only before ### are controls of their own") {
  std::string pressed;
  Robot robot([&] {
    backdrop([&] {
      for (const char* label : {"a###x", "b###x"}) pressed += button(label) ? label : "";
    });
  });
  robot.click("b###x");
  CHECK(pressed == "b###x");
}

TEST_CASE("text that is too long is shortened between letters, and shows whole under the pointer") {
  const std::string name = "µµµµµµµµµµµµµµµµµµµµµµµµµµµµµµ";
  Robot robot(
      [&] { backdrop([&] { card("narrow", {100, 60}, [&] { write_shortened(name); }); }); });
  CHECK(robot.sees("µ…"));
  CHECK_FALSE(robot.sees(name));
  CHECK(robot.faults().empty());
  robot.move_to({40, 22});
  robot.draw_frames();
  CHECK(robot.sees(name));
}

TEST_CASE("the robot notices text that is cut off") {
  const Robot robot(
      [] { backdrop([] { card("narrow", {60, 60}, [] { write("far too long for it"); }); }); });
  CHECK(robot.faults().find("far too long") != std::string::npos);
}

}  // namespace
}  // namespace stepcast
