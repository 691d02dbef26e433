#include "gui/look/palette.hpp"

#include "gui/look/theme.hpp"

namespace stepcast {
namespace {

constexpr Palette dark{.backdrop = rgb(0x11151c),
                       .card = rgb(0x1a202a),
                       .control = rgb(0x283040),
                       .control_hovered = rgb(0x354055),
                       .rule = rgb(0x2d3645),
                       .text = rgb(0xe6ebf2),
                       .quiet_text = rgb(0x97a3b6),
                       .ink = rgb(0x0b0e14),
                       .sky = rgb(0x8ccdf5),
                       .blue = rgb(0x4a8fe0),
                       .green = rgb(0x3dbd96),
                       .yellow = rgb(0xece28a),
                       .orange = rgb(0xe6a23c),
                       .vermilion = rgb(0xdb6a3f),
                       .purple = rgb(0xd08cc0),
                       .pearl = rgb(0xdfe4ec),
                       .sand = rgb(0xb89f82),
                       .grey = rgb(0x7c828c),
                       .accent = rgb(0x8ccdf5),
                       .gain = rgb(0x5ccfaa),
                       .warning = rgb(0xe6a23c)};

constexpr Palette light{.backdrop = rgb(0xe6eaf0),
                        .card = rgb(0xffffff),
                        .control = rgb(0xe9edf3),
                        .control_hovered = rgb(0xd3dae5),
                        .rule = rgb(0xdde2ea),
                        .text = rgb(0x1a2230),
                        .quiet_text = rgb(0x556175),
                        .ink = rgb(0x0b0e14),
                        .sky = rgb(0x6fbdec),
                        .blue = rgb(0x3d84d6),
                        .green = rgb(0x22a880),
                        .yellow = rgb(0xd6c544),
                        .orange = rgb(0xe0921a),
                        .vermilion = rgb(0xd55e30),
                        .purple = rgb(0xcc7fc0),
                        .pearl = rgb(0xb9c2d0),
                        .sand = rgb(0xb39471),
                        .grey = rgb(0x808690),
                        .accent = rgb(0x1663b8),
                        .gain = rgb(0x00704f),
                        .warning = rgb(0x9c5200)};

}  // namespace

const Palette& palette_of(Shade shade) { return shade == Shade::dark ? dark : light; }

const Palette& palette() { return palette_of(shade()); }

Swatch swatch_of(Phase phase) {
  switch (phase) {
    case Phase::forward: return {palette().sky, "forward"};
    case Phase::loss: return {palette().pearl, "loss"};
    case Phase::backward: return {palette().blue, "backward"};
    case Phase::optimizer: return {palette().green, "optimizer"};
    case Phase::communication: return {palette().vermilion, "communication"};
    default: return {palette().grey, "other kernels"};
  }
}

Swatch swatch_of(const Event& event) {
  if (event.is_fold()) return {palette().grey, "folded repeats"};
  switch (event.kind) {
    case EventKind::prepare: return {palette().orange, "prepare"};
    case EventKind::cpu_work: return {palette().sand, "CPU work"};
    case EventKind::dispatch:
    case EventKind::launch_call:
    case EventKind::event_call: return {palette().yellow, "launch"};
    case EventKind::sync_call:
    case EventKind::thread_wait: return {palette().grey, "wait"};
    case EventKind::copy_call:
    case EventKind::copy: return {palette().purple, "copy"};
    default: return swatch_of(event.phase);
  }
}

Swatch swatch_of(Part part) {
  const EnumMap<Part, Colour> colours{{palette().blue, palette().vermilion, palette().purple,
                                       palette().orange, palette().yellow, palette().vermilion,
                                       palette().purple, palette().grey, palette().sand,
                                       palette().sky, palette().green, palette().pearl}};
  return {.colour = colours[part], .label = label_of(part), .hatched = is_idle(part)};
}

}  // namespace stepcast
