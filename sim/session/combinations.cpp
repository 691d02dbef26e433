#include "sim/session/combinations.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <deque>
#include <future>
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

namespace {

// Whether the input is of a kind that the remedy is for.
bool suits(const Remedy& remedy, const Forecast& job) {
  const std::optional<Workload>& workload = job.workload;
  if (!job.trains && remedy.inference_code.empty()) return false;
  if (remedy.needs_transformer && workload && !workload->has_tokens()) return false;
  switch (remedy.change) {
    // For a workload, these two are one option.
    case Change::multi_tensor: return !workload || !workload->pytorch;
    case Change::fused_optimizer:
    case Change::fused_loss:
    case Change::pad:
    case Change::channels_last: return !job.is_of_own_kernels();
    default: return true;
  }
}

}  // namespace

Combinations::Combinations(const Subject& subject, Choices given, const Forecast& as_given,
                           SearchProgress progress)
    : subject_(subject),
      given_(std::move(given)),
      progress_(std::move(progress)),
      is_workload_(as_given.workload.has_value()),
      did_fit_(fits(as_given)) {
  outcomes_[{}] = {range_of(as_given), needed_memory(as_given), as_given.effects};
  const DType precision = as_given.workload ? as_given.workload->gemm_dtype()
                                            : given_.changes.precision.value_or(DType::fp32);
  for (const Remedy& remedy : remedies()) {
    const Changes changes = with_remedies(given_, {&remedy}).changes;
    const bool is_precision = remedy.change == Change::precision;
    const bool goes_back =
        is_precision && size_of(changes.precision.value_or(precision)) > size_of(precision);
    // bf16 is as fast as fp16, and needs no loss scaling.
    const bool is_needless = is_precision && changes.precision == DType::fp16 &&
                             as_given.machine.gpu.bf16_rate.value > 0;
    const bool undoes_given = remedy.change == Change::recompute && given_.changes.recompute;
    if (changes != given_.changes && !goes_back && !is_needless && !undoes_given &&
        suits(remedy, as_given))
      candidates_.insert(&remedy);
  }
}

const Combinations::Outcome& Combinations::outcome(const Combination& combination) {
  if (const auto known = outcomes_.find(combination); known != outcomes_.end())
    return known->second;
  if (progress_) progress_(outcomes_.size());
  return keep(combination, subject_.rough_forecast(with_remedies(given_, combination)));
}

void Combinations::side_by_side(const std::set<Combination>& combinations, const auto& forecast_of,
                                const auto& take) {
  using Result = decltype(forecast_of(given_));
  std::deque<std::pair<const Combination*, std::future<Result>>> running;
  const auto finish_first = [&] {
    if (progress_) progress_(outcomes_.size());
    take(*running.front().first, running.front().second.get());
    running.pop_front();
  };
  for (const Combination& combination : combinations) {
    if (running.size() > std::thread::hardware_concurrency()) finish_first();
    running.emplace_back(&combination, std::async(std::launch::async | std::launch::deferred,
                                                  forecast_of, with_remedies(given_, combination)));
  }
  while (!running.empty()) finish_first();
}

// Most remedies do not apply, which only trying each can tell.
void Combinations::try_each_alone() {
  std::set<Combination> combinations;
  for (const Remedy* remedy : candidates_) combinations.insert({remedy});
  side_by_side(
      combinations, [this](const Choices& choices) { return subject_.rough_forecast(choices); },
      [this](const Combination& each, std::optional<Forecast> rough) {
        keep(each, std::move(rough));
      });
}

void Combinations::find_ranges(const Combination& best) {
  std::set<Combination> wanted{applied(best)};
  for (const Remedy* remedy : candidates_) wanted.insert(applied({remedy}));
  std::erase_if(wanted, [&](const Combination& each) { return !outcome(each).is_rough; });
  side_by_side(
      wanted, [this](const Choices& choices) { return range_of(subject_.forecast(choices)); },
      [this](const Combination& each, const StepRange& whole) {
        outcomes_[each].range = whole;
        outcomes_[each].is_rough = false;
      });
}

const Combinations::Outcome& Combinations::keep(const Combination& combination,
                                                std::optional<Forecast> rough) {
  const bool is_rough = rough.has_value();
  Forecast forecast =
      rough ? *std::move(rough) : subject_.forecast(with_remedies(given_, combination));
  if (did_fit_ && !fits(forecast)) {
    for (Effect& effect : forecast.effects) effect.evidence = {.obstacle = Obstacle::out_of_memory};
    return outcomes_[combination] = {outcomes_.at({}).range, needed_memory(forecast),
                                     std::move(forecast.effects)};
  }
  return outcomes_[combination] = {range_of(forecast), needed_memory(forecast),
                                   std::move(forecast.effects), is_rough};
}

StepRange Combinations::range(const Combination& combination) {
  const Combination applying = applied(combination);
  if (outcome(applying).is_rough) {
    outcomes_[applying].range = range_of(subject_.forecast(with_remedies(given_, applying)));
    outcomes_[applying].is_rough = false;
  }
  return outcome(applying).range;
}

// A workload's option that changes nothing alone changes nothing beside others either. Nor does a
// trace gain an optimizer, a loss or a type to change.
bool Combinations::never_applies(const Remedy& remedy) {
  constexpr std::array of_model{Change::precision, Change::fused_attention, Change::fused_loss,
                                Change::fused_optimizer, Change::recompute};
  if (is_workload_ ? !is_option(remedy.change) : !contains(of_model, remedy.change)) return false;
  const std::optional<Obstacle> obstacle = effect(remedy, {}).evidence.obstacle;
  return obstacle && obstacle != Obstacle::out_of_memory;
}

bool Combinations::may_pay(const Remedy& remedy) {
  return remedy.saves_time && !never_applies(remedy);
}

// Without the members that change nothing, so that combinations share their forecasts. What needs
// the Tensor Cores may apply only at another precision.
Combination Combinations::applied(const Combination& combination) {
  Combination applying = combination;
  std::erase_if(applying, [&](const Remedy* remedy) { return never_applies(*remedy); });
  Combination precision = applying;
  std::erase_if(precision, [&](const Remedy* remedy) {
    return remedy->change != Change::precision ||
           std::abs(outcome({remedy}).range.step / outcome({}).range.step - 1) < 1e-6;
  });
  std::erase_if(applying, [&](const Remedy* remedy) {
    return !is_option(remedy->change) && !effect(*remedy, {}).applies() &&
           !effect(*remedy, precision).applies();
  });
  return applying;
}

Effect Combinations::effect(const Remedy& remedy, const Combination& others) {
  const std::vector<Effect>& effects = outcome(with(others, remedy)).effects;
  const auto found = std::ranges::find(effects, remedy.change, &Effect::change);
  return found != effects.end() ? *found
                                : Effect{remedy.change, {.obstacle = Obstacle::nothing_to_change}};
}

Share Combinations::gain(const Remedy& remedy, const Combination& others) {
  return {1 - step(with(others, remedy)) / step(others)};
}

// Each member is charged the least gain, so the score falls only with one that earns its place.
Seconds Combinations::score(const Combination& combination) {
  return step(combination) / std::pow(1 - least_gain.value, real(combination.size()));
}

// Adds or drops one remedy at a time, while that lowers the score. Where either of two would do,
// the more disturbing one is tried first, and goes.
Combination Combinations::improved(Combination combination) {
  for (bool has_moved = true; has_moved;) {
    has_moved = false;
    for (const Remedy* remedy : std::views::reverse(candidates_)) {
      if (!may_pay(*remedy)) continue;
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
  try_each_alone();
  Combination everything;
  Combination single;
  for (const Remedy* remedy : candidates_) {
    if (!may_pay(*remedy)) continue;
    everything = with(std::move(everything), *remedy);
    if (score({remedy}) < score(single)) single = {remedy};
  }
  // Most often, those that change nothing alone add nothing together either.
  Combination telling = everything;
  std::erase_if(telling, [&](const Remedy* remedy) {
    return std::abs(gain(*remedy, {}).value) < least_gain.value;
  });
  const bool is_as_fast = step(telling) * (1 - least_gain.value) < step(everything);
  const Combination found = improved(is_as_fast ? telling : everything);
  Combination fastest = score(found) <= score(single) ? found : improved(single);
  find_ranges(fastest);
  return fastest;
}

}  // namespace stepcast
