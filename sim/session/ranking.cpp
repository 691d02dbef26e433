#include "sim/session/ranking.hpp"

#include <algorithm>
#include <tuple>

namespace stepcast {
namespace {

void add_rate_and_cost(WorkUnit unit, SweepRow& row) {
  const double work = row.work[unit];
  const StepTime& step = row.step;
  row.rate = {work / step.median.value, work / step.high.value, work / step.low.value};
  if (!row.price) return;
  constexpr Seconds hour{3600};
  const double price = *row.price * row.machine.gpus;
  const double steps = costed_work(unit) / work;
  const auto cost_at = [&](Seconds step_time) { return price * (step_time * steps / hour); };
  row.cost = {cost_at(step.median), cost_at(step.low), cost_at(step.high)};
}

// The least comes first.
auto rank_of(const SweepRow& row) {
  return std::tuple(!row.has_forecast(), !row.fits, !row.cost, row.cost.value_or(Estimate{}).median,
                    -row.rate.median);
}

// `score_of` gives nothing for a row that does not compete. The highest score leads.
std::optional<Leader> leader_by(std::span<const SweepRow> rows, const auto& score_of) {
  std::vector<std::pair<std::size_t, Estimate>> scores;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::optional<Estimate> score = score_of(rows[i]);
    if (rows[i].has_forecast() && rows[i].fits && score) scores.emplace_back(i, *score);
  }
  if (scores.empty()) return std::nullopt;
  scores = largest_first(std::move(scores), [](const auto& entry) { return entry.second.median; });
  Leader leader{.row = scores[0].first};
  if (scores.size() > 1 && scores[1].second.high >= scores[0].second.low)
    leader.rival = scores[1].first;
  return leader;
}

}  // namespace

WorkUnit common_unit(std::span<const SweepRow> rows) {
  std::vector<EnumMap<WorkUnit, double>> works;
  for (const SweepRow& row : rows) {
    if (row.has_forecast()) works.push_back(row.work);
  }
  return finest_unit(works);
}

void compare_rows(std::vector<SweepRow>& rows, bool ranks) {
  const WorkUnit unit = common_unit(rows);
  for (SweepRow& row : rows) {
    if (row.has_forecast()) add_rate_and_cost(unit, row);
  }
  if (ranks) std::ranges::stable_sort(rows, {}, rank_of);

  const SweepRow& first = *std::ranges::find_if(rows, &SweepRow::has_forecast);
  for (SweepRow& row : rows) {
    row.step_ratio = row.breakdown.step / first.breakdown.step;
    row.rate_ratio = row.rate.median / first.rate.median;
  }
}

std::optional<Leader> fastest_of(std::span<const SweepRow> rows) {
  return leader_by(rows, [](const SweepRow& row) { return row.rate; });
}

std::optional<Leader> cheapest_of(std::span<const SweepRow> rows) {
  return leader_by(rows, [](const SweepRow& row) -> std::optional<Estimate> {
    if (!row.cost) return std::nullopt;
    return Estimate{-row.cost->median, -row.cost->high, -row.cost->low};
  });
}

}  // namespace stepcast
