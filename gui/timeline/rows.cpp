#include <algorithm>
#include <cmath>

#include "gui/look/text.hpp"
#include "gui/timeline/parts.hpp"

namespace stepcast {
namespace {

bool same_lane(const Row& a, const Row& b) {
  return a.track->lane.on_gpu == b.track->lane.on_gpu && a.track->lane.name == b.track->lane.name;
}

std::vector<Row> paired_rows(const Study& study) {
  std::vector<Row> rows;
  for (const Side side : values_of<Side>()) {
    if (study.run(side) == nullptr) continue;
    for (const Track& track : study.run(side)->chart.tracks) {
      const Row row{.side = side, .track = &track};
      const auto twin = std::ranges::find_if(rows, [&](const Row& r) { return same_lane(r, row); });
      rows.insert(twin == rows.end() ? twin : std::next(twin), row);
    }
  }
  std::ranges::stable_sort(rows, {}, [](const Row& row) { return row.track->lane.on_gpu; });
  return rows;
}

}  // namespace

std::vector<Row> arrange_rows(const Study& study, float top, float height) {
  std::vector<Row> rows = paired_rows(study);
  const auto space_above = [&](std::size_t i) {
    return px(i > 0 && !same_lane(rows[i - 1], rows[i]) ? 14 : 4);
  };
  float for_rows = height - px(6);
  for (std::size_t i = 0; i < rows.size(); ++i) for_rows -= space_above(i);
  const float row_height =
      std::floor(std::clamp(for_rows / static_cast<float>(rows.size()), px(20), px(120)));

  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows[i].top = top + space_above(i);
    rows[i].bottom = top = rows[i].top + row_height;
  }
  return rows;
}

void draw_row_names(std::span<const Row> rows, float left, float right) {
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Row& row = rows[i];
    const float y = (row.top + row.bottom) / 2;
    const std::string_view side = name_of(row.side);
    paint_text({right - px(10) - width_of(side, font::caption), y}, side, font::caption,
               palette().quiet_text);
    if (i > 0 && same_lane(rows[i - 1], row)) continue;

    const bool has_twin = i + 1 < rows.size() && same_lane(row, rows[i + 1]);
    const float middle = has_twin ? (row.top + rows[i + 1].bottom) / 2 : y;
    const Lane& lane = row.track->lane;
    paint_text({left, middle - px(8)}, lane.on_gpu ? "GPU" : "CPU", font::heading, palette().text);
    paint_text({left, middle + px(8)}, lane.name, font::caption, palette().quiet_text);
  }
}

}  // namespace stepcast
