#include "sim/passes/new_kernel.hpp"

#include <fmt/format.h>

#include "model/ops/generic.hpp"

namespace stepcast {

Command new_kernel(const Command& beside, const NewKernel& kernel, Launch launch, Program& program,
                   const Framework& framework) {
  launch.stream = launch_of(beside).stream;
  Command command{.name = fmt::format("{}#new{}", kernel.op, program.origins.size()),
                  .phase = beside.phase,
                  .action = std::move(launch),
                  .dispatch = framework.usual_launch * kernel.dispatch,
                  .thread = beside.thread,
                  .step = beside.step,
                  .count = beside.count,
                  .observed = Observed{.call = framework.usual_launch, .gap = framework.usual_gap},
                  .dispatch_uncertainty = {0.3}};
  // A pass may add thousands of a few kinds.
  thread_local std::map<std::string_view, const AtenOperator*> rows;
  const auto [row, is_new] = rows.try_emplace(kernel.op);
  if (is_new) row->second = &aten_operator(kernel.op);
  const Origin place = program.origin_of(beside);
  give_origin(program, command,
              {.op = kernel.op,
               .statement = kernel.statement,
               .source = place.source,
               .module = place.module,
               .name = kernel.name,
               .short_name = kernel.name,
               .maker = place.maker,
               .moment = place.moment,
               .is_recomputed = place.is_recomputed,
               .aten = row->second,
               .family = kernel.family,
               .from_shapes = true,
               .grows_with_batch = kernel.grows_with_batch});
  return command;
}

// An instruction takes the place of a multiply-add, which is two FLOPs.
Launch pass_over(double elements, Bytes read, Bytes written, double instructions) {
  return {.op = {Generic{{2 * instructions * elements}, read * elements, written * elements},
                 DType::fp32, Implementation::pytorch}};
}

}  // namespace stepcast
