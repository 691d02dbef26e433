#include "sim/session/alternatives.hpp"

#include <algorithm>
#include <cmath>

#include "sim/session/memory_fit.hpp"

namespace stepcast {
namespace {

using AlternativeKind = Alternative::Kind;

// A larger batch trains differently, and beyond this it seldom gains any more.
constexpr double largest_growth = 16;

class AlternativeFinder {
 public:
  AlternativeFinder(const Subject& subject, const Choices& given, const Forecast& as_given)
      : subject_(subject), given_(given), as_given_(as_given) {}

  // None if it does not fit, or if the input cannot take it.
  std::optional<Alternative> tried(AlternativeKind kind, Choices choices,
                                   double samples = 1) const {
    if (choices == given_) return std::nullopt;
    try {
      std::optional<Forecast> rough = subject_.rough_forecast(choices);
      const Forecast forecast = rough ? *std::move(rough) : subject_.forecast(choices);
      if (!fits(forecast)) return std::nullopt;
      return Alternative{kind, std::move(choices), samples, forecast.prediction.breakdown.step,
                         needed_memory(forecast)};
    } catch (const InputError&) {
      return std::nullopt;
    }
  }

  // Keeps the fastest of those values of a key.
  std::optional<Alternative> best_of(AlternativeKind kind, const std::string& key,
                                     std::initializer_list<const char*> values) const {
    std::optional<Alternative> best;
    for (const char* value : values) {
      Choices choices = given_;
      choices.set(key, value);
      std::optional<Alternative> found = tried(kind, std::move(choices));
      if (found && (!best || found->time() < best->time())) best = std::move(found);
    }
    return best;
  }

  std::optional<Alternative> best_sharding() const {
    if (as_given_.machine.gpus == 1) return std::nullopt;
    return best_of(AlternativeKind::sharding, "parallel.sharding",
                   {"ddp", "zero1", "zero2", "zero3", "hsdp"});
  }

  std::optional<Alternative> best_bucket() const {
    if (as_given_.machine.gpus == 1) return std::nullopt;
    return best_of(AlternativeKind::bucket, "parallel.bucket", {"5MiB", "100MiB", "400MiB"});
  }

  std::optional<Alternative> largest_batch() const {
    Choices choices = given_;
    if (const std::optional<TracedMemory>& memory = as_given_.traced_memory) {
      // An estimate from shapes may be a fifth too low.
      const double margin = memory->basis == Allocations::Basis::shapes ? 0.8 : 1;
      const double factor = round_down(std::min(memory->largest_batch * margin, largest_growth));
      choices.changes.batch *= factor;
      return factor > 0 ? tried(AlternativeKind::batch, choices, factor) : std::nullopt;
    }
    if (!as_given_.workload || as_given_.workload->experiment) return std::nullopt;
    const std::int64_t batch = as_given_.workload->batch;
    const std::int64_t largest =
        std::min(fit_in_memory(*as_given_.workload, as_given_.machine).largest_batch,
                 batch * static_cast<std::int64_t>(largest_growth));
    if (largest == 0 || largest == batch) return std::nullopt;
    choices.changes.batch = 1;
    if (largest < batch) {
      if (auto in_parts = accumulated(*as_given_.workload, largest, choices)) return in_parts;
    }
    choices.set("batch", std::to_string(largest));
    return tried(AlternativeKind::batch, choices, real(largest) / real(batch));
  }

  // Each that is enough alone. If none is, those that it takes together.
  std::vector<Alternative> memory_savers() const {
    Combination savers;
    std::vector<Alternative> found;
    for (const Remedy& remedy : remedies()) {
      if (!remedy.saves_memory) continue;
      savers.insert(&remedy);
      if (auto alone = with({&remedy})) found.push_back(*std::move(alone));
    }
    if (!found.empty()) return found;
    std::optional<Alternative> together = with(savers);
    if (!together) return {};
    for (const Remedy* saver : Combination(savers)) {
      std::optional<Alternative> fewer = with(without(savers, *saver));
      if (!fewer) continue;
      savers.erase(saver);
      together = std::move(fewer);
    }
    return {*together};
  }

 private:
  std::optional<Alternative> with(const Combination& savers) const {
    return tried(AlternativeKind::changes, with_remedies(given_, savers));
  }

  // The same samples a step, in equal micro-batches. The gradients then stay alive beside the
  // activations, so the largest that would fit alone may not.
  std::optional<Alternative> accumulated(const Workload& workload, std::int64_t largest,
                                         Choices choices) const {
    constexpr int most_tries = 2;
    int tries = 0;
    for (std::int64_t micro = largest; micro > largest / 4 && tries < most_tries; --micro) {
      if (workload.batch % micro != 0) continue;
      ++tries;
      choices.set("batch", std::to_string(micro));
      choices.set("accumulate", std::to_string(workload.accumulate * workload.batch / micro));
      if (auto way = tried(AlternativeKind::accumulation, choices)) return way;
    }
    return std::nullopt;
  }

  // To a power of two, or half as much again, which a batch can usually be multiplied by.
  static double round_down(double factor) {
    if (factor < 1.0 / 512) return 0;
    const double power = std::exp2(std::floor(std::log2(factor)));
    return factor >= 1.5 * power ? 1.5 * power : power;
  }

  const Subject& subject_;
  const Choices& given_;
  const Forecast& as_given_;
};

std::vector<Alternative> fastest_first(std::vector<Alternative> found,
                                       std::initializer_list<std::optional<Alternative>> more) {
  for (const std::optional<Alternative>& each : more) {
    if (each) found.push_back(*each);
  }
  std::ranges::stable_sort(found, {}, &Alternative::time);
  return found;
}

}  // namespace

std::vector<Alternative> ways_to_fit(const Subject& subject, const Choices& given,
                                     const Forecast& as_given) {
  const AlternativeFinder finder(subject, given, as_given);
  return fastest_first(finder.memory_savers(), {finder.best_sharding(), finder.largest_batch()});
}

std::vector<Alternative> better_settings(const Subject& subject, const Choices& given,
                                         const Forecast& as_given) {
  const AlternativeFinder finder(subject, given, as_given);
  std::vector<Alternative> found =
      fastest_first({}, {finder.largest_batch(), finder.best_bucket(), finder.best_sharding()});
  std::erase_if(found, [&](const Alternative& each) {
    return each.time() > as_given.prediction.breakdown.step * (1 - least_gain.value);
  });
  return found;
}

std::string flags_beyond(const Choices& given, const Choices& wanted) {
  const std::vector<std::string> known = flags_of(given);
  const std::vector<std::string> all = flags_of(wanted);
  std::vector<std::string> more;
  for (std::size_t value = 1; value < all.size(); value += 2) {
    if (!contains(known, all[value])) append(more, {all[value - 1], all[value]});
  }
  return shell_line(more);
}

}  // namespace stepcast
