#include "gui/views/memory_curve.hpp"

#include <algorithm>

#include "sim/session/memory_fit.hpp"

namespace stepcast {

void MemoryCurve::follow(const Session& session) {
  if (!session.has_changed_since(revision_)) return;
  levels_ = memory_levels(session.forecast());
  most_ = {};
  for (const Level& level : levels_) {
    for (const MemoryPart part : enum_values<MemoryPart>())
      most_[part] = std::max(most_[part], level.parts[part]);
  }
}

std::string MemoryCurve::describe_fit(const Job& job, Progress& /*progress*/) {
  return describe(fit_in_memory(job.first, job.second));
}

std::string MemoryCurve::fit_of(const Session& session) {
  const Forecast& forecast = session.forecast();
  if (!forecast.workload)
    return forecast.traced_memory ? describe(*forecast.traced_memory, forecast.machine.gpu) : "";
  if (forecast.workload->experiment) return "";
  fit_.ask({*forecast.workload, forecast.machine});
  return fit_.is_current() ? fit_.result().value_or(fit_.error()) : "…";
}

const MemoryCurve::Level* MemoryCurve::level_at(Seconds time) const {
  const auto level = std::ranges::upper_bound(levels_, time, {}, &Level::end);
  return level != levels_.end() && level->start <= time ? &*level : nullptr;
}

}  // namespace stepcast
