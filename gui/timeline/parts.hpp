#pragma once

// The pieces that the timeline panel is made of.

#include "gui/look/box.hpp"
#include "gui/timeline/time_view.hpp"
#include "gui/state/study.hpp"

namespace stepcast {

// A track's place on screen.
struct Row {
  Side side{};
  const Track* track{};
  float top{};
  float bottom{};
};

// Threads above streams, each predicted lane directly above its measured twin. The rows fill
// `height` if they can, and run past it if there are too many.
std::vector<Row> arrange_rows(const Study& study, float top, float height);
void draw_row_names(std::span<const Row> rows, float left, float right);

void draw_track(const Study& study, const Row& row, const TimeAxis& axis);
// Rings the block under the pointer and its partners.
void draw_highlights(const Study& study, std::span<const Row> rows, const TimeAxis& axis);

// Its labels are centred on `y`.
void draw_ruler(const TimeAxis& axis, float y);
void draw_legend(const Study& study);

// Zooms and pans by the keys, and by the mouse on the item that was submitted last.
void navigate(TimeView& view, const TimeAxis& axis);

}  // namespace stepcast
