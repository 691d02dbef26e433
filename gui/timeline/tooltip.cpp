#include "gui/look/text.hpp"
#include "gui/timeline/parts.hpp"

namespace stepcast {

void draw_tooltip(const Details& details) {
  if (!ImGui::BeginTooltip()) return;
  ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, px(4));
  ImGui::PushTextWrapPos(px(440));
  write(details.title, font::heading);
  write(details.subtitle, font::caption, palette().quiet_text);

  ImGui::Separator();
  for (const auto& [label, value] : details.facts) {
    write(label, font::body, palette().quiet_text);
    ImGui::SameLine(px(100));
    write(value);
  }
  if (!details.cost_terms.empty()) ImGui::Separator();
  for (const std::string& term : details.cost_terms) write(term, font::caption);
  if (!details.recorded_name.empty()) {
    ImGui::Separator();
    write(details.recorded_name, font::code, palette().quiet_text);
  }

  ImGui::PopTextWrapPos();
  ImGui::PopStyleVar();
  ImGui::EndTooltip();
}

}  // namespace stepcast
