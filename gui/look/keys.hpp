#pragma once

#include <imgui.h>

namespace stepcast {

// False while the user types, or has a menu or a sheet open.
inline bool are_keys_free() {
  return !ImGui::GetIO().WantTextInput && !ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup);
}

// Once for each press, however long the key is held.
inline bool is_tapped(ImGuiKey key) { return ImGui::IsKeyPressed(key, /*repeat=*/false); }

inline bool is_enter_tapped() {
  return is_tapped(ImGuiKey_Enter) || is_tapped(ImGuiKey_KeypadEnter);
}

}  // namespace stepcast
