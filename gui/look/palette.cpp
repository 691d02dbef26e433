#include "gui/look/palette.hpp"

namespace stepcast {
namespace {

Swatch kernel_swatch(Phase phase) {
  switch (phase) {
    case Phase::forward: return {palette::sky, "forward"};
    case Phase::loss: return {palette::pearl, "loss"};
    case Phase::backward: return {palette::blue, "backward"};
    case Phase::optimizer: return {palette::green, "optimizer"};
    default: return {palette::grey, "other kernels"};
  }
}

}  // namespace

Swatch swatch_of(const Event& event) {
  switch (event.kind) {
    case EventKind::prepare: return {palette::orange, "prepare"};
    case EventKind::cpu_work: return {palette::pearl, "CPU work"};
    case EventKind::dispatch:
    case EventKind::launch_call:
    case EventKind::event_call: return {palette::yellow, "launch"};
    case EventKind::sync_call:
    case EventKind::thread_wait: return {palette::grey, "wait"};
    case EventKind::copy_call:
    case EventKind::copy: return {palette::purple, "copy"};
    default: return kernel_swatch(event.phase);
  }
}

Swatch swatch_of(Part part) {
  constexpr EnumMap<Part, Colour> colours{{palette::blue, palette::purple, palette::orange,
                                           palette::yellow, palette::vermilion, palette::purple,
                                           palette::grey, palette::pearl, palette::pearl}};
  return {.colour = colours[part], .label = label_of(part), .hatched = is_idle(part)};
}

}  // namespace stepcast
