#include "gui/timeline/timeline.hpp"

#include <algorithm>
#include <utility>

#include "gui/look/transcript.hpp"
#include "gui/timeline/parts.hpp"

namespace stepcast {
namespace {

// Home is never shorter than the baseline, so that a step that gets faster is seen to shrink.
void bound_view(const Session& session, TimelineState& state) {
  Nanoseconds longest_cycle = session.baseline().chart.cycle.length();
  Interval content;
  for (const auto& [side, run] : session.runs()) {
    longest_cycle = std::max(longest_cycle, run.chart.cycle.length());
    content = hull_of(content, on_ruler(state, side, run.chart.extent));
  }
  state.view.set_bounds({{}, state.home_length.value_or(longest_cycle * state.home_cycles)},
                        content);
}

// Catches up with what the other panels have done.
void follow_session(const Session& session, TimelineState& state) {
  if (session.has_changed_since(state.revision_seen) && state.shift)
    align_at_selection(session, state);
  bound_view(session, state);

  const int reveals = session.selection().reveals;
  if (std::exchange(state.reveals_seen, reveals) == reveals) return;
  if (const std::optional<Spot> spot = selected_spot(session)) {
    state.view.remember();
    state.view.reveal(on_ruler(state, spot->side, spot->block));
    state.wants_selected_row = true;
  }
}

// Lays the rows out in the current window, under one item that takes the mouse.
TimelineScene set_scene(const Session& session, const TimelineState& state) {
  const ImVec2 at = ImGui::GetCursorScreenPos();
  const float height = ImGui::GetWindowHeight();
  const float names_width = row_names_width(session, state);
  const TimeAxis axis{.range = state.view.range(),
                      .left = at.x + names_width,
                      .width = std::max(ImGui::GetContentRegionAvail().x - names_width, 1.0F)};
  const float top = ImGui::GetWindowPos().y;
  TimelineScene scene{
      .session = session,
      .state = state,
      .axis = axis,
      .frame = {axis.left, top, axis.right(), top + height},
      .groups = arrange_rows(session, {.top = at.y,
                                       .height = height,
                                       .scale = px(1),
                                       .tallest = px(state.is_plain ? 120 : 64),
                                       .for_arrows = state.shows_arrows ? px(28) : 0,
                                       .for_code = code_rows_height(state),
                                       .is_overlaid = state.is_overlaid})};

  const float bottom = scene.groups.empty() ? at.y : scene.groups.back().bottom;
  ImGui::SetCursorScreenPos({axis.left, at.y});
  ImGui::InvisibleButton("rows", {axis.width, std::max(bottom - at.y, height)},
                         ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight |
                             ImGuiButtonFlags_MouseButtonMiddle);
  transcribe_control("time axis", scene.frame);
  return scene;
}

void scroll_to(const Spot& spot, const TimelineScene& scene) {
  const TimelineRow* row = scene.row_of(spot);
  if (row != nullptr && (row->top < scene.frame.top || row->bottom > scene.frame.bottom))
    ImGui::SetScrollFromPosY(row->middle() - scene.frame.top);
}

void draw_group(const TimelineScene& scene, const RowGroup& group) {
  for (const TimelineRow& row : group.rows) {
    if (!scene.is_in_sight(row)) continue;
    if (row.look != RowLook::over)
      fill_box({scene.axis.left, row.top, scene.axis.right(), row.bottom},
               faded(palette().backdrop, 0.5F));
    row.is_queue() ? draw_queue(scene, row) : draw_track(scene, row);
    draw_dimming(scene, row);
    if (scene.state.numbers_steps && !row.is_queue()) draw_step_numbers(scene, row);
  }
}

void draw_pointer(const TimelineScene& scene, ImVec2 mouse) {
  fill_box({mouse.x, scene.frame.top, mouse.x + 1, scene.frame.bottom},
           faded(palette().text, 0.3F));
  if (const std::optional<Spot> spot = scene.spot_at(mouse)) {
    draw_links(scene, *spot, faded(palette().text, 0.7F));
    draw_timeline_tooltip(scene, *spot);
  } else if (const TimelineRow* row = scene.row_at(mouse.y); row != nullptr && row->is_queue()) {
    draw_queue_tooltip(scene, mouse.x);
  }
}

void draw_scene(const TimelineScene& scene, bool is_pointed_at) {
  const TimelineState& state = scene.state;
  const Box& frame = scene.frame;
  ImGui::PushClipRect({frame.left, frame.top}, {frame.right, frame.bottom},
                      /*intersect_with_current_clip_rect=*/true);
  for (const RowGroup& group : scene.groups) draw_group(scene, group);
  draw_code_rows(scene, is_pointed_at);
  if (state.shows_arrows) draw_all_arrows(scene);
  draw_range(scene);
  if (const std::optional<Spot> spot = selected_spot(scene.session))
    draw_links(scene, *spot, palette().text);
  if (state.playhead) draw_playhead(scene, *state.playhead);
  if (is_pointed_at) draw_pointer(scene, ImGui::GetMousePos());
  ImGui::PopClipRect();
}

TimelineScene draw_rows(Session& session, TimelineState& state) {
  const float left = ImGui::GetCursorScreenPos().x;
  if (state.shows_code && session.has_changed_since(state.code_revision))
    state.code = code_levels_of(session.forecast_run());
  TimelineScene scene = set_scene(session, state);
  if (const RowGroup* gpu = find_in(scene.groups, "GPU", &RowGroup::title);
      std::exchange(state.wants_code_rows, false) && gpu != nullptr)
    ImGui::SetScrollFromPosY(gpu->bottom - scene.frame.top, 1);
  const bool is_hovered = ImGui::IsItemHovered();
  follow_mouse(session, state, scene);
  scene.axis.range = state.view.range();
  const float pivot = is_hovered ? ImGui::GetMousePos().x : scene.axis.left + scene.axis.width / 2;
  follow_keys(session, state, scene.axis.time_at(pivot));
  scene.axis.range = state.view.range();

  if (std::exchange(state.wants_selected_row, false)) {
    if (const std::optional<Spot> spot = selected_spot(session)) scroll_to(*spot, scene);
  }
  state.search.update(session, state.pattern);
  if (state.shows_critical_path) state.paths.update(session);
  draw_row_names(scene, left);
  draw_scene(scene, is_hovered && !(state.drag && state.drag->has_moved));
  return scene;
}

}  // namespace

void draw_timeline(Session& session, TimelineState& state) {
  follow_session(session, state);
  if (!state.is_plain) draw_timeline_toolbar(session, state);

  const ImVec2 at = ImGui::GetCursorScreenPos();
  const ImVec2 room = ImGui::GetContentRegionAvail();
  const bool has_room_to_wrap = state.is_plain || room.y > px(300);
  const LegendLines legend = legend_lines(session, room.x, has_room_to_wrap ? 2 : 1);
  const float legend_height = static_cast<float>(legend.size()) *
                              (px(font::caption.size) + ImGui::GetStyle().ItemSpacing.y);

  ImGui::SetCursorScreenPos({at.x, at.y + ruler_height(state)});
  ImGui::BeginChild("rows",
                    {0, std::max(std::floor(room.y - ruler_height(state) - legend_height), 1.0F)});
  const TimelineScene scene = draw_rows(session, state);
  ImGui::EndChild();

  draw_side_key(scene, {at.x, at.y + ruler_height(state) / 2});
  draw_ruler(scene);
  draw_timeline_legend(legend);
}

}  // namespace stepcast
