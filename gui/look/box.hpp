#pragma once

#include <imgui.h>

#include "gui/look/palette.hpp"

namespace stepcast {

struct Box {
  float left{};
  float top{};
  float right{};
  float bottom{};

  float width() const { return right - left; }
  float middle() const { return (top + bottom) / 2; }
};

inline Box last_item_box() {
  const ImVec2 least = ImGui::GetItemRectMin();
  const ImVec2 most = ImGui::GetItemRectMax();
  return {least.x, least.y, most.x, most.y};
}

inline void fill_box(Box box, Colour colour, float rounding = 0) {
  ImGui::GetWindowDrawList()->AddRectFilled({box.left, box.top}, {box.right, box.bottom}, colour,
                                            rounding);
}

}  // namespace stepcast
