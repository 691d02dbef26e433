#pragma once

// The pieces that the timeline panel is made of.

#include "gui/timeline/scene.hpp"

namespace stepcast {

void draw_timeline_toolbar(Session& session, TimelineState& state);
// Draws the reference so that the selected event's partner starts with it, if it has one.
void align_at_selection(const Session& session, TimelineState& state);

// Between `left` and the axis.
float row_names_width(const Session& session, const TimelineState& state);
void draw_row_names(const TimelineScene& scene, float left);
// Says which side is outlined and which is filled.
void draw_side_key(const TimelineScene& scene, ImVec2 at);

void draw_track(const TimelineScene& scene, const TimelineRow& row);
// Of the forecast, while they are on show.
float code_rows_height(const TimelineState& state);
void draw_code_rows(const TimelineScene& scene, bool is_pointed_at);
// A tag wherever the row turns to another step.
void draw_step_numbers(const TimelineScene& scene, const TimelineRow& row);
void draw_queue(const TimelineScene& scene, const TimelineRow& row);
// Dims other cycles, a stale side, what is not searched for, and what is off the critical path.
void draw_dimming(const TimelineScene& scene, const TimelineRow& row);
// Dims what is to come.
void draw_playhead(const TimelineScene& scene, Nanoseconds playhead);

// Rings the spot and its partners, and joins each to its call or its work.
void draw_links(const TimelineScene& scene, const Spot& spot, Colour colour);
void draw_all_arrows(const TimelineScene& scene);

// It stands on the rows' frame, and shows what the measured range holds.
void draw_ruler(const TimelineScene& scene);
float ruler_height(const TimelineState& state);
void draw_range(const TimelineScene& scene);

// Lines of swatches for what the charts hold. If they do not all fit, the briefest gaps go.
using LegendLines = std::vector<std::vector<Swatch>>;
LegendLines legend_lines(const Session& session, float width, int most_lines);
void draw_timeline_legend(const LegendLines& lines);

void draw_timeline_tooltip(const TimelineScene& scene, const Spot& spot);
void draw_queue_tooltip(const TimelineScene& scene, float x);

// The mouse on the item that was submitted last.
void follow_mouse(Session& session, TimelineState& state, const TimelineScene& scene);
// Zooms are about the pivot.
void follow_keys(Session& session, TimelineState& state, Nanoseconds pivot);
// Where stepping through events starts while none is selected.
Nanoseconds start_of_sight(const TimeView& view);

}  // namespace stepcast
