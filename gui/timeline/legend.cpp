#include <utility>

#include "gui/timeline/parts.hpp"

namespace stepcast {
namespace {

Swatch swatch_of(EventKind kind, Phase phase = {}) {
  Event event;
  event.kind = kind;
  event.phase = phase;
  return swatch_of(event);
}

bool has_part(const Study& study, Part part) {
  const std::optional<Comparison>& comparison = study.comparison();
  if (study.prediction().breakdown.parts[part].value > 0) return true;
  return comparison && comparison->traced && comparison->traced->parts[part].value > 0;
}

}  // namespace

// Work on the first line; on the second, the causes of the gaps that this step has.
void draw_legend(const Study& study) {
  const bool has_both_sides = !study.chart(Side::reference).tracks.empty();
  const Side shown = has_both_sides ? Side::reference : Side::forecast;

  bool starts_line = true;
  const auto add = [&](Swatch swatch, Side side) {
    legend_entry(swatch, side, std::exchange(starts_line, false));
  };
  using enum EventKind;
  for (const EventKind kind : {prepare, copy, launch_call, sync_call}) add(swatch_of(kind), shown);
  for (const Phase phase : {Phase::forward, Phase::loss, Phase::backward, Phase::optimizer}) {
    add(swatch_of(kernel, phase), shown);
  }
  if (has_both_sides) {
    ImGui::SameLine();
    ImGui::Spacing();
    add({palette().quiet_text, "outlined: predicted"}, Side::forecast);
    add({palette().quiet_text, "filled: measured"}, Side::reference);
  }

  starts_line = true;
  for (const Part part : values_of<Part>()) {
    if (is_idle(part) && has_part(study, part)) add(swatch_of(part), shown);
  }
}

}  // namespace stepcast
