// The what-if panel's Job page: a field or a list for each key.

#include "gui/look/text.hpp"
#include "gui/look/widgets.hpp"
#include "gui/panels/panels.hpp"
#include "gui/state/job_keys.hpp"

namespace stepcast {
namespace {

void adjust_key(const JobKey& key, Choices& wanted) {
  const float width = std::round(px(key.options.empty() ? 70 : 104));
  const ImVec2 at = ImGui::GetCursorScreenPos();
  const float room = ImGui::GetContentRegionAvail().x - width;
  const bool is_set = contains(wanted.overrides.settings, key.key, &Setting::key);
  // The sections of "pipeline.log_loss_every" and its like leave no room for the rest.
  ImGui::Dummy({room, control_height()});
  hint(key.key + (is_set ? ". A right click goes back to the input's own." : ""));
  if (ImGui::IsItemClicked(ImGuiMouseButton_Right)) wanted.unset(key.key);
  paint_within(room - px(4), {at.x, last_item_box().middle()},
               key.key.substr(key.key.find('.') + 1), font::caption,
               is_set ? palette().accent : palette().quiet_text);
  ImGui::SameLine(0, 0);
  if (key.options.empty()) {
    if (const std::optional<std::string> typed = entry_field(key.key, key.value, width))
      set_job_key(key.key, *typed, wanted);
    return;
  }
  dropdown(key.key, key.value, width, [&] {
    for (const std::string_view each : key.options) {
      if (option(each, each == key.value)) set_job_key(key.key, std::string(each), wanted);
    }
  });
}

}  // namespace

void adjust_recomputation(Changes& changes) {
  constexpr std::array<std::optional<Recompute>, 3> ways{std::nullopt, Recompute::full,
                                                         Recompute::none};
  auto chosen = static_cast<std::size_t>(std::ranges::find(ways, changes.recompute) - ways.begin());
  write("Recomputation", font::caption, palette().quiet_text);
  if (segments(names("as traced", "on", "off"), chosen, ImGui::GetContentRegionAvail().x))
    changes.recompute = ways.at(chosen);
}

void adjust_keys(const Session& session, std::string& sought, Choices& wanted) {
  for (const JobKey& key : job_keys_of(session)) {
    if (key.key == sought && key.options.empty()) ImGui::SetKeyboardFocusHere();
    adjust_key(key, wanted);
  }
  sought.clear();
  write_note("Ctrl+Shift+P takes any other KEY=VALUE.");
}

}  // namespace stepcast
