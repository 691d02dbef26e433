#include "gui/panels/desk.hpp"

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
  const float middle = (box.left + box.right) / 2;
  ImGui::GetWindowDrawList()->AddLine({middle - px(16), box.middle()},
                                      {middle + px(16), box.middle()}, palette().grey, px(1.5F));
  ImGui::SetCursorScreenPos(below);
}

void draw_results(Desk& desk) {
  Study& study = desk.study;
  // The advice and the details make one column, at the right.
  const float width = ImGui::GetContentRegionAvail().x;
  const float left_width =
      width - std::round(std::clamp(0.31F * width, px(280), px(440))) - gutter();

  const float answer_height = std::round(px(166));
  card("answer", {left_width, answer_height}, [&] {
    draw_summary(study);
    ImGui::Dummy({0, 0});
    draw_step_parts(study);
  });
  ImGui::SameLine(0, gutter());
  card("advice", {0, answer_height}, [&] { draw_advice(study, desk.advisor); });

  if (!desk.views.is_enlarged) {
    const float height = ImGui::GetContentRegionAvail().y;
    card("timeline", {0, std::round(desk.timeline_share * height)},
         [&] { draw_timeline(study, desk.timeline); });
    draw_splitter(desk.timeline_share, height);
  }
  card("views", {left_width, 0}, [&] { draw_views(study, desk.views); });
  ImGui::SameLine(0, gutter());
  card("details", {}, [&] { draw_details(study); });
}

}  // namespace

Polled Desk::poll() {
  advisor.ask({study.source().subject, study.choices()});
  return std::max(advisor.poll(), views.poll());
}

void draw_desk(Desk& desk) {
  // The controls come first, so that the rest shows a change in the frame that makes it.
  card("what-if", {std::round(px(240)), 0}, [&] { draw_what_if(desk); });
  ImGui::SameLine(0, gutter());
  ImGui::BeginGroup();
  draw_results(desk);
  ImGui::EndGroup();
}

}  // namespace stepcast
