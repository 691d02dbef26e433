#include "gui/timeline/timeline.hpp"

#include "gui/timeline/parts.hpp"

namespace stepcast {
void draw_timeline(Study& study, TimelineState& state) {
  const Chart& chart = study.forecast_run().chart;
  const Nanoseconds length = state.home_length.value_or(chart.cycle.length() * state.home_cycles);
  state.view.set_bounds({length * -0.04, length * 1.04}, chart.extent);
  const ImVec2 at = ImGui::GetCursorScreenPos();
  const ImVec2 room = ImGui::GetContentRegionAvail();
  const TimeAxis axis{state.view.range(), at.x + 140, room.x - 140};
  draw_ruler(axis, at.y + 8);
  const std::vector<Row> rows = arrange_rows(study, at.y + 26, room.y - 26);
  draw_row_names(rows, at.x, axis.left);
  ImGui::PushClipRect({axis.left, at.y}, {axis.right(), at.y + room.y}, true);
  for (const Row& row : rows) draw_track(study, row, axis);
  ImGui::PopClipRect();
}
}  // namespace stepcast
