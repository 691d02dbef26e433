#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "gui/look/keys.hpp"
#include "gui/look/transcript.hpp"
#include "gui/look/widgets.hpp"
#include "gui/shell/actions.hpp"
#include "gui/shell/shell_parts.hpp"
#include "gui/state/job_keys.hpp"
#include "model/text/words.hpp"
#include "sim/session/change_words.hpp"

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

struct PanelControl {
  std::string_view name;
  PanelPage page{};
};

// The sliders, by their labels and their keys.
constexpr auto panel_controls = std::to_array<PanelControl>({
    {"GPU preset"},
    {"SMs, gpu.sms"},
    {"HBM bandwidth, gpu.hbm_bandwidth"},
    {"L2 bandwidth, gpu.l2_bandwidth"},
    {"Shared bandwidth, gpu.shared_bandwidth"},
    {"Launch overhead, host.launch_cost"},
    {"CPU speed, host=2x"},
    {"Batch"},
    {"Sequence"},
    {"Prepare a batch, pipeline.prepare"},
    {"Precision"},
    {"Kernels' speed, kernel:PATTERN=2x"},
    {"GPUs, cluster.gpus", PanelPage::layout},
    {"Sharding, parallel.sharding", PanelPage::layout},
    {"Tensor, parallel.tensor", PanelPage::layout},
    {"Pipeline, parallel.pipeline", PanelPage::layout},
    {"Chunks a stage, parallel.chunks", PanelPage::layout},
    {"Context, parallel.context", PanelPage::layout},
    {"Expert, parallel.expert", PanelPage::layout},
    {"Sequence parallel, parallel.sequence", PanelPage::layout},
    {"Links in a node, cluster.link_bandwidth", PanelPage::layout},
    {"A node's network, cluster.network", PanelPage::layout},
    {"No straggler, no-straggler", PanelPage::layout},
});

Offer offer_to_set(const std::string& key, const std::string& value, Session& session) {
  return {fmt::format("Set: {}={}", key, value), "", [&session, key, value] {
            Choices choices = session.latest_choices();
            set_job_key(key, value, choices);
            session.choose(choices);
          }};
}

void add_controls(Workspace& workspace, std::vector<Offer>& offers) {
  Session& session = workspace.session;
  for (const Remedy& remedy : remedies()) {
    offers.push_back({fmt::format("What if: {} ({})", remedy.title, remedy.word), "",
                      [&session, &remedy] { session.apply({&remedy}); }});
  }
  for (const JobKey& key : job_keys_of(session)) {
    for (const std::string_view value : key.options)
      offers.push_back(offer_to_set(key.key, std::string(value), session));
    if (!key.options.empty()) continue;
    offers.push_back({"Go to: " + key.key, "", [&workspace, sought = key.key] {
                        workspace.page = PanelPage::job;
                        workspace.sought_key = sought;
                      }});
  }
  for (const PanelControl& control : panel_controls) {
    if (control.page == PanelPage::what_if || !session.forecast().is_of_own_kernels())
      offers.push_back(
          {fmt::format("Go to: {}", control.name), "", [&] { workspace.page = control.page; }});
  }
  for (const View view : enum_values<View>())
    offers.push_back({fmt::format("View: {}", title_of(view)), "",
                      [&workspace, view] { workspace.views.shown = view; }});
}

// What was typed may be a what-if with its factor, or any setting with its value.
void add_typed(const std::string& typed, Session& session, std::vector<Offer>& offers) {
  const std::size_t equals = typed.find('=');
  if (equals == 0 || equals == std::string::npos || equals + 1 == typed.size()) return;
  if (typed.ends_with('x') || typed.ends_with("×")) {
    offers.insert(offers.begin(), {"What if: " + typed, "", [&session, typed] {
                                     Choices choices = session.latest_choices();
                                     choices.changes = with_words(choices.changes, {typed});
                                     session.choose(choices);
                                   }});
  }
  const Setting setting = parse_setting(typed);
  Offer offer = offer_to_set(setting.key, setting.value, session);
  if (!contains(offers, offer.name, &Offer::name)) offers.push_back(std::move(offer));
}

std::vector<Offer> offers_for(const std::string& typed, Workbench& workbench) {
  std::vector<Offer> offers;
  for (const ShellAction& action : shell_actions()) {
    if (action.id == ActionId::find_command || !action.is_possible(workbench)) continue;
    offers.push_back(
        {std::string(action.name), action.keys, [&] { perform(action.id, workbench); }});
  }
  Workspace* workspace = workbench.workspace();
  if (workspace != nullptr) add_controls(*workspace, offers);
  for (const LessonEntry& lesson : workbench.lessons())
    offers.push_back({"Lesson: " + lesson.title, "", [&] { workbench.open_files({lesson.path}); }});
  std::erase_if(offers, [&](const Offer& offer) { return !holds_every_word(typed, offer.name); });
  // "fuse" is first of all the change of that name, and only then a part of others.
  const std::string named = fmt::format("({})", split(trimmed(typed), ' ').back());
  std::ranges::stable_partition(offers,
                                [&](const Offer& offer) { return offer.name.ends_with(named); });
  if (workspace != nullptr) add_typed(std::string(trimmed(typed)), workspace->session, offers);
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
