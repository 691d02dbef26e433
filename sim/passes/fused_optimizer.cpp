#include "sim/ir/model_sizes.hpp"
#include "sim/passes/forward_run.hpp"
#include "sim/passes/new_kernel.hpp"
#include "sim/passes/passes.hpp"

namespace stepcast {
namespace {

using UpdateLaunches = std::vector<const Command*>;

// The launches of each call of an optimizer's step.
std::vector<UpdateLaunches> updates_in(const Program& program) {
  std::vector<UpdateLaunches> updates;
  bool was_inside = false;
  for (const Command* command : operator_launches(program)) {
    const bool is_inside =
        !program.origin_of(*command).optimizer.empty() && command->phase == Phase::optimizer;
    if (is_inside && !was_inside) updates.emplace_back();
    if (is_inside) updates.back().push_back(command);
    was_inside = is_inside;
  }
  return updates;
}

Seconds time_of(const UpdateLaunches& update) {
  return to_seconds(sum_of(update, [](const Command* command) { return recorded_time(*command); }));
}

// It reads each weight, its gradient and its state, and writes the weight and the state.
void replace_update(const UpdateLaunches& update, Bytes weights, Rewriter& rewriter,
                    const Framework& framework, Evidence& evidence) {
  Program& program = rewriter.program();
  const Command& first = *update.front();
  const bool is_sgd = program.origin_of(first).optimizer == "SGD";
  const Bytes element = size_of(program.gradients.front().dtype);
  const int copies = state_copies(program);
  Launch launch = pass_over(weights / element, element * (2 + copies), element * (1 + copies),
                            is_sgd ? 0 : framework.constants.update_instructions);
  launch.recorded = {.time = to_nanoseconds(time_of(update)), .is_replaced = true};
  Command fused = new_kernel(first,
                             {.op = is_sgd ? "aten::_fused_sgd_" : "aten::_fused_adamw_",
                              .family = KernelFamily::other,
                              .grows_with_batch = false},
                             std::move(launch), program, framework);
  // Gathering the tensors takes Python as long as before.
  fused.dispatch = first.dispatch;
  rewriter.insert_before(first, std::move(fused));

  std::set<int> origins;
  for (const Command* command : update) {
    evidence.touched.add(*command, program);
    origins.insert(command->origin);
    rewriter.erase(*command);
  }
  if (program.allocations) program.allocations->drop(origins, MemoryPart::other);
}

}  // namespace

Evidence fuse_optimizer(Rewriter& rewriter, const Framework& framework) {
  const Program& program = rewriter.program();
  std::vector<UpdateLaunches> updates = updates_in(program);
  if (updates.empty()) return {.obstacle = Obstacle::nothing_to_change};
  const auto optimizer_of = [&](const UpdateLaunches& update) {
    return program.origin_of(*update.front()).optimizer;
  };
  // Several optimizers share the weights out by their times.
  const Seconds of_all = sum_of(updates, time_of) / program.steps_per_cycle;

  std::erase_if(updates, [&](const UpdateLaunches& update) {
    return std::ranges::any_of(update, [&](const Command* command) {
      const Origin& origin = program.origin_of(*command);
      return matches("fused", origin.op) || origin.is_compiled;
    });
  });
  if (updates.empty()) return {.obstacle = Obstacle::already_done};
  Evidence evidence{.subject = std::string(optimizer_of(updates.front()))};
  std::erase_if(updates, [&](const UpdateLaunches& update) {
    return !contains(names("Adam", "AdamW", "SGD"), optimizer_of(update));
  });
  if (updates.empty()) return {.obstacle = Obstacle::unsupported, .subject = evidence.subject};
  if (program.gradients.empty()) return {.obstacle = Obstacle::no_shapes};

  const Bytes weights = model_sizes(program).trained;
  for (const UpdateLaunches& update : updates) {
    const double share = of_all.value > 0 ? std::min(time_of(update) / of_all, 1.0) : 1;
    replace_update(update, weights * share, rewriter, framework, evidence);
  }
  return evidence;
}

}  // namespace stepcast
