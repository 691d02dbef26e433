#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "gui/look/keys.hpp"
#include "gui/look/widgets.hpp"
#include "gui/panels/panels.hpp"
#include "model/ranges.hpp"
#include "report/wording.hpp"

namespace stepcast {
namespace {

void section(std::string_view title) {
  ImGui::Dummy({0, px(1)});
  write(title, font::heading);
}

// What it did, once it has been asked for, and until then what it would alter in the job.
std::string about(Change change, const Forecast& forecast) {
  const auto effect = std::ranges::find(forecast.effects, change, &Effect::change);
  if (effect != forecast.effects.end()) return evidence_text(*effect);
  return std::string(std::ranges::find(remedies(), change, &Remedy::change)->alters);
}

void adjust_switches(std::span<const Switch> listed, const Session& session,
                     const Defaults& defaults, Choices& wanted) {
  const float column = ImGui::GetContentRegionAvail().x / 2;
  const float second_column = ImGui::GetCursorPosX() + column;
  const auto is_short = [&](const Switch& each) {
    return width_of(each.label, font::caption) + px(20) <= column;
  };
  bool starts_line = true;
  for (const Switch& each : listed) {
    if (!starts_line && is_short(each)) ImGui::SameLine(second_column);
    starts_line = !starts_line || !is_short(each);
    bool has_it = is_on(each, session);
    if (checkbox(each.label, has_it)) defaults.set_switch(each, has_it, wanted);
    hint(about(each.change, session.forecast()));
  }
}

// Why what was asked has not been done.
std::vector<std::string> refusals_of(const Session& session) {
  std::vector<std::string> lines = session.forecast().caveats;
  if (!session.refusal().empty()) lines.insert(lines.begin(), session.refusal());
  for (const Effect& effect : session.forecast().effects) {
    if (!effect.applies())
      lines.push_back(fmt::format("{}: {}", enum_name(effect.change), evidence_text(effect)));
  }
  return lines;
}

// Their room is taken from the controls', so that they are in sight however those are scrolled.
float height_for(const std::vector<std::string>& notes) {
  const UsingFont in_font(font::caption);
  const float width = ImGui::GetContentRegionAvail().x;
  const float needed = sum_of(notes, [&](const std::string& note) {
    return ImGui::CalcTextSize(note.c_str(), nullptr, false, width).y + px(4);
  });
  return std::ceil(std::min(needed, ImGui::GetContentRegionAvail().y / 4));
}

// Such as "stepcast predict mlp.yaml --what-if fuse".
std::string command_line_of(const Session& session) {
  return "stepcast predict " + shell_line(words_of(session.inquiry()));
}

// Of `count` buttons that share a line.
float shared_width(float count) {
  return std::floor((ImGui::GetContentRegionAvail().x + px(4)) / count - px(4));
}

void draw_history_buttons(Session& session) {
  const float width = shared_width(4);
  const auto press = [&](std::string_view label, bool is_enabled, std::string_view meaning) {
    const bool is_pressed = button(label, {.is_enabled = is_enabled, .width = width});
    hint(meaning);
    return is_pressed;
  };
  if (press("Pin", true, "Make this the baseline, and hold further changes against it."))
    session.pin_baseline();
  ImGui::SameLine(0, px(4));
  if (press("Undo", session.can_undo(), "Ctrl+Z")) session.undo();
  ImGui::SameLine(0, px(4));
  if (press("Redo", session.can_redo(), "Ctrl+Shift+Z")) session.redo();
  ImGui::SameLine(0, px(4));
  if (press("Reset", session.can_reset(), "Go back to what the file says.")) session.reset();
}

void draw_sharing_buttons(Workspace& workspace) {
  const float width = shared_width(2);
  workspace.wants_to_save |= button("Save scenario", {.width = width});
  hint("As a YAML file, which opens here and with predict, advise and sweep.");
  ImGui::SameLine(0, px(4));

  const bool is_copied = workspace.copied_revision == workspace.session.revision();
  if (button(is_copied ? "Copied" : "Copy command", {.width = width})) {
    ImGui::SetClipboardText(command_line_of(workspace.session).c_str());
    workspace.copied_revision = workspace.session.revision();
  }
  if (ImGui::IsItemHovered()) hint(command_line_of(workspace.session));
}

void follow_keys(Session& session) {
  if (!are_keys_free()) return;
  if (ImGui::IsKeyChordPressed(ImGuiMod_Ctrl | ImGuiKey_Z)) session.undo();
  if (ImGui::IsKeyChordPressed(ImGuiMod_Ctrl | ImGuiMod_Shift | ImGuiKey_Z) ||
      ImGui::IsKeyChordPressed(ImGuiMod_Ctrl | ImGuiKey_Y)) {
    session.redo();
  }
}

void adjust_one_gpu(Workspace& workspace, Choices& wanted) {
  const Session& session = workspace.session;
  adjust_gpu(workspace.defaults, wanted);
  section("Host");
  adjust_host(workspace.defaults, wanted);
  section("Job");
  adjust_job(session, workspace.defaults, wanted);
  section("Changes");
  adjust_switches(switches, session, workspace.defaults, wanted);
  adjust_kernel_speed(workspace.kernel_pattern, wanted);
}

void adjust_model(Workspace& workspace, Choices& wanted) {
  const Session& session = workspace.session;
  adjust_switches(model_switches, session, workspace.defaults, wanted);
  if (!session.forecast().workload) adjust_recomputation(wanted.changes);
  section("Keys");
  adjust_keys(session, workspace.sought_key, wanted);
}

void draw_heading(Workspace& workspace) {
  constexpr auto titles = names("What if", "Job", "Layout");
  const std::size_t pages = workspace.session.forecast().is_of_own_kernels() ? 2 : 3;
  std::size_t page = static_cast<std::size_t>(workspace.page) % pages;
  tabs(std::span(titles).first(pages), page);
  workspace.page = static_cast<PanelPage>(page);
}

void draw_controls(Workspace& workspace) {
  Session& session = workspace.session;
  workspace.defaults.follow(session);
  Choices wanted = session.latest_choices();
  switch (workspace.page) {
    case PanelPage::what_if: adjust_one_gpu(workspace, wanted); break;
    case PanelPage::job: adjust_model(workspace, wanted); break;
    case PanelPage::layout: adjust_cluster(session, workspace.defaults, wanted); break;
  }
  session.drag_to(wanted);
  if (!ImGui::IsAnyItemActive()) session.release();
}

}  // namespace

void draw_what_if(Workspace& workspace) {
  const UsingSpacing close(px(4));
  draw_heading(workspace);
  const float buttons_height = 2 * std::ceil(control_height() + px(4));
  const std::vector<std::string> refusals = refusals_of(workspace.session);
  const float notes_height = height_for(refusals);
  ImGui::BeginChild("controls",
                    {0, -buttons_height - (refusals.empty() ? 0 : notes_height + px(4))});
  draw_controls(workspace);
  ImGui::EndChild();
  if (!refusals.empty()) {
    ImGui::BeginChild("controls' refusals", {0, notes_height});
    for (const std::string& line : refusals) write_note(line, palette().warning);
    ImGui::EndChild();
  }
  if (!workspace.session.is_waiting()) {
    draw_history_buttons(workspace.session);
  } else if (button("Forecasting… Cancel", {.width = ImGui::GetContentRegionAvail().x})) {
    workspace.session.stop_waiting();
  }
  draw_sharing_buttons(workspace);
  follow_keys(workspace.session);
}

}  // namespace stepcast
