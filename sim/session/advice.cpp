#include "sim/session/advice.hpp"

#include <algorithm>

#include "model/workload/throughput.hpp"
#include "sim/session/memory_fit.hpp"

namespace stepcast {
namespace {

// The one of the rest beside which the remedy gains most. If no single one is enough, all those
// that it cannot do without.
Combination partners_of(const Remedy& remedy, const Combination& rest, Combinations& combinations) {
  const auto gain_beside = [&](const Remedy* other) { return combinations.gain(remedy, {other}); };
  const auto partner = std::ranges::max_element(rest, {}, gain_beside);
  if (partner != rest.end() && gain_beside(*partner) >= least_gain) return {*partner};

  Combination needed = rest;
  for (const Remedy* other : rest) {
    if (combinations.gain(remedy, without(needed, *other)) >= least_gain) needed.erase(other);
  }
  return needed;
}

Advice advice_on(const Remedy& remedy, const Combination& best, Combinations& combinations) {
  Advice advice{.remedy = &remedy};
  // A precision that the best combination has no room for may still pay in the other's place.
  const Combination rest = without(with(best, remedy), remedy);
  if (combinations.gain(remedy, {}) >= least_gain) {
    advice.worth = Worth::pays;
  } else if (best.contains(&remedy) ||
             (combinations.may_pay(remedy) && combinations.gain(remedy, rest) >= least_gain)) {
    advice.worth = Worth::pays_together;
    advice.partners = partners_of(remedy, rest, combinations);
  } else {
    advice.worth =
        combinations.effect(remedy, {}).applies() ? Worth::buys_nothing : Worth::cannot_apply;
  }

  advice.effect = combinations.effect(remedy, advice.partners);
  const StepRange after =
      combinations.range(advice.effect.applies() ? with(advice.partners, remedy) : advice.partners);
  advice.saving = saving_between(combinations.range(advice.partners), after);
  advice.step = after.step;
  advice.memory = combinations.memory(with(advice.partners, remedy));
  if (best.contains(&remedy))
    advice.adds_to_best = combinations.step(without(best, remedy)) - combinations.step(best);
  return advice;
}

}  // namespace

Plan advise(const Subject& subject, const Choices& choices, const SearchProgress& progress) {
  Plan plan{.given = choices, .as_given = subject.forecast(choices), .base = choices};
  if (!fits(plan.as_given)) plan.ways_to_fit = ways_to_fit(subject, choices, plan.as_given);
  std::optional<Forecast> fitted;
  if (!plan.ways_to_fit.empty()) {
    plan.base = plan.ways_to_fit.front().choices;
    fitted = subject.forecast(plan.base);
  }
  const Forecast& base = fitted ? *fitted : plan.as_given;
  plan.base_step = base.prediction.breakdown.step;
  plan.base_memory = needed_memory(base);
  plan.fits = fits(base);
  if (!fitted && plan.fits) plan.settings = better_settings(subject, choices, base);

  Combinations combinations(subject, plan.base, base, progress);
  plan.best = combinations.best();
  plan.best_step = combinations.range(plan.best);
  plan.best_saving = saving_between(range_of(base), plan.best_step);

  for (const Remedy* remedy : combinations.candidates()) {
    plan.advice.push_back(advice_on(*remedy, plan.best, combinations));
    plan.advice.back().code = plan.as_given.trains ? remedy->code : remedy->inference_code;
  }
  std::ranges::stable_sort(plan.advice, {}, [](const Advice& advice) {
    return std::pair{advice.worth, advice.saving.time * -1};
  });
  return plan;
}

std::vector<std::string> notes_on(const Workload& workload) {
  std::vector<std::string> notes = workload.notes;
  if (workload.has_tokens()) notes.emplace_back(whose_kernels(workload));
  return notes;
}

}  // namespace stepcast
