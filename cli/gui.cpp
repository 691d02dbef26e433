// stepcast-gui: the one executable that needs OpenGL.

#include "cli/run_main.hpp"
#include "gui/lessons/classroom.hpp"
#include "gui/look/widgets.hpp"
#include "gui/panels/desk.hpp"
#include "gui/platform/screenshot.hpp"
#include "gui/platform/window.hpp"
#include "sim/trace/files.hpp"

namespace stepcast {
namespace {

void run_gui(const Arguments& arguments) {
  const std::filesystem::path data = executable_folder().parent_path() / "share/stepcast";
  std::optional<Desk> desk;
  std::optional<Classroom> classroom;
  const std::string path = arguments.inputs.at(0);
  if (path.find("lessons/") != std::string::npos) {
    classroom.emplace(path);
    if (const char* step = std::getenv("STEP")) classroom->skip_to(std::atoi(step));
  } else {
    Overrides overrides = arguments.overrides;
    const Changes changes = overrides.as_options == Changes{} ? arguments.changes : overrides.as_options;
    overrides.as_options = {};
    desk.emplace(open_source(path), Choices{changes, overrides});
    if (const char* view = std::getenv("VIEW")) desk->views.shown = *enum_named<View>(view);
  }
  if (std::getenv("LIGHT")) set_shade(Shade::light);
  const DrawFrame draw = [&] {
    while (desk && desk->poll() == Polled::busy) {}
    backdrop([&] {
      ImGui::Dummy({0, px(23)});
      desk ? draw_desk(*desk) : draw_classroom(*classroom);
    });
  };

  if (arguments.screenshot.empty()) {
    run_window(data / "fonts", draw);
    return;
  }
  write_file(arguments.screenshot, take_screenshot(data / "fonts", draw));
}

}  // namespace
}  // namespace stepcast

int main(int argc, char** argv) { return stepcast::run_main(argc, argv, stepcast::run_gui); }
