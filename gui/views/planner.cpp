#include "gui/views/planner.hpp"

#include "model/ranges.hpp"
#include "report/cluster_text.hpp"
#include "report/layout_text.hpp"
#include "sim/session/sweep.hpp"

namespace stepcast {
namespace {

Choices without_layout(Choices choices) {
  for (const char* key : {"batch", "accumulate", "recompute", "parallel.sharding",
                          "parallel.tensor", "parallel.sequence", "parallel.pipeline",
                          "parallel.chunks", "parallel.context", "parallel.expert"})
    choices.unset(key);
  choices.changes.batch = 1;
  choices.changes.recompute.reset();
  return choices;
}

LayoutSearch layouts_for(const PlanQuestion& question, Progress& progress) {
  const Forecast plain = question.subject->forecast(question.choices);
  return search_layouts(plain.workload.value_or(Workload{}), plain.machine, question.global_batch,
                        question.choices.overrides.settings, reporting_to(progress));
}

}  // namespace

Planner::Planner() : Answer(layouts_for) {}

void Planner::follow(const Session& session) {
  if (global_batch == 0)
    global_batch = std::llround(work_in_step(session.forecast(), {})[WorkUnit::samples]);
  ask({session.source().subject, without_layout(session.choices()), global_batch});
}

void Planner::sort_by(PlanColumn column) {
  is_reversed_ = std::exchange(column_, column) == column && !is_reversed_;
}

std::vector<const PlannedLayout*> Planner::sorted() const {
  const std::optional<LayoutSearch>& search = result();
  if (!search) return {};
  auto layouts = mapped(search->layouts, [](const PlannedLayout& layout) { return &layout; });
  const auto sort = [&](const auto& key_of) { std::ranges::stable_sort(layouts, {}, key_of); };
  // They come with the fastest first, which is the best first in the other three columns.
  if (column_ == PlanColumn::layout)
    sort([&](auto* each) { return layout_name(*each, search->machine.gpus); });
  if (column_ == PlanColumn::batches) sort([](auto* each) { return each->workload.accumulate; });
  if (column_ == PlanColumn::memory) sort([](auto* each) { return each->memory.reserved; });
  if (is_reversed_) std::ranges::reverse(layouts);
  return layouts;
}

Choices with_layout(Choices choices, const PlannedLayout& layout) {
  choices = without_layout(std::move(choices));
  for (const Setting& setting : layout.settings) choices.set(setting.key, setting.value);
  return choices;
}

}  // namespace stepcast
