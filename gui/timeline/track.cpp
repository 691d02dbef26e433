#include <algorithm>
#include <cmath>

#include "gui/look/text.hpp"
#include "gui/timeline/parts.hpp"
#include "model/text/quantity_text.hpp"

namespace stepcast {
namespace {

// Cut off just outside the axis, so that a label sits in the part that shows.
Box box_of(Interval interval, const Row& row, const TimeAxis& axis) {
  const auto x_of = [&](Nanoseconds time) {
    return std::clamp(axis.x_of(time), axis.left - px(4), axis.right() + px(4));
  };
  return {x_of(interval.start), row.top, x_of(interval.end), row.bottom};
}

void draw_block(const Block& block, Box box, const Timeline& timeline, Side side) {
  const Event* event = block.is_gap() ? nullptr : &timeline.events[block.event];
  const Swatch swatch = event != nullptr ? swatch_of(*event) : swatch_of(block.cause);
  paint_box(box, swatch, side);
  if (box.width() < px(30)) return;

  const std::string name(event != nullptr ? timeline.names[event->name] : swatch.label);
  // Of "layers.3.linear/backward.weight", the colour already tells what follows the slash.
  const std::string owner = name.substr(0, name.find('/'));
  const std::string time = to_text(block.length());
  label_box(box, swatch, side, {name + "  " + time, name, owner, time});
}

// The typical cycle is the one that the summary is about, so all else steps back.
void dim_other_cycles(const Chart& chart, const Row& row, const TimeAxis& axis) {
  const Box cycle = box_of(chart.cycle, row, axis);
  const Colour veil = faded(palette().card, 0.55F);
  ImDrawList& canvas = *ImGui::GetWindowDrawList();
  canvas.AddRectFilled({axis.left, row.top}, {std::max(axis.left, cycle.left), row.bottom}, veil);
  canvas.AddRectFilled({std::min(cycle.right, axis.right()), row.top}, {axis.right(), row.bottom},
                       veil);
}

void draw_step_boundaries(const Chart& chart, const Row& row, const TimeAxis& axis) {
  const std::vector<Nanoseconds>& times = chart.step_boundaries;
  const Nanoseconds least_apart = axis.time_across(px(8));
  for (auto time = std::ranges::lower_bound(times, axis.range.start);
       time != times.end() && *time <= axis.range.end;
       time = std::ranges::upper_bound(times, *time + least_apart)) {
    const float x = std::round(axis.x_of(*time));
    ImGui::GetWindowDrawList()->AddRectFilled({x, row.top - px(3)}, {x + px(1), row.bottom + px(3)},
                                              palette().text);
  }
}

}  // namespace

void draw_track(const Study& study, const Row& row, const TimeAxis& axis) {
  if (!ImGui::IsRectVisible({axis.left, row.top}, {axis.right(), row.bottom})) return;
  ImGui::GetWindowDrawList()->AddRectFilled({axis.left, row.top}, {axis.right(), row.bottom},
                                            faded(palette().backdrop, 0.5F));
  for (const Block& block : row.track->visible(axis.range, axis.time_across(1.5F))) {
    draw_block(block, box_of(block, row, axis), *study.run(row.side)->timeline, row.side);
  }
  dim_other_cycles(study.run(row.side)->chart, row, axis);
  draw_step_boundaries(study.run(row.side)->chart, row, axis);
}

}  // namespace stepcast
