#include "sim/session/combinations.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "sim/session/change_words.hpp"
#include "sim/session/memory_fit.hpp"

namespace stepcast {

std::string word_of(const Combination& combination) {
  return fmt::to_string(fmt::join(mapped(combination, &Remedy::word), "+"));
}

Choices with_remedies(Choices given, const Combination& combination) {
  Changes& changes = given.changes;
  if (contains(combination, Change::precision, &Remedy::change)) changes.precision.reset();
  if (contains(combination, Change::recompute, &Remedy::change)) changes.recompute.reset();
  changes =
      with_words(changes, mapped(combination, [](auto* each) { return std::string(each->word); }));
  return given;
}

Combination with(Combination combination, const Remedy& remedy) {
  std::erase_if(combination, [&](const Remedy* other) { return other->change == remedy.change; });
  combination.insert(&remedy);
  return combination;
}

Combination without(Combination combination, const Remedy& remedy) {
  combination.erase(&remedy);
  return combination;
}

Combinations::Combinations(const Subject& subject, Choices given, const Forecast& as_given,
                           SearchProgress progress)
    : subject_(subject),
      given_(std::move(given)),

      progress_(std::move(progress)),
      is_workload_(as_given.workload.has_value()),
      did_fit_(fits(as_given)) {
  outcomes_[{}] = {range_of(as_given), as_given.effects};
  const DType precision = as_given.workload ? as_given.workload->gemm_dtype()
                                            : given_.changes.precision.value_or(DType::fp32);
  for (const Remedy& remedy : remedies()) {
    const Changes changes = with_remedies(given_, {&remedy}).changes;
    const bool goes_back = remedy.change == Change::precision &&
                           size_of(changes.precision.value_or(precision)) > size_of(precision);
    // bf16 is as fast as fp16, and needs no loss scaling.
    const bool is_needless = remedy.change == Change::precision &&
                             changes.precision == DType::fp16 &&
                             as_given.machine.gpu.bf16_rate.value > 0;
    const bool is_for_pytorch = !is_option(remedy.change) && as_given.is_of_own_kernels();
    if (changes != given_.changes && !goes_back && !is_needless && !is_for_pytorch)
      candidates_.insert(&remedy);
  }
}

const Combinations::Outcome& Combinations::outcome(const Combination& combination) {
  if (const auto known = outcomes_.find(combination); known != outcomes_.end())
    return known->second;
  if (progress_) progress_(outcomes_.size());
  Forecast forecast = subject_.forecast(with_remedies(given_, combination));
  if (did_fit_ && !fits(forecast)) {
    for (Effect& effect : forecast.effects) effect.evidence = {.obstacle = Obstacle::out_of_memory};
    return outcomes_[combination] = {outcomes_.at({}).range, std::move(forecast.effects)};
  }
  return outcomes_[combination] = {range_of(forecast), std::move(forecast.effects)};
}

const StepRange& Combinations::range(const Combination& combination) {
  // A workload's option that changes nothing alone changes nothing beside others either. What needs
  // the Tensor Cores may apply only at another precision.
  Combination applying = combination;
  Combination precision = combination;
  std::erase_if(precision, [&](const Remedy* remedy) {
    return remedy->change != Change::precision ||
           outcome({remedy}).range.step >= outcome({}).range.step;
  });
  std::erase_if(applying, [&](const Remedy* remedy) {
    return is_option(remedy->change) ? is_workload_ && !effect(*remedy, {}).applies()
                                     : !effect(*remedy, precision).applies();
  });
  return outcome(applying).range;
}

Effect Combinations::effect(const Remedy& remedy, const Combination& others) {
  const std::vector<Effect>& effects = outcome(with(others, remedy)).effects;
  const auto found = std::ranges::find(effects, remedy.change, &Effect::change);
  return found != effects.end() ? *found
                                : Effect{remedy.change, {.obstacle = Obstacle::nothing_to_change}};
}

Share Combinations::gain(const Remedy& remedy, const Combination& others) {
  return {1 - range(with(others, remedy)).step / range(others).step};
}

// Each member is charged the least gain, so the score falls only with one that earns its place.
Seconds Combinations::score(const Combination& combination) {
  return range(combination).step / std::pow(1 - least_gain.value, real(combination.size()));
}

// Adds or drops one remedy at a time, while that lowers the score. Where either of two would do,
// the more disturbing one is tried first, and goes.
Combination Combinations::improved(Combination combination) {
  for (bool has_moved = true; has_moved;) {
    has_moved = false;
    for (const Remedy* remedy : std::views::reverse(candidates_)) {
      Combination next =
          combination.contains(remedy) ? without(combination, *remedy) : with(combination, *remedy);
      if (score(next) >= score(combination)) continue;
      combination = std::move(next);
      has_moved = true;
    }
  }
  return combination;
}

// Starting from everything keeps the remedies that pay only together, which adding them one by one
// would never find. But one that does harm can hide another, so no single remedy may beat the
// result.
Combination Combinations::best() {
  Combination everything;
  Combination single;
  for (const Remedy* remedy : candidates_) {
    everything = with(std::move(everything), *remedy);
    if (score({remedy}) < score(single)) single = {remedy};
  }
  const Combination found = improved(everything);
  return score(found) <= score(single) ? found : improved(single);
}

}  // namespace stepcast
