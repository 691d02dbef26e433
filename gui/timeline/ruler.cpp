#include <cmath>

#include "gui/look/text.hpp"
#include "gui/timeline/ticks.hpp"
#include "gui/timeline/parts.hpp"

namespace stepcast {

void draw_ruler(const TimeAxis& axis, float y) {
  ImDrawList& canvas = *ImGui::GetWindowDrawList();
  const float base = std::round(y + px(15));
  canvas.AddRectFilled({axis.left, base}, {axis.right(), base + px(1)}, palette().control_hovered);
  for (const Tick& tick : ticks_in(axis.range, axis.time_across(px(70)))) {
    const float x = std::round(axis.x_of(tick.time));
    canvas.AddRectFilled({x, base - px(5)}, {x + px(1), base}, palette().grey);
    const float half_width = width_of(tick.label, font::caption) / 2;
    if (x + half_width > axis.right()) continue;
    paint_text({x - half_width, y}, tick.label, font::caption, palette().quiet_text);
  }
}

}  // namespace stepcast
