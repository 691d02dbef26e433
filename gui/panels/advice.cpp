#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

#include "gui/look/widgets.hpp"
#include "gui/panels/panels.hpp"
#include "model/text/quantity_text.hpp"
#include "model/text/words.hpp"
#include "report/advice_text.hpp"
#include "report/wording.hpp"

namespace stepcast {
namespace {

constexpr std::size_t pieces_shown = 3;

std::string saving_text(const Advice& advice) {
  const Saving& saving = advice.saving;
  if (!advice.partners.empty())
    return fmt::format("saves {} after {}", to_text(saving.time), word_of(advice.partners));
  if (saving.waits_for_other_ranks) return "saves up to " + to_text(saving.high);
  if (to_text(saving.low) == to_text(saving.high)) return "saves " + to_text(saving.time);
  if (saving.low.value < 0) return fmt::format("saves {}, or maybe nothing", to_text(saving.time));
  return fmt::format("saves {} ({})", to_text(saving.time), range_text(saving.low, saving.high));
}

void explain(const Advice& advice) {
  write(evidence_text(advice.effect), font::caption);
  ImGui::Separator();
  write(advice.code, font::code);
  ImGui::Separator();
  write(advice.remedy->alters, font::caption, palette().quiet_text);
}

// Returns whether the user applied it.
bool draw_piece(const Advice& advice, bool can_apply) {
  const ImVec2 at = ImGui::GetCursorScreenPos();
  const float room = ImGui::GetContentRegionAvail().x - button_width("Apply") - px(6);
  ImGui::Dummy({room, px(34)});
  if (ImGui::IsItemHovered()) tooltip(700, [&] { explain(advice); });
  const ImVec2 next = ImGui::GetCursorScreenPos();
  const auto paint_line = [&](float y, std::string_view text, Font font, Colour colour) {
    paint_within(room, {at.x, at.y + px(y)}, text, font, can_apply ? colour : faded(colour, 0.55F));
  };
  paint_line(8, advice.remedy->title, font::body, palette().text);
  paint_line(25, saving_text(advice), font::caption, palette().gain);

  ImGui::SetCursorScreenPos({at.x + room + px(6), at.y + px(5)});
  const UsingId id(advice.remedy->word);
  const bool is_applied = button("Apply", {.is_enabled = can_apply});
  ImGui::SetCursorScreenPos(next);
  return is_applied;
}

bool draw_best(const Plan& plan, bool can_apply) {
  const std::string label =
      fmt::format("Apply best mix: {:.3g}× as fast", plan.base_step / plan.best_step.step);
  align_right(button_width(label));
  const bool is_applied = button(label, {.emphasis = Emphasis::strong, .is_enabled = can_apply});
  hint(fmt::format("{}, for a step of {}.", word_of(plan.best), to_text(plan.best_step.step)));
  return is_applied;
}

// Returns the remedies that the user applied, if any.
Combination draw_plan(const Plan& plan, bool can_apply) {
  if (plan.best.empty()) {
    write_note(
        fmt::format("No change that is left saves {} of the step. To go faster, try another "
                    "GPU, or see what a faster kernel would buy.",
                    to_text(least_gain)));
    return {};
  }
  Combination applied;
  if (plan.best.size() > 1 && draw_best(plan, can_apply)) applied = plan.best;
  for (const Advice& advice : plan.advice | std::views::take(pieces_shown)) {
    if (advice.worth > Worth::pays_together) break;
    if (draw_piece(advice, can_apply)) applied = with(advice.partners, *advice.remedy);
  }
  return applied;
}

// Returns the one that the user chose, if any.
const Alternative* draw_ways_to_fit(const Plan& plan, bool can_apply) {
  write_note(plan.fits ? "It does not fit. It does with:" : fit_finding(plan), palette().warning);
  const Alternative* chosen = nullptr;
  for (const Alternative& each : plan.ways_to_fit) {
    const std::string flags = flags_beyond(plan.given, each.choices);
    std::vector<std::string> words = split(flags, ' ');
    std::erase_if(words, [](const std::string& word) { return word.starts_with("--"); });
    if (button(fmt::to_string(fmt::join(words, ", ")),
               {.is_enabled = can_apply, .width = ImGui::GetContentRegionAvail().x}))
      chosen = &each;
    hint(fmt::format("{}: a step of {}, in {}.", flags, to_text(each.step), to_text(each.memory)));
  }
  return chosen;
}

}  // namespace

void draw_advice(Session& session, const Advisor& advisor) {
  const UsingSpacing close(px(5));
  ImGui::BeginGroup();
  ImGui::Dummy({0, 0});
  write("Advice", font::heading);
  ImGui::Dummy({0, 0});
  ImGui::EndGroup();

  Combination applied;
  if (const std::vector<std::string> warnings = session.source().subject->warnings();
      !warnings.empty()) {
    for (const std::string& warning : warnings)
      write_wrapped(warning, font::body, palette().warning);
  } else if (const std::optional<Plan>& plan = advisor.result()) {
    if (plan->fits && plan->ways_to_fit.empty()) {
      applied = draw_plan(*plan, advisor.is_current());
    } else if (const Alternative* chosen = draw_ways_to_fit(*plan, advisor.is_current())) {
      session.choose(chosen->choices);
    }
  } else {
    write_note(advisor.is_current() ? advisor.error() : "Trying each change…");
  }
  ImGui::Dummy({0, 0});
  if (!applied.empty()) session.apply(applied);
}

}  // namespace stepcast
