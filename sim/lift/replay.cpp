#include "sim/lift/replay.hpp"

#include "sim/engine/engine.hpp"
#include "sim/lift/lift.hpp"
#include "sim/lift/recorded_machine.hpp"
#include "sim/rewrite/lifted/rewrites.hpp"

namespace stepcast {

Replay replay(const Trace& trace, const Changes& changes, const Overrides& overrides,
              const std::string& file) {
  const Dependencies dependencies(trace);
  const Extent extent = whole_extent(trace, dependencies, file);
  if (extent.work.empty())
    throw InputError({file}, "it has no GPU work; record it with ProfilerActivity.CUDA");
  const Machine machine = recorded_machine(trace, trace.places[extent.streams.front()].device,
                                           dependencies.usual_launch());
  ChangedJob changed = moved(lift(trace, dependencies, extent, machine.gpu), machine, overrides);
  std::vector<Effect> effects = apply(changes, changed);

  Timings timings = time_lifted(changed.job.program, changed.machine);
  timings.queue_depth = INT32_MAX;  // a call's wait for room is part of its recorded time
  return {changed.machine, simulate(changed.job.program, timings, 1), std::move(effects),
          changed.job.unexplained};
}

}  // namespace stepcast
