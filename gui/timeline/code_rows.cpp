// The rows of the job's code, which stand on the GPU's.

#include <fmt/format.h>

#include "gui/look/swatch_box.hpp"
#include "gui/look/text.hpp"
#include "gui/timeline/parts.hpp"
#include "model/text/quantity_text.hpp"

namespace stepcast {
namespace {

float code_row_height() { return std::round(px(17)); }

Swatch swatch_of(CodeLevels::Kind kind) {
  const Palette& hues = palette();
  const EnumMap<CodeLevels::Kind, Swatch> swatches{{{{hues.grey, "phase"},
                                                     {hues.orange, "annotation"},
                                                     {hues.green, "module"},
                                                     {hues.purple, "line"},
                                                     {hues.sand, "operator"}}}};
  return swatches[kind];
}

void draw_code_level(const TimelineScene& scene, const Track& level, const TimelineRow& row,
                     bool is_pointed_at) {
  for (const Fold& fold : level.visible(scene.axis.range, scene.axis.time_across(fold_width()))) {
    const CodeLevels::Label& label = scene.state.code.labels[fold.first->event];
    const Swatch swatch = swatch_of(label.kind);
    const Box box = box_of(fold, row, scene.axis);
    if (fold.busy) {
      fill_box(box, faded(swatch.colour, 0.3F));
    } else {
      paint_box(box, swatch, Side::forecast);
    }
    const std::string_view text = label.text;
    if (box.width() >= px(30))
      paint_within(box.width() - px(6), {box.left + px(3), box.middle()},
                   label.kind == CodeLevels::Kind::line ? text.substr(text.rfind('/') + 1) : text,
                   font::caption, palette().text);
    if (!is_pointed_at || !ImGui::IsMouseHoveringRect({box.left, box.top}, {box.right, box.bottom}))
      continue;
    tooltip(440, [&] {
      write(text, font::heading);
      write(
          fmt::format("{}, over {} of the GPU's time", swatch.label, to_text(fold.first->length())),
          font::caption, palette().quiet_text);
    });
  }
}

}  // namespace

float code_rows_height(const TimelineState& state) {
  return state.shows_code ? code_row_height() * static_cast<float>(state.code.levels.size()) : 0;
}

void draw_code_rows(const TimelineScene& scene, bool is_pointed_at) {
  const auto gpu = std::ranges::find(scene.groups, "GPU", &RowGroup::title);
  if (!scene.state.shows_code || gpu == scene.groups.end()) return;
  float top = gpu->top - code_rows_height(scene.state);
  for (const Track& level : scene.state.code.levels) {
    const TimelineRow row{.top = top, .bottom = top + code_row_height() - px(1)};
    if (scene.is_in_sight(row)) draw_code_level(scene, level, row, is_pointed_at);
    top += code_row_height();
  }
}

}  // namespace stepcast
