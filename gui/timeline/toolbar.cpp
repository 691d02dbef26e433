#include <fmt/format.h>

#include <algorithm>

#include "gui/look/keys.hpp"
#include "gui/look/widgets.hpp"
#include "gui/timeline/parts.hpp"

namespace stepcast {
namespace {

void draw_toggle(std::string_view label, bool& is_on, std::string_view help) {
  ImGui::SameLine(0, px(4));
  toggle(label, is_on);
  hint(help);
}

std::optional<Nanoseconds> shift_for_selection(const Session& session) {
  const std::optional<Spot> spot = selected_spot(session);
  if (!spot) return std::nullopt;
  const std::vector<Spot> partners = partner_spots(session, *spot);
  if (partners.empty()) return std::nullopt;
  const Nanoseconds lead = spot->block.start - partners.front().block.start;
  return spot->side == Side::forecast ? lead : Nanoseconds{} - lead;
}

void draw_pairing_controls(const Session& session, TimelineState& state) {
  constexpr auto layouts = names("Stacked", "Overlaid");
  std::size_t layout = state.is_overlaid ? 1 : 0;
  ImGui::SameLine(0, px(14));
  segments(layouts, layout);
  state.is_overlaid = layout == 1;

  ImGui::SameLine(0, px(4));
  if (button("Align here", {.emphasis = state.shift ? Emphasis::chosen : Emphasis::plain,
                            .is_enabled = state.shift || shift_for_selection(session)})) {
    state.shift = state.shift ? std::nullopt : shift_for_selection(session);
  }
  hint("Line the two sides up at the selected event, and not at the step's start.");
}

// Why the rows should be read with care, or nothing.
std::string caution_of(const Session& session) {
  const Run* reference = session.run(Side::reference);
  if (reference != nullptr && reference->chart.tracks.empty())
    return "The capture has no timeline.";
  if (session.is_stale())
    return fmt::format("Stale: {} with other settings", session.label(Side::reference));
  const Chart& chart = session.forecast_run().chart;
  const bool lacks_calls =
      std::ranges::all_of(chart.samples, [&](EventId id) { return chart.events[id].on_gpu(); });
  return lacks_calls ? "The CPU is too far ahead to be shown." : "";
}

std::string count_text(const Session& session, const EventSearch& search) {
  if (!search.is_on()) return "";
  const std::size_t count = search.count();
  const std::optional<Spot>& spot = session.selection().spot;
  if (const std::size_t number = spot ? search.number_of(*spot) : 0)
    return fmt::format("{} of {}", number, count);
  return count == 0 ? "no matches" : fmt::format("{} in a step", count);
}

bool asks_to_search() {
  if (!are_keys_free()) return false;
  // On many layouts, a slash takes Shift and another key.
  return ImGui::IsKeyChordPressed(ImGuiMod_Ctrl | ImGuiKey_F) ||
         ImGui::IsKeyChordPressed(ImGuiKey_Slash) ||
         ImGui::GetIO().InputQueueCharacters.contains('/');
}

void step_through_matches(Session& session, TimelineState& state) {
  const Nanoseconds start = start_of_sight(state.view);
  const Spot from = selected_spot(session).value_or(Spot{.block = {{start, start}}});
  const Heading heading = ImGui::GetIO().KeyShift ? Heading::earlier : Heading::later;
  if (const std::optional<Spot> match = state.search.beside(from, heading)) {
    session.select(*match);
    session.reveal_selection();
  }
}

void draw_search_field(Session& session, TimelineState& state, float width) {
  if (asks_to_search()) ImGui::SetKeyboardFocusHere();
  text_field("Search events (/)", state.pattern, width);
  const bool was_typing = ImGui::IsItemDeactivated();
  hint("Finds names and recorded kernel names; * stands for any text. Enter goes to the next.");
  if (was_typing && ImGui::IsKeyPressed(ImGuiKey_Escape)) state.pattern.clear();

  state.search.update(session, state.pattern);
  const bool is_entered =
      ImGui::IsKeyPressed(ImGuiKey_Enter) || ImGui::IsKeyPressed(ImGuiKey_KeypadEnter);
  if (is_entered && (was_typing || are_keys_free())) step_through_matches(session, state);
}

// The search keeps its place at the right, and the words before it give way.
void draw_right_end(Session& session, TimelineState& state) {
  ImGui::SameLine();
  const ImVec2 at = ImGui::GetCursorScreenPos();
  const float room = ImGui::GetContentRegionAvail().x;
  const float field_width = std::clamp(room / 2, px(40), px(190));
  align_right(field_width);
  draw_search_field(session, state, field_width);

  const Box field = last_item_box();
  const std::string count = count_text(session, state.search);
  const float count_left = field.left - px(8) - width_of(count, font::caption);
  if (count_left >= at.x) paint_text({count_left, field.middle()}, count);
  if (const float left = at.x + px(6); count_left - left > px(50)) {
    paint_within(count_left - left - px(8), {left, field.middle()}, caution_of(session),
                 font::caption, palette().warning);
  }
}

}  // namespace

void align_at_selection(const Session& session, TimelineState& state) {
  state.shift = shift_for_selection(session);
}

void draw_timeline_toolbar(Session& session, TimelineState& state) {
  if (button("Fit")) {
    state.view.remember();
    state.view.fit();
  }
  hint("Show the step (Home). W and S zoom, A and D pan, and a drag measures.");
  draw_toggle("Arrows", state.shows_arrows, "Join each launch call to its work on the GPU.");
  draw_toggle(
      "Critical path", state.shows_critical_path,
      "Show the chain of events that bounds the step. Speeding up anything else buys nothing.");
  if (!session.forecast().program.origins.empty()) {
    ImGui::SameLine(0, px(4));
    state.wants_code_rows |= toggle("Code", state.shows_code);
    hint("Show the annotations, modules, lines and operators above the kernels that they launch.");
  }
  if (chart_on(session, Side::reference) != nullptr) draw_pairing_controls(session, state);
  draw_right_end(session, state);
}

}  // namespace stepcast
