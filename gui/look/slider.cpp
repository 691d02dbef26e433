#include "gui/look/slider.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "gui/look/text.hpp"
#include "gui/look/transcript.hpp"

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

void paint_track(float from, float to, float y, float knob, float mark, bool is_hot) {
  ImDrawList& canvas = *ImGui::GetWindowDrawList();
  const float knob_x = std::lerp(from, to, knob);
  const float mark_x = std::round(std::lerp(from, to, mark));
  canvas.AddRectFilled({from, y - px(2)}, {to, y + px(2)}, palette().control_hovered, px(2));
  canvas.AddRectFilled({std::min(mark_x, knob_x), y - px(2)}, {std::max(mark_x, knob_x), y + px(2)},
                       palette().blue);
  canvas.AddRectFilled({mark_x - px(1), y - px(5)}, {mark_x + px(1), y + px(5)}, palette().grey);
  canvas.AddCircleFilled({knob_x, y}, px(is_hot ? 6.5F : 5.5F),
                         ImGui::GetColorU32(palette().accent));
}

}  // namespace

bool slider(const char* label, const std::string& value_text, double& value,
            SliderRange<double> range) {
  // A machine or a workload beyond the usual range widens it.
  range.least = std::min(range.least, range.marked);
  range.most = std::max(range.most, range.marked);

  const ImVec2 at = ImGui::GetCursorScreenPos();
  const float width = ImGui::GetContentRegionAvail().x;
  const float from = at.x + px(6);
  const float to = at.x + width - px(6);
  paint_text({at.x, at.y + px(7)}, label, font::caption, palette().quiet_text);
  paint_text({at.x + width - width_of(value_text, font::caption), at.y + px(7)}, value_text,
             font::caption, palette().text);

  const double before = value;
  ImGui::SetCursorScreenPos({at.x, at.y + px(15)});
  ImGui::InvisibleButton(label, {width, px(14)});
  transcribe_control(label);
  if (ImGui::IsItemActive() && ImGui::IsMousePosValid()) {
    value = value_at(std::clamp((ImGui::GetMousePos().x - from) / (to - from), 0.0F, 1.0F), range);
  }
  if (ImGui::IsItemClicked(ImGuiMouseButton_Right)) value = range.marked;
  paint_track(from, to, std::round(at.y + px(22)), position_of(value, range),
              position_of(range.marked, range), ImGui::IsItemHovered() || ImGui::IsItemActive());
  return value != before;
}

}  // namespace stepcast
