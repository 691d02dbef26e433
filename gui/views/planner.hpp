#pragma once

#include "gui/state/answer.hpp"
#include "gui/state/session.hpp"
#include "sim/session/layout_search.hpp"

namespace stepcast {

struct PlanQuestion {
  std::shared_ptr<const Subject> subject;
  Choices choices;  // without those of a layout, so that opening one asks nothing new
  std::int64_t global_batch{};

  bool operator==(const PlanQuestion&) const = default;
};

enum class PlanColumn { layout, batches, step, tokens, mfu, memory };

// Keeps the layouts of a config for the chosen GPUs, as "stepcast plan" finds them.
class Planner : public Answer<PlanQuestion, LayoutSearch> {
 public:
  Planner();

  // Only a config under one of PyTorch's frameworks can be planned.
  void follow(const Session& session);

  // By that column, or the other way round if they already are.
  void sort_by(PlanColumn column);
  std::vector<const PlannedLayout*> sorted() const;

  std::int64_t global_batch = 0;  // in sequences; until it is set, the step's own
  std::string typing_problem;

 private:
  PlanColumn column_ = PlanColumn::step;
  bool is_reversed_ = false;
};

Choices with_layout(Choices choices, const PlannedLayout& layout);

}  // namespace stepcast
