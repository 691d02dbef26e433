#include "gui/views/memory_curve.hpp"

#include <algorithm>

#include "sim/session/memory_fit.hpp"

namespace stepcast {

void MemoryCurve::follow(const Session& session) {
  if (!session.has_changed_since(revision_)) return;
  const Forecast& forecast = session.forecast();
  levels_ = memory_levels(forecast);
  fit_.clear();
  if (forecast.traced_memory) fit_ = describe(*forecast.traced_memory, forecast.machine.gpu);
  if (forecast.workload && !forecast.workload->experiment)
    fit_ = describe(fit_in_memory(*forecast.workload, forecast.machine));
}

const MemoryCurve::Level* MemoryCurve::level_at(Seconds time) const {
  const auto level = std::ranges::upper_bound(levels_, time, {}, &Level::end);
  return level != levels_.end() && level->start <= time ? &*level : nullptr;
}

}  // namespace stepcast
