#include "gui/shell/shell.hpp"

#include <imgui_internal.h>
#include <implot.h>
#include <implot_internal.h>

#include <utility>

#include "gui/look/widgets.hpp"
#include "gui/shell/action_parts.hpp"
#include "gui/shell/actions.hpp"
#include "gui/shell/shell_parts.hpp"

namespace stepcast {
namespace {

void draw_current_tab(Workbench& workbench) {
  const OpenTab* tab = workbench.current();
  if (tab == nullptr) {
    draw_welcome(workbench);
    return;
  }
  ImGui::PushID(tab->id);  // so that each tab scrolls by itself
  tab->workspace ? draw_workspace(*tab->workspace) : draw_classroom(*tab->classroom);
  ImGui::PopID();
  if (tab->workspace) {
    if (const auto options = std::exchange(tab->workspace->wanted_options, std::nullopt))
      workbench.reopen(*tab, *options);
  }
  if (tab->workspace && std::exchange(tab->workspace->wants_to_save, false))
    perform(ActionId::save_scenario, workbench);
}

ImVec2 size_of(const Sheet& sheet) {
  if (std::holds_alternative<HelpSheet>(sheet)) return {960, 540};
  return std::holds_alternative<FileDialog>(sheet) ? ImVec2{640, 480} : ImVec2{520, 400};
}

bool begin_sheet(ImVec2 size) {
  const ImVec2 display = ImGui::GetIO().DisplaySize;
  if (!ImGui::IsPopupOpen("sheet")) ImGui::OpenPopup("sheet");
  ImGui::SetNextWindowPos({display.x / 2, display.y / 2}, ImGuiCond_Always, {0.5F, 0.5F});
  ImGui::SetNextWindowSize({std::min(px(size.x), display.x), std::min(px(size.y), display.y)});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {px(18), px(16)});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, px(8));
  ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 1);
  ImGui::GetCurrentContext()->DimBgRatio = 1;  // fading in would take more frames than are drawn
  const bool is_open = ImGui::BeginPopupModal(
      "sheet", nullptr,
      ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove);
  ImGui::PopStyleVar(3);
  return is_open;
}

std::function<void()> answer_of(Workbench& workbench, const FileDialog& dialog) {
  workbench.dialog_folder = dialog.chosen().parent_path();
  return [take = dialog.request().take, path = dialog.chosen().string()] { take(path); };
}

void draw_sheet(Workbench& workbench) {
  Sheet& sheet = workbench.sheet;
  if (std::holds_alternative<std::monostate>(sheet) || !begin_sheet(size_of(sheet))) return;
  bool stays = false;
  std::function<void()> afterwards;
  const char* failure = "That was not done";
  if (auto* dialog = std::get_if<FileDialog>(&sheet)) {
    stays = draw_file_dialog(*dialog);
    if (dialog->request().is_for_saving()) failure = "Nothing was saved";
    if (!dialog->chosen().empty()) afterwards = answer_of(workbench, *dialog);
  } else if (auto* search = std::get_if<CommandSearch>(&sheet)) {
    stays = draw_command_palette(workbench, *search, afterwards);
  } else {
    stays = draw_help();
  }
  if (!stays) {
    sheet = {};
    ImGui::CloseCurrentPopup();
  }
  ImGui::EndPopup();

  if (afterwards) workbench.notices.attempt(failure, afterwards);
}

}  // namespace

void draw_workbench(Workbench& workbench) {
  // A picture shows no message, and nothing that the pointer would bring up.
  workbench.is_posing = !workbench.picture_path.empty();
  if (workbench.is_posing) ImGui::GetCurrentContext()->HoveredWindow = nullptr;

  backdrop([&] {
    const auto draw = [&](void (*part)(Workbench&)) {
      draw_guarded(workbench.notices, [&] { part(workbench); });
    };
    draw(draw_top_bar);
    draw(draw_current_tab);
    if (workbench.is_posing) return;
    draw(act_on_shortcuts);
    draw(draw_messages);
    draw(draw_sheet);
  });
}

void draw_guarded(Notices& notices, const std::function<void()>& draw) {
  ImGuiErrorRecoveryState before;
  ImGui::ErrorRecoveryStoreState(&before);
  if (notices.attempt("Something went wrong", draw)) return;

  // ImGui reports each thing that it closes as a programmer's error, unless a callback takes it.
  ImGuiContext& context = *ImGui::GetCurrentContext();
  context.ErrorCallback = [](ImGuiContext*, void*, const char*) {};
  context.IO.ConfigErrorRecoveryEnableAssert = false;
  context.IO.ConfigErrorRecoveryEnableDebugLog = false;
  context.IO.ConfigErrorRecoveryEnableTooltip = false;
  ImGui::ErrorRecoveryTryToRecoverState(&before);
  context.IO.ConfigErrorRecoveryEnableAssert = true;
  ImPlot::ResetCtxForNextPlot(ImPlot::GetCurrentContext());
}

WindowContent content_of(Workbench& workbench) {
  return {.draw = [&] { draw_workbench(workbench); },
          .poll = [&] { return workbench.poll(); },
          .title = [&] { return workbench.title(); },
          .take_files = [&](const std::vector<std::string>& paths) { workbench.open_files(paths); },
          .after_frame = [&](const TakePng& take) { export_picture_if_due(workbench, take); }};
}

}  // namespace stepcast
