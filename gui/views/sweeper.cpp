#include "gui/views/sweeper.hpp"

#include <algorithm>

#include "report/wording.hpp"

namespace stepcast {
namespace {

SweepResult sweep_for(const SweepQuestion& question, Progress& progress) {
  const SweepRequest request{{axis_of(question.key, question.values)}, question.choices};
  return {question.key, question.values, sweep(*question.subject, request, reporting_to(progress))};
}

// Values have three digits, so one within a percent is the same.
std::optional<double> place_among(const std::vector<double>& numbers, double now) {
  const auto same =
      std::ranges::min_element(numbers, {}, [&](double n) { return std::abs(n - now); });
  if (std::abs(*same - now) <= 0.01 * now) return same - numbers.begin();
  for (std::size_t i = 0; i + 1 < numbers.size(); ++i) {
    const double along = (now - numbers[i]) / (numbers[i + 1] - numbers[i]);
    if (along > 0 && along < 1) return real(i) + along;
  }
  return std::nullopt;
}

}  // namespace

Sweeper::Sweeper() : answer_(sweep_for) {}

void Sweeper::follow(const Session& session) {
  if (session.has_changed_since(revision_)) {
    const std::string varied = keys_.empty() ? "" : key().key;
    keys_ = sweep_keys_of(session.forecast(), session.choices());
    const auto same = std::ranges::find(keys_, varied, &SweepKey::key);
    place_ = same - keys_.begin();
    if (same == keys_.end()) vary(keys_.front().key);
  }
  try {
    answer_.ask({session.source().subject, with_value(session.choices(), key().key, ""), key().key,
                 sweep_values_in(values, key().unit)});
    typing_problem_.clear();
  } catch (const InputError& error) {
    typing_problem_ = error.what();
  }
}

Polled Sweeper::poll() {
  const Polled polled = answer_.poll();
  if (const SweepResult* swept = result(); swept != nullptr && swept->values != viewed_values_) {
    viewed_values_ = swept->values;
    view = {};
  }
  return polled;
}

void Sweeper::rest() { answer_.withdraw(); }

void Sweeper::vary(const std::string& key) {
  place_ = std::ranges::find(keys_, key, &SweepKey::key) - keys_.begin();
  values = keys_.at(place_).values;
  view = {};
}

const SweepResult* Sweeper::result() const {
  const std::optional<SweepResult>& result = answer_.result();
  return result && result->key == key().key ? &*result : nullptr;
}

std::string Sweeper::problem() const {
  return typing_problem_.empty() && answer_.is_current() ? answer_.error() : typing_problem_;
}

std::optional<double> Sweeper::place_of_now(const Session& session) const {
  const SweepResult* swept = result();
  if (swept == nullptr) return std::nullopt;
  if (key().unit == SweepUnit::name) {
    const Gpu& gpu = session.forecast().machine.gpu;
    const auto same = std::ranges::find_if(swept->rows, [&](const SweepRow& row) {
      return named_with_source(row.machine.gpu) == named_with_source(gpu);
    });
    return same != swept->rows.end() ? std::optional<double>(same - swept->rows.begin())
                                     : std::nullopt;
  }
  const auto number_in = [&](std::string_view value) { return sweep_number_in(value, key().unit); };
  return place_among(mapped(swept->values, number_in), key().now);
}

}  // namespace stepcast
