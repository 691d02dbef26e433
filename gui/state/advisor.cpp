#include "gui/state/advisor.hpp"

namespace stepcast {
namespace {

Plan plan_for(const AdviceQuestion& question, Progress& progress) {
  return advise(CancellableSubject(*question.subject, progress), question.choices.changes,
                question.choices.overrides);
}

}  // namespace

Advisor::Advisor() : Answer(plan_for) {}

Choices with_remedies(Choices choices, const Combination& remedies) {
  choices.changes = changes_of(remedies, choices.changes);
  return choices;
}

}  // namespace stepcast
