#include <fmt/format.h>

#include <algorithm>

#include "gui/look/swatch_box.hpp"
#include "gui/look/widgets.hpp"
#include "gui/views/parts.hpp"
#include "gui/views/plot.hpp"
#include "gui/views/wording.hpp"
#include "report/wording.hpp"
#include "sim/session/ranking.hpp"

namespace stepcast {
namespace {

void list_keys(Sweeper& sweeper) {
  if (ImGui::IsWindowAppearing()) ImGui::SetKeyboardFocusHere();
  text_field("Find a setting", sweeper.search, px(220));
  // The list keeps its size, so that the field stays where it is as the list shortens.
  ImGui::BeginChild("settings", {px(470), px(250)});
  std::string_view section;
  bool is_chosen = false;
  for (const SweepKey& key : sweeper.keys()) {
    if (!matches(sweeper.search, key.key) && !matches(sweeper.search, key.meaning)) continue;
    if (key.section != section) write(key.section, font::heading, palette().quiet_text);
    section = key.section;
    if (option(key.key, &key == &sweeper.key())) {
      sweeper.vary(key.key);
      is_chosen = true;
    }
    ImGui::SameLine(px(185));
    ImGui::SetCursorPosY(ImGui::GetCursorPosY() + std::round(px(1.5F)));
    write_shortened(key.meaning, font::caption, palette().quiet_text);
  }
  ImGui::EndChild();
  if (!is_chosen) return;
  sweeper.search.clear();
  ImGui::CloseCurrentPopup();
}

// Values are typed in ASCII.
std::string shown_text(std::string value) {
  if (value.ends_with("us")) value.replace(value.size() - 2, 1, "µ");
  return value;
}

// Between that bar and its neighbours, over the plot's whole height.
Box column_of(std::size_t place) {
  const Box area = plot_area();
  return {place_in_plot(real(place) - 0.5, 0).x, area.top, place_in_plot(real(place) + 0.5, 0).x,
          area.bottom};
}

float height_of(double rate) {
  const Box area = plot_area();
  return std::clamp(place_in_plot(0, rate).y, area.top - px(20), area.bottom + px(20));
}

// Such as "41.2k".
std::string rate_text(double rate) {
  if (rate >= 999'500) return fmt::format("{:.3g}M", rate / 1e6);
  return rate >= 999.5 ? fmt::format("{:.3g}k", rate / 1e3) : fmt::format("{:.3g}", rate);
}

// As high as the throughput, and split as the step is.
void paint_bar(const SweepRow& row, Box column) {
  const float middle = column.centre();
  const float half = std::min(0.3F * column.width(), px(28));
  double below = 0;
  for (const Part part : enum_values<Part>()) {
    const double above = below + row.rate.median * (row.breakdown.parts[part] / row.breakdown.step);
    const Box box{middle - half, height_of(above), middle + half, height_of(below)};
    if (box.height() >= 0.5F) paint_box(box, swatch_of(part), Side::reference);
    below = above;
  }
  const float low = height_of(row.rate.low);
  const float high = height_of(row.rate.high);
  paint_plot_line({middle, low}, {middle, high}, palette().text);
  for (const float y : {low, high})
    paint_plot_line({middle - px(3), y}, {middle + px(3), y}, palette().text);
}

void label_bar(const SweepRow& row, Box column, PlotLabels& labels) {
  const ImVec2 place{column.centre(), height_of(row.rate.high) - px(9)};
  if (!row.error.empty()) {
    labels.write_at({&place, 1}, "fails", palette().warning);
  } else if (!row.fits) {
    labels.write_at({&place, 1}, "won't fit", palette().warning);
  } else {
    labels.write_at({&place, 1}, rate_text(row.rate.median), palette().text);
  }
}

void show_tip(const std::string& title, const SweepRow& row) {
  std::vector<std::string> lines{row.error};
  if (row.error.empty()) {
    lines = {fmt::format("A step takes {}.", likely_step(row.step))};
    for (const Part part : enum_values<Part>()) {
      const Seconds time = row.breakdown.parts[part];
      if (time.value > 0) lines.push_back(fmt::format("{}  {}", to_text(time), label_of(part)));
    }
    append(lines, notes_of(row));
    lines.emplace_back("Click to apply it.");
  }
  show_plot_tip(title, lines);
}

void mark_now(double place, PlotLabels& labels) {
  const Box area = plot_area();
  const ImVec2 top{place_in_plot(place, 0).x, area.top + px(8)};
  paint_plot_line(top, {top.x, area.bottom}, faded(palette().accent, 0.7F), 1.5F);
  labels.write_at({&top, 1}, "now", palette().accent);
}

// Returns the value that was clicked, or null.
const std::string* paint_sweep(const SweepResult& result, std::optional<double> now) {
  const Box area = plot_area();
  const std::string* clicked = nullptr;
  PlotLabels labels;
  if (now) mark_now(*now, labels);
  for (std::size_t place = 0; place < result.rows.size(); ++place) {
    const Box column = column_of(place);
    const std::string title = fmt::format("{}: {}", result.key, shown_text(result.values[place]));
    if (column.left >= area.left - 1 && column.right <= area.right + 1)
      transcribe_control(title, column);
    const float pointer = ImGui::GetMousePos().x;
    if (is_pointing_at_plot() && pointer >= column.left && pointer < column.right) {
      fill_box(column, faded(palette().text, 0.06F));
      show_tip(title, result.rows[place]);
      if (is_plot_clicked() && result.rows[place].error.empty()) clicked = &result.values[place];
    }
    if (result.rows[place].error.empty()) paint_bar(result.rows[place], column);
  }
  for (std::size_t place = 0; place < result.rows.size(); ++place)
    label_bar(result.rows[place], column_of(place), labels);
  return clicked;
}

// The parts that can be seen in some bar, the largest first, as far as the line has room.
void draw_legend(const SweepResult& result, std::string_view note) {
  EnumMap<Part, double> shares;
  for (const SweepRow& row : result.rows) {
    if (!row.error.empty()) continue;
    for (const Part part : enum_values<Part>())
      shares[part] = std::max(shares[part], row.breakdown.parts[part] / row.breakdown.step);
  }
  const auto parts = shares.ranked();

  float room = ImGui::GetContentRegionAvail().x - width_of(note, font::caption);
  for (const Part part : parts) {
    room -= width_of(label_of(part), font::caption) + px(32);
    if (part != parts.front() && (room < 0 || shares[part] < 0.01)) break;
    legend_entry(swatch_of(part), Side::reference, part == parts.front());
  }
  write_legend_note(note);
}

}  // namespace

void draw_sweep_controls(const Session& session, Sweeper& sweeper, float width) {
  sweeper.follow(session);
  const float key_width =
      std::min(width_of(sweeper.key().key, font::caption) + px(32), std::round(width / 2));
  dropdown("Setting to sweep", sweeper.key().key, key_width, [&] { list_keys(sweeper); });
  ImGui::SameLine(0, px(6));
  text_field("Values", sweeper.values, width - key_width - px(6));
  hint(R"(A list such as "1, 2, 4", or a range such as "1 to 16", in the setting's unit.)");
}

void draw_sweep_plot(Session& session, Sweeper& sweeper) {
  sweeper.follow(session);
  const SweepResult* result = sweeper.result();
  const std::string problem = sweeper.problem();
  const std::string progress = fmt::format("Sweeping: {:.0f}%", 100 * sweeper.progress());
  if (result == nullptr) {
    explain_empty_view(problem.empty() ? progress : "These values cannot be swept", problem);
    return;
  }

  PlotRange whole{{-0.5, real(result->rows.size()) - 0.5}, {0, 1e-9}};

  const ImVec2 size = room_above_legend();
  const float margin = px(50);
  const double headroom = 1 + px(52) / std::max(size.y, px(100));  // for the labels over the bars
  for (const SweepRow& row : result->rows) whole.y.include(headroom * row.rate.high);
  const auto value_at = [&](double place) -> std::string {
    const auto index = std::llround(place);
    if (index < 0 || index >= std::ssize(result->values)) return "";
    std::string text = shown_text(result->values[index]);
    if (sweeper.key().unit != SweepUnit::name) return text;
    // A number may be left out, and guessed from its neighbours, but a name may not.
    const auto [first, last] = sweeper.view.shown.x;
    return shortened_to((size.x - margin) / static_cast<float>(last - first) - px(5), text,
                        font::caption);
  };
  const PlotLook look{.name = "sweep plot",
                      .size = size,
                      .x = {AxisScale::whole, value_at},
                      .y = {AxisScale::linear, rate_text},
                      .margin = margin};
  const std::string* clicked = nullptr;
  draw_plot(look, sweeper.view, whole,
            [&] { clicked = paint_sweep(*result, sweeper.place_of_now(session)); });

  if (problem.empty()) {
    draw_legend(*result, sweeper.is_current()
                             ? fmt::format("{} a second", enum_name(common_unit(result->rows)))
                             : progress);
  } else {
    write_shortened(problem, font::caption, palette().warning);
  }
  if (clicked != nullptr) session.choose(with_value(session.choices(), result->key, *clicked));
}

}  // namespace stepcast
