#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "gui/look/keys.hpp"
#include "gui/look/transcript.hpp"
#include "gui/look/widgets.hpp"
#include "gui/shell/actions.hpp"
#include "gui/shell/shell_parts.hpp"
#include "model/text/words.hpp"

namespace stepcast {
namespace {

struct Offer {
  std::string name;
  std::string_view keys;
  std::function<void()> act;
};

bool holds_every_word(const std::string& typed, const std::string& name) {
  std::istringstream words(typed);
  for (std::string word; words >> word;) {
    if (!matches(word, name)) return false;
  }
  return true;
}

std::vector<Offer> offers_for(const std::string& typed, Workbench& workbench) {
  std::vector<Offer> offers;
  for (const ShellAction& action : shell_actions()) {
    if (action.id == ActionId::find_command || !action.is_possible(workbench)) continue;
    offers.push_back(
        {std::string(action.name), action.keys, [&] { perform(action.id, workbench); }});
  }
  if (Workspace* workspace = workbench.workspace()) {
    for (const Remedy& remedy : remedies()) {
      offers.push_back({fmt::format("What if: {} ({})", remedy.title, remedy.word), "",
                        [&session = workspace->session, &remedy] { session.apply({&remedy}); }});
    }
  }
  for (const LessonEntry& lesson : workbench.lessons())
    offers.push_back({"Lesson: " + lesson.title, "", [&] { workbench.open_files({lesson.path}); }});
  std::erase_if(offers, [&](const Offer& offer) { return !holds_every_word(typed, offer.name); });
  // "fuse" is first of all the change of that name, and only then a part of others.
  const std::string named = fmt::format("({})", split(trimmed(typed), ' ').back());
  std::ranges::stable_partition(offers, [&](const Offer& offer) { return offer.name.ends_with(named); });
  return offers;
}

// Returns whether it was clicked.
bool draw_offer(const Offer& offer, bool is_chosen) {
  const float right = ImGui::GetCursorScreenPos().x + ImGui::GetContentRegionAvail().x;
  const bool is_clicked = option(offer.name, is_chosen);
  paint_before({right, last_item_box().middle()}, offer.keys);
  return is_clicked;
}

int arrow_steps() {
  return static_cast<int>(ImGui::IsKeyPressed(ImGuiKey_DownArrow)) -
         static_cast<int>(ImGui::IsKeyPressed(ImGuiKey_UpArrow));
}

}  // namespace

bool draw_command_palette(Workbench& workbench, CommandSearch& search,
                          std::function<void()>& chosen) {
  if (!ImGui::IsAnyItemActive() && !ImGui::IsAnyMouseDown()) ImGui::SetKeyboardFocusHere();
  if (text_field("Type a command", search.typed, ImGui::GetContentRegionAvail().x))
    search.place = 0;

  const std::vector<Offer> offers = offers_for(search.typed, workbench);
  const auto count = static_cast<int>(offers.size());
  const int steps = arrow_steps();
  search.place = std::clamp(search.place + steps, 0, std::max(count - 1, 0));
  if (ImGui::BeginChild("commands", {}, ImGuiChildFlags_AlwaysUseWindowPadding)) {
    if (offers.empty()) write_note("No command has those words.");
    for (int i = 0; i < count; ++i) {
      const UsingId id(i);
      const bool is_chosen = i == search.place;
      if (draw_offer(offers[i], is_chosen) || (is_chosen && is_enter_tapped()))
        chosen = offers[i].act;
      if (is_chosen && steps != 0) ImGui::SetScrollHereY();
    }
  }
  ImGui::EndChild();
  return !chosen && !is_tapped(ImGuiKey_Escape);
}

}  // namespace stepcast
