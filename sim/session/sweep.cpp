#include "sim/session/sweep.hpp"

#include <algorithm>
#include <exception>

#include "sim/session/change_words.hpp"
#include "sim/session/memory_fit.hpp"
#include "sim/session/ranking.hpp"

namespace stepcast {
namespace {

Choices choices_of(const std::vector<std::string>& values, const SweepRequest& request) {
  auto [changes, overrides] = request.choices;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::string& key = request.axes[i].key;
    if (key == "what-if") {
      changes = with_words(changes, {values[i]});
    } else if (key == "gpu" || key == "host") {
      (key == "gpu" ? overrides.gpu : overrides.host) = values[i];
    } else {
      overrides.settings.push_back({key, values[i]});
    }
  }
  return {changes, overrides};
}

std::optional<Bytes> needed_memory_of(const Forecast& forecast) {
  if (forecast.allocator) return forecast.allocator->reserved;
  if (forecast.workload) return forecast.prediction.peak_memory;
  return std::nullopt;
}

SweepRow row_of(const Forecast& forecast, const Changes& changes) {
  const Gpu& gpu = forecast.machine.gpu;
  SweepRow row{.machine = forecast.machine,
               .breakdown = forecast.prediction.breakdown,
               .step = forecast.prediction.step(),
               .peak_memory = forecast.allocator ? forecast.allocator->allocated
                                                 : forecast.prediction.peak_memory,
               .needed_memory = needed_memory_of(forecast),
               .fits = fits(forecast),
               .work = work_in_step(forecast, changes),
               .is_of_trace = !forecast.workload,
               .waits_for_other_ranks = forecast.waits_for_other_ranks,
               .notes = forecast.caveats,
               .effects = forecast.effects};
  if (!forecast.workload) return row;
  row.throughput = throughput_of(*forecast.workload, row.step.median, gpu, forecast.machine.gpus);
  append(row.notes, notes_on(*forecast.workload));
  return row;
}

SweepRow forecast_row(const Subject& subject, const Choices& choices, bool advises) {
  if (!advises) return row_of(subject.forecast(choices), choices.changes);

  const Plan plan = advise(subject, choices);
  SweepRow row = row_of(plan.as_given, choices.changes);
  if (!plan.best.empty() && plan.base == choices) row.advice = plan.advice.front();
  return row;
}

}  // namespace

WorkUnit finest_unit(std::span<const EnumMap<WorkUnit, double>> works) {
  for (const WorkUnit unit : {WorkUnit::tokens, WorkUnit::samples}) {
    if (std::ranges::all_of(works, [&](const auto& work) { return work[unit] > 0; })) return unit;
  }
  return WorkUnit::steps;
}

EnumMap<WorkUnit, double> work_in_step(const Forecast& forecast, const Changes& changes) {
  EnumMap<WorkUnit, double> work;
  work[WorkUnit::steps] = 1;
  if (!forecast.workload) {
    const Effect* batch = find_in(forecast.effects, Change::batch, &Effect::change);
    if (batch != nullptr && batch->applies()) work[WorkUnit::steps] = changes.batch;
    work[WorkUnit::steps] *= forecast.replicas;
  } else if (const Workload& workload = *forecast.workload; !workload.experiment) {
    work[WorkUnit::samples] = real(workload.accumulate * workload.batch) * forecast.replicas;
    if (workload.has_tokens())
      work[WorkUnit::tokens] = real(workload.rows_in_step()) * forecast.replicas;
  }
  return work;
}

std::vector<std::string> SweepRequest::cards() const {
  const Axis* axis = find_in(axes, "gpu", &Axis::key);
  return axis != nullptr ? axis->values : std::vector{choices.overrides.gpu};
}

bool SweepRequest::has_every_card() const {
  return std::ranges::any_of(axes, &Axis::has_every_card);
}

std::vector<SweepRow> sweep(const Subject& subject, const SweepRequest& request,
                            const std::function<void(double)>& progress) {
  const std::vector<std::vector<std::string>> combinations = combinations_of(request.axes);
  std::vector<SweepRow> rows;
  std::exception_ptr first_error;
  for (const std::vector<std::string>& values : combinations) {
    if (progress) progress(real(rows.size()) / real(combinations.size()));
    SweepRow& row = rows.emplace_back();
    try {
      const Choices choices = choices_of(values, request);
      row = forecast_row(subject, choices, request.advises);
      row.price = hourly_price(request.prices, choices.overrides.gpu);
    } catch (const InputError& error) {
      row.error = error.what();
      row.problem = error.problem();
      if (!first_error) first_error = std::current_exception();
    }
    row.values = values;
  }
  if (std::ranges::none_of(rows, &SweepRow::has_forecast)) std::rethrow_exception(first_error);
  compare_rows(rows, request.ranks());
  return rows;
}

}  // namespace stepcast
