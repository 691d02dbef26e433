#pragma once

#include <imgui.h>

namespace stepcast {

// What ImGui calls the keys that sit where a US keyboard has W, A, S and D.
struct MovementKeys {
  ImGuiKey w = ImGuiKey_W;
  ImGuiKey a = ImGuiKey_A;
  ImGuiKey s = ImGuiKey_S;
  ImGuiKey d = ImGuiKey_D;
};

// GLFW names keys by their place, but ImGui's backend renames each after the letter that it types.
// On a French keyboard, these are Z, Q, S and D.
MovementKeys movement_keys();

}  // namespace stepcast
