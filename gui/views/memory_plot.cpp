#include <fmt/format.h>

#include <algorithm>

#include "gui/look/swatch_box.hpp"
#include "gui/look/widgets.hpp"
#include "gui/views/parts.hpp"
#include "gui/views/plot.hpp"
#include "gui/views/wording.hpp"
#include "sim/session/memory_fit.hpp"

namespace stepcast {
namespace {

using Level = MemoryCurve::Level;

// From the bottom up: what lasts the whole run, and on it what comes and goes.
constexpr std::array stacked{MemoryPart::weights, MemoryPart::optimizer_state, MemoryPart::other,
                             MemoryPart::gradients, MemoryPart::activations};

Swatch swatch_of(MemoryPart part) {
  const Palette& hues = palette();
  const EnumMap<MemoryPart, Colour> colours{
      {hues.blue, hues.purple, hues.green, hues.sky, hues.grey}};
  return {colours[part], label_of(part)};
}

// Paints into the current plot, whose sizes are in `unit` so that its ticks are round.
class MemoryPainter {
 public:
  MemoryPainter(const Forecast& forecast, Bytes unit) : forecast_(forecast), unit_(unit) {}

  // Kernels that share a column of pixels show as the largest of them.
  void paint_levels(const std::vector<Level>& levels) const {
    const Level* largest = nullptr;
    for (const Level& level : levels) {
      if (largest == nullptr || level.total() > largest->total()) largest = &level;
      if (x_of(level.end) == x_of(level.start)) continue;
      Bytes below;
      for (const MemoryPart part : stacked) {
        const Bytes above = below + largest->parts[part];
        fill({x_of(level.start), y_of(above), x_of(level.end), y_of(below)}, part);
        below = above;
      }
      largest = nullptr;
    }
  }

  void paint_limits() const {
    const Bytes peak = forecast_.prediction.peak_memory;
    const Bytes usable = usable_memory(forecast_.machine.gpu);
    std::vector<Limit> limits{
        {peak, "allocated", palette().text},
        {usable, "usable", peak > usable ? palette().warning : palette().quiet_text}};
    std::erase_if(limits, [&](const Limit& limit) {
      return y_of(limit.size) <= area_.top || y_of(limit.size) >= area_.bottom;
    });
    for (const auto& [size, meaning, colour] : limits)
      paint_plot_line({area_.left, y_of(size)}, {area_.right, y_of(size)}, colour);
    // After both lines, so that neither crosses a label.
    PlotLabels labels;
    for (const auto& [size, meaning, colour] : limits) {
      const float y = y_of(size) - px(9);
      const std::array places{ImVec2{area_.right, y}, ImVec2{area_.left, y}};
      labels.write_at(places, fmt::format("{} {}", meaning, to_text(size)), colour);
    }
  }

  void point_at(const Level& level) const {
    paint_plot_line({x_of(level.start), area_.top}, {x_of(level.start), area_.bottom},
                    palette().text);
    const std::array lines{fmt::format("{} in use, of which {} are activations.",
                                       to_text(level.total()),
                                       to_text(level.parts[MemoryPart::activations]))};
    show_plot_tip(flattened(forecast_.program.cycle)[level.command].name, lines);
  }

 private:
  struct Limit {
    Bytes size;
    std::string_view meaning;
    Colour colour;
  };

  float x_of(Seconds time) const {
    return std::round(std::clamp(place_in_plot(time.value, 0).x, area_.left, area_.right));
  }
  float y_of(Bytes size) const {
    return std::round(std::clamp(place_in_plot(0, size / unit_).y, area_.top, area_.bottom));
  }

  static void fill(Box box, MemoryPart part) { fill_box(box, swatch_of(part).colour); }

  const Forecast& forecast_;
  Bytes unit_;
  Box area_ = plot_area();
};

// The kernel under the pointer, or null.
const Level* pointed_level(const MemoryCurve& curve) {
  if (!is_pointing_at_plot()) return nullptr;
  const Box area = plot_area();
  const auto [least, most] = curve.view.shown.x;
  return curve.level_at(
      {least + (most - least) * (ImGui::GetMousePos().x - area.left) / area.width()});
}

}  // namespace

void draw_memory_controls(const Session& session, MemoryCurve& curve, float width) {
  const std::string fit = curve.fit_of(session);
  if (fit.empty()) return;
  const Forecast& forecast = session.forecast();
  if (!forecast.alive_at_peak.empty()) {
    toggle("Tensors", curve.lists_tensors);
    hint("List those that are alive at the peak.");
    ImGui::SameLine(0, px(8));
    width -= button_width("Tensors") + px(8);
  }
  const bool fits = fits_in(forecast.machine.gpu, forecast.prediction);
  ImGui::AlignTextToFramePadding();
  write(shortened_to(width, fit, font::caption), font::caption,
        fits ? palette().quiet_text : palette().warning);
  hint(fit);
}

void draw_memory_plot(Session& session, MemoryCurve& curve) {
  curve.follow(session);
  const Forecast& forecast = session.forecast();
  if (curve.lists_tensors && !forecast.alive_at_peak.empty()) {
    draw_memory_holders(forecast.alive_at_peak);
    return;
  }
  if (curve.levels().empty()) {
    explain_empty_view(
        forecast.workload ? "This step runs no kernels" : "This trace does not show its memory",
        "Open a workload that runs on the GPU, or one rank's trace with shapes or memory events.");
    return;
  }

  const Prediction& prediction = forecast.prediction;
  const Bytes tallest = std::max(prediction.peak_memory, curve.room);
  const Bytes unit = mebibytes(tallest >= mebibytes(2048) ? 1024 : 1);
  const ImVec2 size = room_above_legend();
  const double headroom = 1 + px(30) / std::max(size.y, px(100));  // for the label over the peak
  const PlotRange whole{{0, prediction.breakdown.step.value}, {0, headroom * (tallest / unit)}};
  const auto size_text = [&](double units) {
    return fmt::format("{:g} {}", units, unit > mebibytes(1) ? "GiB" : "MiB");
  };
  const PlotLook look{.name = "memory plot",
                      .size = size,
                      .x = {AxisScale::linear, round_text<Seconds>},
                      .y = {AxisScale::linear, size_text},
                      .margin = px(58)};
  draw_plot(look, curve.view, whole, [&] {
    const MemoryPainter painter(forecast, unit);
    painter.paint_levels(curve.levels());
    painter.paint_limits();
    const Level* level = pointed_level(curve);
    if (level == nullptr) return;
    painter.point_at(*level);
    if (is_plot_clicked())
      session.select(
          session.pairing().pair_named(flattened(forecast.program.cycle)[level->command].name));
  });

  for (const MemoryPart part : stacked) {
    if (part == stacked.front() || curve.ever_holds(part))
      legend_entry(swatch_of(part), Side::reference, part == stacked.front());
  }
}

}  // namespace stepcast
