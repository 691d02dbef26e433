#include "gui/panels/workspace.hpp"

#include <algorithm>
#include <cmath>

#include "gui/look/transcript.hpp"
#include "gui/look/widgets.hpp"
#include "gui/panels/panels.hpp"

namespace stepcast {
namespace {

// The gutter between the timeline and the views, which share `height`.
void draw_splitter(float& share, float height) {
  const ImVec2 below = ImGui::GetCursorScreenPos();
  ImGui::SetCursorScreenPos({below.x, below.y - gutter()});
  ImGui::InvisibleButton("splitter", {ImGui::GetContentRegionAvail().x, gutter()});
  transcribe_control("splitter");
  if (ImGui::IsItemHovered() || ImGui::IsItemActive())
    ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeNS);
  if (ImGui::IsItemActive())
    share = std::clamp(share + ImGui::GetIO().MouseDelta.y / height, 0.25F, 0.8F);

  const Box box = last_item_box();
  const float middle = box.centre();
  canvas().AddLine({middle - px(16), box.middle()}, {middle + px(16), box.middle()}, palette().grey,
                   px(1.5F));
  ImGui::SetCursorScreenPos(below);
}

void draw_results(Workspace& workspace) {
  Session& session = workspace.session;
  // The advice and the details make one column, at the right.
  const float width = ImGui::GetContentRegionAvail().x;
  const float left_width =
      width - std::round(std::clamp(0.31F * width, px(280), px(440))) - gutter();

  const float answer_height = std::round(px(166));
  card("answer", {left_width, answer_height}, [&] {
    draw_summary(session);
    ImGui::Dummy({0, 0});
    draw_step_parts(session);
  });
  ImGui::SameLine(0, gutter());
  card("advice", {0, answer_height}, [&] { draw_advice(session, workspace.advisor); });

  if (!workspace.views.is_enlarged) {
    const float height = ImGui::GetContentRegionAvail().y;
    card("timeline", {0, std::round(workspace.timeline_share * height)}, [&] {
      draw_step_strip(session.source(), workspace.wanted_options);
      draw_timeline(session, workspace.timeline);
    });
    draw_splitter(workspace.timeline_share, height);
  }
  card("views", {left_width, 0}, [&] { draw_views(session, workspace.views); });
  ImGui::SameLine(0, gutter());
  card("details", {}, [&] {
    workspace.statistics.follow(session, workspace.timeline);
    workspace.statistics.is_latest(session)
        ? draw_range_details(session, workspace.statistics.sums())
        : draw_details(session);
  });
}

}  // namespace

PanelPage first_page_for(const Session& session) {
  const Run& run = session.forecast_run();
  if (run.machine.gpus > 1) return PanelPage::layout;
  return run.memory && !run.memory->fits ? PanelPage::job : PanelPage::what_if;
}

Polled Workspace::poll() {
  const Polled forecasting = session.poll();
  // A moving slider needs the cores more than advice that is about to be stale.
  session.is_waiting() ? advisor.withdraw()
                       : advisor.ask({session.source().subject, session.choices()});
  return std::max({forecasting, advisor.poll(), views.poll()});
}

void draw_workspace(Workspace& workspace) {
  // A tall window has room for the job's code from the start.
  if (!std::exchange(workspace.has_been_drawn, true))
    workspace.timeline.shows_code = ImGui::GetIO().DisplaySize.y >= px(1000);
  // The controls come first, so that the rest shows a change in the frame that makes it.
  card("what-if", {std::round(px(240)), 0}, [&] { draw_what_if(workspace); });
  ImGui::SameLine(0, gutter());
  ImGui::BeginGroup();
  draw_results(workspace);
  ImGui::EndGroup();
}

}  // namespace stepcast
