// The views that are tables of text: modules, tensors, layouts, and a range's sums.

#include <fmt/format.h>

#include "gui/look/text.hpp"
#include "gui/look/widgets.hpp"
#include "gui/views/parts.hpp"
#include "gui/views/plot.hpp"
#include "gui/views/text_table.hpp"
#include "model/text/counted.hpp"
#include "model/text/document.hpp"
#include "model/text/quantity_text.hpp"
#include "model/text/words.hpp"
#include "report/forecast_text.hpp"
#include "report/layout_text.hpp"
#include "report/wording.hpp"

namespace stepcast {

void draw_modules(const Session& session, ModuleRows& modules) {
  modules.follow(session);
  if (modules.rows().empty()) {
    explain_empty_view("This input names no modules",
                       "Record the script, or profile it with with_stack=True.");
  } else if (const std::optional<TextCell> cell = draw_text_table(modules.rows(), "lrrrrrl")) {
    modules.fold_or_unfold(cell->row);
  }
}

void draw_memory_holders(std::span<const MemoryHolder> holders) {
  constexpr std::size_t most = 200;
  TextRows rows = holders_table(holders, most).rows();
  std::erase(rows, std::vector<std::string>{});
  draw_text_table(rows, "lrll");
}

bool can_be_planned(const Session& session) {
  const Forecast& forecast = session.forecast();
  return forecast.workload && forecast.workload->pytorch && forecast.machine.gpus > 1;
}

void draw_plan_controls(const Session& session, Planner& planner, float width) {
  if (!can_be_planned(session)) {
    ImGui::Dummy({});
    return;
  }
  planner.follow(session);
  const float own_width = std::min(width, px(160));
  ImGui::SetCursorPosX(ImGui::GetCursorPosX() + width - own_width);
  const std::optional<std::string> typed =
      entry_field("Global batch", fmt::format("{} sequences", planner.global_batch), own_width);
  hint("The global batch: what a step trains on, over all GPUs.");
  if (!typed) return;
  try {
    const Node count{.kind = Node::Kind::scalar,
                     .key = "it",
                     .text = std::string(trimmed(typed->substr(0, typed->find("seq")))),
                     .at = {"Global batch"}};
    planner.global_batch = count.count(1, 1'000'000'000);
    planner.typing_problem.clear();
  } catch (const InputError& error) {
    planner.typing_problem = error.what();
  }
}

void draw_plan_table(Session& session, Planner& planner) {
  if (!can_be_planned(session)) {
    explain_empty_view("There is nothing to lay out",
                       "Open a model's config.json, and move the GPUs slider.");
    return;
  }
  planner.follow(session);
  if (!planner.typing_problem.empty()) {
    explain_empty_view("This is no global batch", planner.typing_problem);
    return;
  }
  if (!planner.is_current()) {
    explain_empty_view(fmt::format("Forecasting layouts: {:.0f}%", 100 * planner.progress()),
                       "Leaving this view cancels it.");
    return;
  }
  if (!planner.error().empty()) {
    explain_empty_view("No layout suits this", planner.error());
    return;
  }
  const std::vector<const PlannedLayout*> layouts = planner.sorted();
  TextRows rows{layout_headings()};
  std::optional<std::size_t> open;
  for (const PlannedLayout* layout : layouts) {
    if (with_layout(session.choices(), *layout) == session.latest_choices()) open = rows.size();
    rows.push_back(layout_row(*layout, session.forecast().machine.gpus));
  }
  if (const std::optional<TextCell> cell = draw_text_table(rows, "llrrrr", open)) {
    cell->row == 0 ? planner.sort_by(static_cast<PlanColumn>(cell->column))
                   : session.choose(with_layout(session.choices(), *layouts[cell->row - 1]));
  }
}

void draw_range_details(const Session& session, const RangeSums& sums) {
  constexpr std::size_t most = 100;
  write(fmt::format("In these {}", to_text(sums.length)), font::heading);
  TextRows rows{{"On the GPU", "count"}};
  for (const auto& [side, run] : session.runs()) rows.front().emplace_back(session.label(side));
  for (const RangeSums::Row& row : sums.rows | std::views::take(most)) {
    rows.push_back({row.name, std::to_string(std::ranges::max(row.count.values))});
    for (const auto& [side, run] : session.runs())
      rows.back().push_back(row.count[side] > 0 ? to_text(row.time[side]) : "-");
  }
  draw_text_table(rows, "lrrr");
}

}  // namespace stepcast
