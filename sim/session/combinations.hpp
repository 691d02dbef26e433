#pragma once

#include <functional>
#include <map>
#include <set>

#include "sim/session/remedies.hpp"
#include "sim/session/saving.hpp"

namespace stepcast {

// A change that shortens a step by less than this is not worth making.
constexpr Share least_gain{0.005};

// Of those that remedies() lists, and in its order.
using Combination = std::set<const Remedy*>;

// One precision takes the other's place.
Combination with(Combination combination, const Remedy& remedy);
Combination without(Combination combination, const Remedy& remedy);

// Such as "fuse+graph", which --what-if reads.
std::string word_of(const Combination& combination);

// The given choices, with the remedies as well.
Choices with_remedies(Choices given, const Combination& combination);

// Is told, before each forecast, how many have been made.
using SearchProgress = std::function<void(std::size_t)>;

// Forecasts combinations of remedies on top of some given changes, each at most once.
class Combinations {
 public:
  Combinations(const Subject& subject, Choices given, const Forecast& as_given,
               SearchProgress progress = {});

  // The remedies that the given changes leave to try.
  const Combination& candidates() const { return candidates_; }

  Seconds step(const Combination& combination) { return outcome(applied(combination)).range.step; }
  Bytes memory(const Combination& combination) { return outcome(applied(combination)).memory; }
  // Takes a whole forecast, where the search has made a rough one.
  StepRange range(const Combination& combination);
  Effect effect(const Remedy& remedy, const Combination& others);

  // In some combination or other.
  bool may_pay(const Remedy& remedy);

  // What adding the remedy to the others takes off their step, as a share of it.
  Share gain(const Remedy& remedy, const Combination& others);

  // The fastest that a search finds, with no member that gains less than `least_gain`.
  Combination best();

 private:
  // A trace's whole forecast is too large to keep dozens of.
  struct Outcome {
    StepRange range;
    Bytes memory;
    std::vector<Effect> effects;
    bool is_rough = false;
  };

  const Outcome& outcome(const Combination& combination);
  const Outcome& keep(const Combination& combination, std::optional<Forecast> rough);
  // These make their forecasts on several threads.
  void side_by_side(const std::set<Combination>& combinations, const auto& forecast_of,
                    const auto& take);
  void try_each_alone();
  void find_ranges(const Combination& best);  // its, and each remedy's alone
  Combination applied(const Combination& combination);
  bool never_applies(const Remedy& remedy);
  Seconds score(const Combination& combination);
  Combination improved(Combination combination);

  const Subject& subject_;
  Choices given_;
  SearchProgress progress_;
  bool is_workload_;
  bool did_fit_;  // then a combination that does not fit gains nothing
  Combination candidates_;
  std::map<Combination, Outcome> outcomes_;
};

}  // namespace stepcast
