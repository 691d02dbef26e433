#include "gui/platform/physical_keys.hpp"

#include <GLFW/glfw3.h>

#include <string_view>

namespace stepcast {
namespace {

// As the backend does, this leaves a key that types no ASCII with the name of its place.
ImGuiKey key_at(int place, ImGuiKey name_of_place) {
  const char* name = glfwGetKeyName(place, 0);
  const std::string_view typed = name != nullptr ? name : "";
  if (typed == ",") return ImGuiKey_Comma;
  const bool is_letter = typed.size() == 1 && typed[0] >= 'a' && typed[0] <= 'z';
  return is_letter ? static_cast<ImGuiKey>(ImGuiKey_A + (typed[0] - 'a')) : name_of_place;
}

}  // namespace

MovementKeys movement_keys() {
  const bool has_window = ImGui::GetIO().BackendPlatformName != nullptr;
  if (!has_window) return {};
  return {.w = key_at(GLFW_KEY_W, ImGuiKey_W),
          .a = key_at(GLFW_KEY_A, ImGuiKey_A),
          .s = key_at(GLFW_KEY_S, ImGuiKey_S),
          .d = key_at(GLFW_KEY_D, ImGuiKey_D)};
}

}  // namespace stepcast
