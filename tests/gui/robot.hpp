#pragma once

#include <imgui.h>

#include <functional>
#include <string>
#include <string_view>

#include "gui/look/theme.hpp"
#include "gui/look/transcript.hpp"
#include "gui/state/task.hpp"

namespace stepcast {

// Works the real panels with a mouse and keys, on a display that nothing renders. After each action
// it draws a frame more, so that what it then sees is the action's result.
class Robot {
 public:
  struct Display {
    ImVec2 size{1280, 720};
    float scale = 1;
  };

  // `draw` submits a whole frame, and `poll`, if there is one, comes before each.
  explicit Robot(std::function<void()> draw, std::function<Polled()> poll = {});
  Robot(std::function<void()> draw, std::function<Polled()> poll, const Display& display);

  // Each frame is a sixtieth of a second.
  void draw_frames(int count = 1);
  // Draws until nothing is busy.
  void wait();

  void move_to(ImVec2 place);
  void click_at(ImVec2 place, ImGuiMouseButton button = ImGuiMouseButton_Left);
  void drag(ImVec2 from, ImVec2 to, ImGuiMouseButton button = ImGuiMouseButton_Left);
  void hold(ImGuiMouseButton button, bool is_down);
  void hold(ImGuiKey key, bool is_down);
  void turn_wheel(float notches);
  void press(ImGuiKeyChord chord);
  void type(const char* text);

  // The control with that label, or else the text; the n-th of several. The test fails without one.
  Box find(std::string_view label, int skip = 0) const;
  // A place in it, from zero at its left to one at its right.
  ImVec2 place_in(std::string_view label, float across = 0.5F) const;
  void click(std::string_view label, int skip = 0);
  void slide(std::string_view label, float from, float to);

  // Whether any text in sight holds `part`, in a window whose name holds `window`.
  bool sees(std::string_view part, std::string_view window = "") const;
  // All that is in sight, a line each.
  std::string text(std::string_view window = "") const;
  // What is cut off, and which windows need scrolling apart from those named; a line each.
  std::string faults(std::initializer_list<std::string_view> may_scroll = {}) const;

 private:
  std::function<void()> draw_;
  std::function<Polled()> poll_;
  Polled polled_{};
  Theme theme_;
  Transcript transcript_;
};

}  // namespace stepcast
