#include "gui/look/slider.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "gui/look/keys.hpp"
#include "gui/look/text.hpp"
#include "gui/look/transcript.hpp"
#include "gui/look/widgets.hpp"
#include "model/text/document.hpp"

namespace stepcast {
namespace {

// No ratio reaches zero, so a range that starts there covers three powers of ten and then drops.
double floor_of(SliderRange<double> range) {
  return range.least > 0 ? range.least : range.most / 1000;
}

// From zero at the left end to one at the right.
float position_of(double value, SliderRange<double> range) {
  const double floor = floor_of(range);
  if (range.most <= floor) return 0;
  return static_cast<float>(std::log(std::clamp(value, floor, range.most) / floor) /
                            std::log(range.most / floor));
}

double value_at(float position, SliderRange<double> range) {
  if (std::abs(position - position_of(range.marked, range)) < 0.012F) return range.marked;
  if (position <= 0) return range.least;
  const double value = floor_of(range) * std::pow(range.most / floor_of(range), position);
  // Through text, so that a command line that gives these digits means the very same number.
  return std::stod(fmt::format("{:.3g}", value));
}

// The value's text, which opens a field. Returns whether a value was entered there.
bool take_typed(const char* label, Box box, const std::string& value_text, double& value,
                const ReadValue& read) {
  static std::string typed;  // only one field is open at a time
  const UsingId id(label);
  ImGui::SetCursorScreenPos({box.left, box.top});
  if (ImGui::InvisibleButton("value", {box.width(), box.height()})) {
    typed.clear();
    ImGui::OpenPopup("typing");
  }
  transcribe_control(fmt::format("type {}", label));
  if (ImGui::IsItemHovered()) ImGui::SetMouseCursor(ImGuiMouseCursor_TextInput);
  if (!ImGui::BeginPopup("typing")) return false;

  if (!ImGui::IsAnyItemActive() && !ImGui::IsAnyMouseDown()) ImGui::SetKeyboardFocusHere();
  text_field(value_text, typed, px(230));
  bool is_entered = false;
  try {
    const double entered = typed.empty() ? value : read(typed, {label});
    is_entered = is_enter_tapped();
    if (is_entered) value = entered;
  } catch (const InputError& error) {
    write_note(error.what(), palette().warning);
  }
  if (is_entered || is_tapped(ImGuiKey_Escape)) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
  return is_entered;
}

}  // namespace

double read_number(const std::string& text, const Location& at) {
  constexpr double largest = 1e12;
  const std::string digits = text.substr(0, std::min(text.find('x'), text.find("×")));
  const Node node{.kind = Node::Kind::scalar, .key = "this", .text = digits, .at = at};
  return std::min(node.positive_number(), largest);
}

void paint_track(Box box, float from, float knob, float radius) {
  const auto x_at = [&](float share) { return std::lerp(box.left, box.right, share); };
  const float y = std::round(box.middle());
  fill_box({box.left, y - px(2), box.right, y + px(2)}, palette().control_hovered, px(2));
  fill_box({x_at(std::min(from, knob)), y - px(2), x_at(std::max(from, knob)), y + px(2)},
           palette().blue, px(2));
  canvas().AddCircleFilled({x_at(knob), y}, radius, ImGui::GetColorU32(palette().accent));
}

SliderMove slider(const char* label, const std::string& value_text, double& value,
                  SliderRange<double> range, const ReadValue& read) {
  // A machine or a workload beyond the usual range widens it.
  range.least = std::min(range.least, range.marked);
  range.most = std::max(range.most, range.marked);

  const ImVec2 at = ImGui::GetCursorScreenPos();
  const float width = ImGui::GetContentRegionAvail().x;
  const float from = at.x + px(6);
  const float to = at.x + width - px(6);
  paint_text({at.x, at.y + px(7)}, label);
  paint_before({at.x + width, at.y + px(7)}, value_text, font::caption, palette().text);

  const double before = value;
  const Box of_text{at.x + width - std::max(width_of(value_text, font::caption), px(40)), at.y,
                    at.x + width, at.y + px(14)};
  const bool is_typed = take_typed(label, of_text, value_text, value, read);
  ImGui::SetCursorScreenPos({at.x, at.y + px(15)});
  ImGui::InvisibleButton(label, {width, px(14)});
  transcribe_control(label);
  if (ImGui::IsItemActive() && ImGui::IsMousePosValid()) {
    value = value_at(std::clamp((ImGui::GetMousePos().x - from) / (to - from), 0.0F, 1.0F), range);
  }
  if (ImGui::IsItemClicked(ImGuiMouseButton_Right)) value = range.marked;
  const float mark = position_of(range.marked, range);
  const float mark_x = std::round(std::lerp(from, to, mark));
  const Box tick{mark_x - px(1), at.y + px(17), mark_x + px(1), at.y + px(27)};
  fill_box(tick, palette().grey);
  const bool is_hot = ImGui::IsItemHovered() || ImGui::IsItemActive();
  paint_track({from, tick.top, to, tick.bottom}, mark, position_of(value, range),
              px(is_hot ? 6.5F : 5.5F));
  if (value == before) return SliderMove::none;
  return is_typed ? SliderMove::typed : SliderMove::dragged;
}

}  // namespace stepcast
