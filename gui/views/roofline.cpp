#include <fmt/format.h>

#include <algorithm>

#include "gui/look/widgets.hpp"
#include "gui/views/dots.hpp"
#include "gui/views/parts.hpp"
#include "gui/views/plot.hpp"
#include "gui/views/wording.hpp"
#include "model/cost/formulas.hpp"
#include "report/wording.hpp"

namespace stepcast {
namespace {

Colour colour_of(MemoryLevel level) {
  const EnumMap<MemoryLevel, Colour> colours{
      {palette().warning, palette().gain, palette().quiet_text}};
  return colours[level];
}

ImVec2 between(ImVec2 from, ImVec2 to, float share) {
  return {std::lerp(from.x, to.x, share), std::lerp(from.y, to.y, share)};
}

void paint_ceiling(ImVec2 from, ImVec2 to, bool is_heavy, Colour colour) {
  paint_plot_line(from, to, faded(colour, is_heavy ? 1 : 0.6F), is_heavy ? 2 : 1);
}

// On the line, as near to its start as there is room.
void label_ceiling(ImVec2 from, ImVec2 to, std::string_view text, Colour colour,
                   PlotLabels& labels) {
  constexpr int tries = 40;
  std::array<ImVec2, tries> places;
  for (int i = 0; i < tries; ++i) {
    const float share = (static_cast<float>(i) + 0.5F) / tries;
    places.at(i) = between(from, to, share);
  }
  labels.write_at(places, text, colour);
}

std::string ceiling_text(MemoryLevel level, const Gpu& gpu) {
  return fmt::format("{} {}", label_of(level), to_text(bandwidth_of(level, gpu)));
}

AxisRange peak_rates(const RooflineData& data, const Gpu& gpu) {
  AxisRange rates;
  for (const DType dtype : data.dtypes) rates.include(peak_rate(dtype, gpu).value);
  if (rates.is_empty()) rates.include(gpu.fp32_rate.value);
  return rates;
}

// The dots, and every corner of the roof.
PlotRange whole_roofline(const RooflineData& data, const Gpu& gpu) {
  PlotRange range = data.gemms.range();
  const AxisRange peaks = peak_rates(data, gpu);
  for (const MemoryLevel level : enum_values<MemoryLevel>()) {
    range.x.include(peaks.least / bandwidth_of(level, gpu).value / 8);
    range.x.include(peaks.most / bandwidth_of(level, gpu).value * 4);
  }
  range.y.include(peaks.least / 20);
  range.y.include(peaks.most * 2);
  return {range.x.widened(2), range.y.widened(1.7)};
}

void paint_roof(const RooflineData& data, const Gpu& gpu, const PlotRange& shown) {
  const double top = peak_rates(data, gpu).most;
  const auto slope_of = [&](MemoryLevel level) {
    const double bandwidth = bandwidth_of(level, gpu).value;
    const double from = std::max(shown.x.least, shown.y.least / bandwidth);
    const double to = top / bandwidth;
    return std::pair{place_in_plot(std::min(from, to), std::min(from, to) * bandwidth),
                     place_in_plot(to, top)};
  };
  const Bandwidth fastest = std::max({gpu.hbm_bandwidth, gpu.l2_bandwidth, gpu.shared_bandwidth});
  const auto level_of = [&](DType dtype) {
    const double rate = peak_rate(dtype, gpu).value;
    const double from = std::min(std::max(rate / fastest.value, shown.x.least), shown.x.most);
    return std::pair{place_in_plot(from, rate), place_in_plot(shown.x.most, rate)};
  };

  for (const MemoryLevel level : enum_values<MemoryLevel>()) {
    const auto [from, to] = slope_of(level);
    paint_ceiling(from, to, level == data.level, colour_of(level));
  }
  for (const DType dtype : data.dtypes) {
    const auto [from, to] = level_of(dtype);
    paint_ceiling(from, to, /*is_heavy=*/true, palette().grey);
  }

  PlotLabels labels(places_of(data.gemms));
  for (const DType dtype : data.dtypes) {
    const auto [from, to] = level_of(dtype);
    label_ceiling({from.x + px(50), from.y - px(10)}, {to.x, to.y - px(10)},
                  fmt::format("{} {}", enum_name(dtype), to_text(peak_rate(dtype, gpu))),
                  palette().text, labels);
  }
  // The slopes lie close together, so the outer two have their labels on their outer sides.
  for (const MemoryLevel level : {MemoryLevel::l2, MemoryLevel::hbm, MemoryLevel::shared}) {
    const auto [from, to] = slope_of(level);
    const std::string text = ceiling_text(level, gpu);
    const EnumMap<MemoryLevel, float> sides{{1, 0, -1}};
    const float aside = sides[level] * (width_of(text, font::caption) / 2 + px(14));
    const EnumMap<MemoryLevel, float> starts{{0.12F, 0.4F, 0.85F}};
    const ImVec2 start = between(from, to, starts[level]);
    label_ceiling({start.x + aside, start.y}, {to.x + aside, to.y}, text, colour_of(level), labels);
  }
  labels.write_in_corner({1, 1}, "GEMMs");
}

std::string intensity_text(double flops_per_byte) {
  if (flops_per_byte < 999) return fmt::format("{:.3g} FLOP/B", flops_per_byte);
  return fmt::format("{:.0f} FLOP/B", flops_per_byte);
}

void draw_gemms(Session& session, const RooflineData& data, PlotView& view, const PlotRange& room,
                ImVec2 size) {
  const Gpu& gpu = session.forecast().machine.gpu;
  const PlotLook look{.name = "roofline plot",
                      .size = size,
                      .x = {AxisScale::decades, intensity_text},
                      .y = {AxisScale::decades, round_text<FlopRate>},
                      .margin = px(84)};
  draw_plot(look, view, whole_roofline(data, gpu).joined(room), [&] {
    paint_roof(data, gpu, view.shown);
    paint_dots(session, data.gemms, [&](const ScatterDot& dot) {
      return fmt::format("{}: {} at {} of {} traffic", session.label(dot.side),
                         to_text(FlopRate{dot.y}), intensity_text(dot.x), label_of(data.level));
    });
  });
}

void paint_bandwidths(const RooflineData& data, const Gpu& gpu) {
  const Box area = plot_area();
  const auto height_of = [&](MemoryLevel level) {
    return place_in_plot(1, bandwidth_of(level, gpu).value).y;
  };
  for (const MemoryLevel level : enum_values<MemoryLevel>()) {
    paint_ceiling({area.left, height_of(level)}, {area.right, height_of(level)},
                  level == data.level, colour_of(level));
  }
  PlotLabels labels(places_of(data.streams));
  for (const MemoryLevel level : enum_values<MemoryLevel>()) {
    label_ceiling({area.left, height_of(level)}, {area.right, height_of(level)},
                  ceiling_text(level, gpu), colour_of(level), labels);
  }
  labels.write_in_corner({1, 1}, "no FLOPs: by bytes moved");
}

PlotRange whole_streams(const RooflineData& data, const Gpu& gpu) {
  PlotRange range = data.streams.range();
  for (const MemoryLevel level : enum_values<MemoryLevel>())
    range.y.include(bandwidth_of(level, gpu).value);
  range.y.include(gpu.hbm_bandwidth.value / 5);
  range.x.include(range.x.most / 8192);  // room for the labels
  return {range.x.widened(4), range.y.widened(2)};
}

void draw_streams(Session& session, const RooflineData& data, PlotView& view, const PlotRange& room,
                  ImVec2 size) {
  const Gpu& gpu = session.forecast().machine.gpu;
  const PlotLook look{.name = "bandwidth plot",
                      .size = size,
                      .x = {AxisScale::doublings, round_text<Bytes>},
                      .y = {AxisScale::decades, round_text<Bandwidth>},
                      .margin = px(60)};
  draw_plot(look, view, whole_streams(data, gpu).joined(room), [&] {
    paint_bandwidths(data, gpu);
    paint_dots(session, data.streams, [&](const ScatterDot& dot) {
      return fmt::format("{}: {} of {} traffic at {}", session.label(dot.side),
                         to_text(Bytes{dot.x}), label_of(data.level), to_text(Bandwidth{dot.y}));
    });
  });
}

void explain_no_dots(const Session& session, const RooflineData& data) {
  if (data.without_traffic > 0) {
    explain_empty_view(fmt::format("No kernel has any {} traffic", label_of(data.level)),
                       "Choose L2, which every kernel's operands pass through.");
  } else if (data.without_cost == 0) {
    explain_empty_view("No kernel runs on the GPU", "A roofline places the GPU's kernels.");
  } else {
    explain_empty_view("No kernel's work is known",
                       session.source().is_trace
                           ? how_to_record_shapes
                           : "A kernel that is given a speed has no modelled cost.");
  }
}

}  // namespace

void draw_roofline_controls(const Session& session, RooflineState& state, float width) {
  const std::string_view title = "Traffic at";
  const float segments_width = std::min(width - width_of(title, font::caption) - px(8), px(168));
  ImGui::SetCursorPosX(ImGui::GetCursorPosX() + width - segments_width);
  const ImVec2 at = ImGui::GetCursorScreenPos();
  auto chosen = static_cast<std::size_t>(state.data_for(session).level);
  if (segments(memory_labels, chosen, segments_width))
    state.level = static_cast<MemoryLevel>(chosen);
  paint_before({at.x - px(8), last_item_box().middle()}, title);
}

void draw_roofline_plots(Session& session, RooflineState& state) {
  const RooflineData& data = state.data_for(session);
  const bool has_gemms = !data.gemms.dots().empty();
  const bool has_streams = !data.streams.dots().empty();
  if (!has_gemms && !has_streams) {
    explain_no_dots(session, data);
    return;
  }

  ImVec2 room = room_above_legend();
  if (has_gemms) {
    const float width = has_streams ? std::round(0.57F * room.x) : room.x;
    draw_gemms(session, data, state.gemms_view, state.gemms_room, {width, room.y});
    room.x -= width + px(8);
    if (has_streams) ImGui::SameLine(0, px(8));
  }
  if (has_streams) draw_streams(session, data, state.streams_view, state.streams_room, room);

  dot_legend_entry(Side::forecast, session.label(Side::forecast));
  if (session.run(Side::reference) != nullptr) {
    ImGui::SameLine(0, px(14));
    dot_legend_entry(Side::reference, session.label(Side::reference));
  }
  const std::string left_out = data.left_out();
  write_legend_note(left_out.empty()
                        ? "FLOPs and bytes are the model's; a larger dot takes more time"
                        : left_out);
}

void make_room_in_plots(const Session& session, ViewsState& views) {
  const Gpu& gpu = session.forecast().machine.gpu;
  RooflineState& state = views.roofline;
  const RooflineData& data = state.data_for(session);
  state.gemms_room = state.gemms_room.joined(whole_roofline(data, gpu));
  if (!data.streams.dots().empty())
    state.streams_room = state.streams_room.joined(whole_streams(data, gpu));
  views.memory.room = std::max(views.memory.room, session.forecast().prediction.peak_memory);
}

}  // namespace stepcast
