#include "gui/look/keys.hpp"
#include "gui/look/widgets.hpp"
#include "gui/shell/actions.hpp"
#include "gui/shell/shell_parts.hpp"
#include "gui/timeline/keys.hpp"

namespace stepcast {
namespace {

void draw_heading(std::string_view title) {
  ImGui::Dummy({0, px(2)});
  write(title, font::heading);
  ImGui::Separator();
}

void draw_key(std::string_view keys, std::string_view meaning) {
  const float left = ImGui::GetCursorPosX();
  write(keys, font::caption, palette().accent);
  ImGui::SameLine();
  ImGui::SetCursorPosX(std::max(ImGui::GetCursorPosX(), left + px(160)));
  write_note(meaning, palette().text);
}

void draw_left_column() {
  draw_heading("Workbench");
  for (const ShellAction& action : shell_actions())
    draw_key(action.keys, action.name.substr(0, action.name.find("…")));
  draw_heading("What-if");
  draw_key("Ctrl+Z", "Undo");
  draw_key("Ctrl+Shift+Z, Ctrl+Y", "Redo");
  draw_key("Right click on a slider", "Return it to its mark");
  draw_heading("Lessons");
  draw_key("Space", "Play or pause");
  draw_key("Page Up, Page Down", "Previous or next step");
  draw_key("1 to 4", "Choose an answer, or a capture");
}

}  // namespace

bool draw_help() {
  write("Keys and gestures", font::lead);
  align_right(button_width("Close"));
  const bool is_f1_again =
      ImGui::IsKeyPressed(ImGuiKey_F1, /*repeat=*/false) && !ImGui::IsWindowAppearing();
  const bool closes = button("Close") || is_tapped(ImGuiKey_Escape) || is_f1_again;

  ImGui::PushStyleVarX(ImGuiStyleVar_CellPadding, px(16));
  if (ImGui::BeginTable("keys", 2, ImGuiTableFlags_SizingStretchSame)) {
    ImGui::TableNextColumn();
    draw_left_column();
    ImGui::TableNextColumn();
    draw_heading("Timeline");
    for (const auto& [keys, meaning] : timeline_keys()) draw_key(keys, meaning);
    ImGui::EndTable();
  }
  ImGui::PopStyleVar();
  return !closes;
}

}  // namespace stepcast
