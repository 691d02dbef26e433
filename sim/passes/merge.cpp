#include <algorithm>
#include <ranges>

#include "sim/passes/passes.hpp"

namespace stepcast {
namespace {

// The merged kernel is new code, so the times of those that it replaces are only an upper bound.
void keep_recorded_times(Merge& merge) {
  std::optional<Recorded> all;
  for (const Command* member : merge.launches) {
    const std::optional<Recorded>& recorded = launch_of(*member).recorded;
    if (!recorded) continue;
    if (!all) all = Recorded{.growth = recorded->growth, .is_replaced = true};
    all->time += recorded->time;
  }
  launch_of(merge.merged).recorded = all;
}

Evidence merge_all(Rewriter& rewriter, const std::vector<FindMerges>& finders) {
  Program& program = rewriter.program();
  Evidence evidence;
  for (const FindMerges& find : finders) {
    Merges found = find(program);
    if (found.obstacle) return {.obstacle = found.obstacle};
    append(evidence.breaks, found.breaks);
    for (Merge& merge : found.merges) {
      for (const Command* member : merge.launches) {
        evidence.touched.add(*member, program);
        rewriter.erase(*member);
      }
      evidence.launches += weight_in_step(merge.merged, program);
      keep_recorded_times(merge);
      if (const std::optional<Origin>& origin = merge.origin)
        program.origins[merge.merged.origin] = *origin;
      rewriter.replace(*merge.launches.front(), std::move(merge.merged));
    }
    rewriter.commit();
  }
  for (const Command& command : flattened(program.cycle))
    evidence.kernels_left += is_launch(command) ? weight_in_step(command, program) : 0;
  if (evidence.touched.count() == 0) evidence.obstacle = Obstacle::nothing_to_change;
  return evidence;
}

}  // namespace

Evidence merge_loops(Rewriter& rewriter, const Framework& framework) {
  return merge_all(rewriter, framework.loops);
}

Evidence fuse(Rewriter& rewriter, const Framework& framework) {
  Evidence evidence = merge_all(rewriter, framework.fusions);
  if (evidence.obstacle) return evidence;

  if (framework.after_fusing) framework.after_fusing(rewriter, framework, evidence);
  rewriter.commit();

  // Compiled code still calls each kernel and each GEMM from the framework, but runs none of the
  // job's own Python between them.
  auto compiled = rewriter.program().cycle | std::views::filter([](const Command& command) {
                    return is_launch(command) && command.phase != Phase::optimizer;
                  });
  const Seconds most = to_seconds(framework.usual_launch) *
                       framework.constants.compiled_dispatch_limit *
                       real(std::ranges::distance(compiled));
  const Seconds all = to_seconds(sum_of(compiled, &Command::dispatch));
  const double share = most.value > 0 && all > most
                           ? std::min(framework.compiled_dispatch_share, most / all)
                           : framework.compiled_dispatch_share;
  for (Command& command : compiled) {
    command.dispatch = command.dispatch * share;
    command.dispatch_uncertainty += framework.compiled_uncertainty;
  }
  return evidence;
}

}  // namespace stepcast
