#pragma once

// ImGui's controls in stepcast's look. Each returns whether the user has just worked it. Labels are
// plain text, even one from a file; two alike in one window need a UsingId each.

#include <cmath>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "gui/look/text.hpp"
#include "model/non_copyable.hpp"

namespace stepcast {

// ImGui reads "##" in a label as the start of an id, and "###" in an id as the end of what counts.
// So labels are painted, and ImGui gets only their hashes.
class UsingId : NonCopyable {
 public:
  explicit UsingId(std::string_view id) {
    ImGui::PushID(static_cast<int>(std::hash<std::string_view>{}(id)));
  }
  explicit UsingId(std::size_t place) { ImGui::PushID(static_cast<int>(place)); }
  ~UsingId() { ImGui::PopID(); }
};

enum class Emphasis {
  plain,
  strong,  // the one thing to do next
  chosen,  // a toggle that is on
};

struct ButtonLook {
  Emphasis emphasis{};
  bool is_enabled = true;
  float width = 0;  // zero fits the label
};

bool button(std::string_view label, const ButtonLook& look = {});
inline float control_height() { return std::round(px(23)); }
float button_width(std::string_view label);

// A button that stays down.
bool toggle(std::string_view label, bool& is_on);
bool checkbox(std::string_view label, bool& is_on);

// Buttons side by side, of which one is down. They share `width`, or else each fits its label.
bool segments(std::span<const std::string_view> labels, std::size_t& chosen, float width = 0);

// A row of titles, with a line under the chosen one.
bool tabs(std::span<const std::string_view> labels, std::size_t& chosen);

// While it is open, `options` draws its rows. `name` is not shown.
void dropdown(std::string_view name, std::string_view shown, float width,
              const std::function<void()>& options);
// A row of a dropdown, a menu or a list.
bool option(std::string_view label, bool is_chosen = false);

// True at each edit.
bool text_field(std::string_view placeholder, std::string& text, float width);

// A field that shows `value` until it is clicked. Gives what was typed, once that is entered or
// left.
std::optional<std::string> entry_field(std::string_view name, std::string value, float width);

// A rounded panel. A size of zero takes the room that is left.
void card(const char* name, ImVec2 size, const std::function<void()>& draw,
          ImGuiChildFlags flags = ImGuiChildFlags_None);

// The window behind all cards, which covers the display.
void backdrop(const std::function<void()>& draw);
// Between cards.
inline float gutter() { return px(6); }

// Puts the next items, which are `width` wide together, at the right end of this line.
void align_right(float width);

}  // namespace stepcast
