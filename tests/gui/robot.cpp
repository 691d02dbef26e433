#include "tests/gui/robot.hpp"

#include <catch2/catch_test_macros.hpp>
#include <imgui_internal.h>

#include <algorithm>
#include <thread>

#include "gui/platform/renderer.hpp"

namespace stepcast {
namespace {

bool holds(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace

Robot::Robot(std::function<void()> draw, std::function<Polled()> poll)
    : Robot(std::move(draw), std::move(poll), Display()) {}

Robot::Robot(std::function<void()> draw, std::function<Polled()> poll, const Display& display)
    : draw_(std::move(draw)), poll_(std::move(poll)), theme_(STEPCAST_FONT_DIR) {
  set_display_scale(display.scale);
  ImGuiIO& io = ImGui::GetIO();
  io.DisplaySize = display.size;
  io.BackendFlags |= ImGuiBackendFlags_RendererHasTextures;
  draw_frames(frames_to_settle);
}

void Robot::draw_frames(int count) {
  for (int frame = 0; frame < count; ++frame) {
    if (poll_) polled_ = poll_();
    transcript_.entries.clear();
    ImGui::NewFrame();
    draw_();
    ImGui::Render();
  }
}

void Robot::wait() {
  for (draw_frames(2); polled_ != Polled::idle; draw_frames())
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

void Robot::move_to(ImVec2 place) {
  ImGui::GetIO().AddMousePosEvent(place.x, place.y);
  draw_frames(2);
}

void Robot::click_at(ImVec2 place, ImGuiMouseButton button) { drag(place, place, button); }

void Robot::drag(ImVec2 from, ImVec2 to, ImGuiMouseButton button) {
  move_to(from);
  hold(button, /*is_down=*/true);
  move_to(to);
  hold(button, /*is_down=*/false);
}

void Robot::hold(ImGuiMouseButton button, bool is_down) {
  ImGui::GetIO().AddMouseButtonEvent(button, is_down);
  draw_frames(is_down ? 1 : 3);  // a popup is measured for a frame before it shows
}

void Robot::hold(ImGuiKey key, bool is_down) {
  ImGui::GetIO().AddKeyEvent(key, is_down);
  draw_frames();
}

void Robot::turn_wheel(float notches) {
  ImGui::GetIO().AddMouseWheelEvent(0, notches);
  draw_frames(2);
}

void Robot::press(ImGuiKeyChord chord) {
  for (const bool is_down : {true, false}) {
    for (const ImGuiKey modifier : {ImGuiMod_Ctrl, ImGuiMod_Shift, ImGuiMod_Alt}) {
      if ((chord & modifier) != 0) ImGui::GetIO().AddKeyEvent(modifier, is_down);
    }
    hold(static_cast<ImGuiKey>(chord & ~ImGuiMod_Mask_), is_down);
  }
  draw_frames();
}

void Robot::type(const char* text) {
  ImGui::GetIO().AddInputCharactersUTF8(text);
  draw_frames(2);
}

Box Robot::find(std::string_view label, int skip) const {
  for (const bool is_control : {true, false}) {
    int left = skip;
    for (const Transcript::Entry& entry : transcript_.entries) {
      if (entry.is_control == is_control && !entry.is_hidden && entry.text == label && left-- == 0)
        return entry.box;
    }
  }
  FAIL("nothing is labelled \"" << label << "\" in:\n" << text());
  return {};
}

ImVec2 Robot::place_in(std::string_view label, float across) const {
  const Box box = find(label);
  return {box.left + across * box.width(), box.middle()};
}

void Robot::click(std::string_view label, int skip) {
  const Box box = find(label, skip);
  click_at({box.left + box.width() / 2, box.middle()});
}

void Robot::slide(std::string_view label, float from, float to) {
  drag(place_in(label, from), place_in(label, to));
}

bool Robot::sees(std::string_view part, std::string_view window) const {
  return holds(text(window), part);
}

std::string Robot::text(std::string_view window) const {
  std::string lines;
  for (const Transcript::Entry& entry : transcript_.entries) {
    if (!entry.is_hidden && holds(entry.window, window)) lines += entry.text + '\n';
  }
  return lines;
}

std::string Robot::faults(std::initializer_list<std::string_view> may_scroll) const {
  std::string lines;
  for (const Transcript::Entry& entry : transcript_.entries) {
    if (entry.is_cut) lines += "cut off in " + entry.window + ": " + entry.text + '\n';
  }
  for (const ImGuiWindow* window : ImGui::GetCurrentContext()->Windows) {
    const auto is_named = [&](std::string_view name) { return holds(window->Name, name); };
    const bool scrolls = window->ScrollMax.x > 0 || window->ScrollMax.y > 0;
    if (window->Active && scrolls && std::ranges::none_of(may_scroll, is_named))
      lines += std::string("overflows: ") + window->Name + '\n';
  }
  return lines;
}

}  // namespace stepcast
