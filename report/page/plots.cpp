#include <fmt/format.h>

#include <cmath>
#include <map>

#include "model/cost/formulas.hpp"
#include "report/memory_levels.hpp"
#include "report/page/charts.hpp"
#include "report/wording.hpp"
#include "sim/session/memory_fit.hpp"

namespace stepcast {
namespace {

// Inside the template's picture, in its units.
constexpr double plot_width = 800;
constexpr double plot_height = 260;

// Shares of the axes, from the lower left, as a point of an SVG.
std::string point_at(double across, double up) {
  return fmt::format("{:.1f},{:.1f} ", across * plot_width, (1 - up) * plot_height);
}

Json tick_at(double position, std::string text) {
  return {{"at", std::lround(position)}, {"text", std::move(text)}};
}

Json empty_plot(std::string_view title) {
  const Json none = Json::array();
  return {{"kind", "plot"}, {"title", title}, {"across", none}, {"up", none},
          {"areas", none},  {"lines", none},  {"dots", none}};
}

// One, two or five times a power of ten, so that the axis has about five ticks.
double tick_spacing(double whole) {
  const double power = std::pow(10, std::floor(std::log10(whole / 4)));
  const double rough = whole / 4 / power;
  if (rough >= 5) return 5 * power;
  return rough >= 2 ? 2 * power : power;
}

struct LogAxis {
  double least{};
  double most{};

  double share_at(double value) const {
    return std::clamp(std::log(value / least) / std::log(most / least), 0.0, 1.0);
  }
  std::vector<double> ticks() const {
    std::vector<double> values;
    for (auto power = std::lround(std::ceil(std::log10(least))); std::pow(10, power) <= most;
         ++power)
      values.push_back(std::pow(10, power));
    return values;
  }
};

// The kernels that compute one Op.
struct RooflineDot {
  Flops flops;
  Bytes traffic;
  Seconds time;
  DType dtype{};

  double intensity() const { return flops.value / traffic.value; }
  double rate() const { return flops.value / time.value; }
};

std::map<std::string, RooflineDot> dots_of(const Report& forecast) {
  std::map<std::string, RooflineDot> dots;
  for (const KernelFacts& kernel : forecast.kernels) {
    if (!kernel.op || !kernel.cost || kernel.cost->flops.value == 0 || kernel.time.value == 0)
      continue;
    RooflineDot& dot = dots[op_text(kernel)];
    dot = {dot.flops + kernel.cost->flops * kernel.runs,
           dot.traffic + kernel.cost->hbm_traffic * kernel.runs, dot.time + kernel.time,
           kernel.op->dtype};
  }
  std::erase_if(dots, [](const auto& entry) { return entry.second.traffic.value < 1; });
  return dots;
}

}  // namespace

Json memory_chart(const Report& forecast) {
  const std::vector<MemoryLevelAt> levels = memory_levels(*forecast.forecast);
  const Prediction& prediction = forecast.forecast->prediction;
  if (levels.empty() || prediction.peak_memory.value == 0 || levels.back().end.value <= 0)
    return {};
  const Bytes usable = usable_memory(forecast.machine.gpu);
  const Bytes top = prediction.peak_memory * 1.12;
  const Seconds step = levels.back().end;

  // The highest level in each column of the picture.
  std::vector<MemoryLevelAt> columns(std::lround(plot_width));
  for (const MemoryLevelAt& level : levels) {
    const auto column_at = [&](Seconds time) {
      return std::clamp<long>(std::lround(time / step * plot_width), 0, std::ssize(columns) - 1);
    };
    for (long column = column_at(level.start); column <= column_at(level.end); ++column)
      columns[column] = std::ranges::max(columns[column], level, {}, &MemoryLevelAt::total);
  }
  std::string of_all;
  std::string of_others;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Bytes total = columns[i].total();
    const Bytes others = total - columns[i].parts[MemoryPart::activations];
    of_all += point_at(real(i) / plot_width, std::min(total / top, 1.0));
    of_others += point_at(real(i) / plot_width, std::min(others / top, 1.0));
  }

  Json plot = empty_plot("Memory over a step: activations, above all else");
  plot["areas"] = {{{"class", "activations"}, {"points", point_at(0, 0) + of_all + point_at(1, 0)}},
                   {{"class", "lasting"}, {"points", point_at(0, 0) + of_others + point_at(1, 0)}}};
  if (usable < top)
    plot["lines"].push_back({{"points", point_at(0, usable / top) + point_at(1, usable / top)},
                             {"text", "what CUDA leaves of the GPU"},
                             {"at", std::lround((1 - usable / top) * plot_height)}});
  const Bytes unit = mebibytes(top > mebibytes(2048) ? 1024 : 1);
  const Bytes up = unit * tick_spacing(top / unit);
  for (int i = 0; up * i <= top; ++i)
    plot["up"].push_back(tick_at((1 - up * i / top) * plot_height, to_text(up * i)));
  const Seconds across{tick_spacing(step.value)};
  for (int i = 0; across * i <= step; ++i)
    plot["across"].push_back(tick_at(across * i / step * plot_width, to_text(across * i)));
  return plot;
}

Json roofline_chart(const Report& forecast) {
  const std::map<std::string, RooflineDot> dots = dots_of(forecast);
  if (dots.empty()) return {};
  const Gpu& gpu = forecast.machine.gpu;
  std::map<DType, double> roofs;
  LogAxis across{10, 3000};
  LogAxis up{1e13, 0};
  for (const auto& [name, dot] : dots) {
    roofs[dot.dtype] = peak_rate(dot.dtype, gpu).value;
    across = {std::max(std::min(across.least, dot.intensity() / 2), 0.1),
              std::clamp(dot.intensity() * 2, across.most, 1e6)};
    up = {std::max(std::min(up.least, dot.rate() / 2), 1e9),
          std::max({up.most, roofs[dot.dtype] * 2, 1e14})};
  }

  Json plot = empty_plot(
      "Roofline: FLOP/s against FLOPs for each byte of HBM traffic. A larger dot takes more time");
  const double bandwidth = gpu.hbm_bandwidth.value;
  const auto point = [&](double intensity, double rate) {
    return point_at(across.share_at(intensity), up.share_at(rate));
  };
  for (const auto& [dtype, peak] : roofs) {
    const double start = std::max(across.least, up.least / bandwidth);
    plot["lines"].push_back(
        {{"points", point(start, std::min(start * bandwidth, peak)) +
                        point(peak / bandwidth, peak) + point(across.most, peak)},
         {"text", fmt::format("{}: {}", enum_name(dtype), to_text(FlopRate{peak}))},
         {"at", std::lround((1 - up.share_at(peak)) * plot_height)}});
  }
  for (const auto& [name, dot] : dots) {
    plot["dots"].push_back(
        {{"x", std::lround(across.share_at(dot.intensity()) * plot_width)},
         {"y", std::lround((1 - up.share_at(dot.rate())) * plot_height)},
         {"radius",
          std::lround(3 + 25 * std::sqrt(std::min(dot.time / forecast.step.median, 0.5)))},
         {"text", fmt::format("{}: {} a step, at {}", name, to_text(dot.time),
                              to_text(FlopRate{dot.rate()}))}});
  }
  for (const double tick : across.ticks())
    plot["across"].push_back(
        tick_at(across.share_at(tick) * plot_width, fmt::format("{:g}", tick)));
  for (const double tick : up.ticks())
    plot["up"].push_back(tick_at((1 - up.share_at(tick)) * plot_height, to_text(FlopRate{tick})));
  return plot;
}

}  // namespace stepcast
