#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "sim/passes/footprint.hpp"
#include "sim/passes/forward_run.hpp"
#include "sim/passes/passes.hpp"
#include "sim/passes/repeated_layers.hpp"

namespace stepcast {
namespace {

using Commands = std::vector<const Command*>;
using NewBlocks = std::vector<std::pair<Allocations::Block, Allocations::Lifetime>>;

// Of one batch.
struct BothPasses {
  Commands forward;
  Commands backward;
};

std::vector<BothPasses> passes_in(const Program& program) {
  std::vector<BothPasses> passes(1);
  for (const Command* command : operator_launches(program)) {
    const bool is_forward = command->phase == Phase::forward || command->phase == Phase::loss;
    if (is_forward && !passes.back().backward.empty()) passes.emplace_back();
    if (is_forward) passes.back().forward.push_back(command);
    if (command->phase == Phase::backward) passes.back().backward.push_back(command);
  }
  std::erase_if(
      passes, [](const BothPasses& each) { return each.forward.empty() || each.backward.empty(); });
  return passes;
}

bool is_product(const Command* command) { return multiplies(*command); }

int moment_of(const Command* command, const Program& program) {
  return program.origin_of(*command).moment;
}

// Checkpointing hooks each tensor that an operator saves, in both of a layer's runs.
void scale_dispatch(const std::set<const Command*>& commands, double factor, Program& program) {
  for (Command& command : program.cycle) {
    if (!commands.contains(&command)) continue;
    command.dispatch = command.dispatch * factor;
    command.dispatch_uncertainty += {0.2};
  }
}

// The second run stops once it has what the backward pass needs. That is not the last GEMM's
// result.
LayerLaunches needed_again(LayerLaunches layer, const Program& program) {
  std::size_t end = layer.size();
  while (end > 1 && program.origin_of(*layer[end - 1]).aten->is_add) --end;
  return layer.first(multiplies(*layer[end - 1]) ? end - 1 : end);
}

// A layer, in moments.
struct Checkpoint {
  int start{};
  int end{};
  int rerun{};
  Allocations::Block input;
};

// What a layer kept for the backward pass goes when the layer ends, and comes back with its rerun.
// Autocast holds its copies of the weights until the forward pass is over.
void free_between_runs(const std::vector<Checkpoint>& layers, int forward_end,
                       Allocations& allocations) {
  const std::vector<Allocations::Lifetime> lives = allocations.lifetimes();
  NewBlocks more;
  for (std::size_t id = 0; id < lives.size(); ++id) {
    Allocations::Block& block = allocations.blocks[id];
    const auto layer = std::ranges::lower_bound(layers, lives[id].first, {}, &Checkpoint::end);
    if (block.owner == no_id || layer == layers.end() || lives[id].first < layer->start ||
        lives[id].last <= forward_end)
      continue;
    more.push_back(
        {block, {lives[id].first, block.part == MemoryPart::weights ? forward_end : layer->end}});
    more.push_back({block, {layer->rerun, lives[id].last}});
    block.size = {};
  }
  for (std::size_t i = 0; i < layers.size(); ++i)
    more.push_back({layers[i].input, {layers[i].start, layers[i > 0 ? i - 1 : 0].rerun}});
  allocations.add(more);
}

// The residual stream, which the layer's first operators take.
Allocations::Block input_of(LayerLaunches layer, const Program& program) {
  for (const Command* command : layer) {
    const std::vector<TensorId>& reads = launch_of(*command).reads;
    for (const TensorId id : reads) {
      const Tensor& tensor = program.tensors[id];
      if (tensor.role == Role::activation && tensor.shape.size() > 1)
        return {tensor.size(), MemoryPart::activations, command->origin};
    }
  }
  return {{}, MemoryPart::activations, layer.front()->origin};
}

void rerun_before(const Command& place, LayerLaunches layer, Rewriter& rewriter,
                  const Framework& framework, Evidence& evidence) {
  Program& program = rewriter.program();
  for (const Command* original : needed_again(layer, program)) {
    evidence.touched.add(*original, program);
    Command again = *original;
    again.name = fmt::format("{}#again{}", operator_of(again.name), program.origins.size());
    again.phase = Phase::backward;
    again.thread = place.thread;
    again.dispatch = again.dispatch * framework.constants.checkpointed_dispatch;
    launch_of(again).stream = launch_of(place).stream;
    Origin origin = program.origin_of(again);
    origin.moment = moment_of(&place, program);
    origin.is_recomputed = true;
    give_origin(program, again, origin);
    rewriter.insert_before(place, std::move(again));
  }
}

// The backward pass's GEMMs mirror the forward pass's, which tells where each layer's begins.
void checkpoint_layers(const BothPasses& pass, Rewriter& rewriter, const Framework& framework,
                       Evidence& evidence) {
  Program& program = rewriter.program();
  Commands gradients = pass.backward;
  std::erase_if(gradients, std::not_fn(is_product));
  const double all = real(std::ranges::count_if(pass.forward, is_product));
  if (gradients.empty()) return;

  std::vector<Checkpoint> checkpoints;
  std::set<const Command*> hooked;
  for (const LayerLaunches layer : repeated_layers(pass.forward, program)) {
    const double later = real(std::count_if(std::to_address(layer.end()),
                                            std::to_address(pass.forward.end()), is_product));
    const Command& place =
        *gradients[static_cast<std::size_t>(later / all * real(gradients.size()))];
    rerun_before(place, layer, rewriter, framework, evidence);
    hooked.insert(layer.begin(), layer.end());
    checkpoints.push_back({moment_of(layer.front(), program), moment_of(layer.back(), program),
                           moment_of(&place, program), input_of(layer, program)});
    evidence.launches += weight_in_step(place, program);
  }
  scale_dispatch(hooked, framework.constants.checkpointed_dispatch, program);
  if (program.allocations && !checkpoints.empty())
    free_between_runs(checkpoints, moment_of(pass.forward.back(), program), *program.allocations);
}

// What each rerun kept is now kept from the layer's only run. Layers are taken to be as long.
void keep_from_first_run(const std::vector<Commands>& reruns, const Commands& forward,
                         Program& program, Allocations& allocations) {
  std::map<int, std::size_t> rerun_of;  // by origin
  for (std::size_t i = 0; i < reruns.size(); ++i) {
    for (const Command* command : reruns[i]) rerun_of[command->origin] = i;
  }
  const std::vector<Allocations::Lifetime> lives = allocations.lifetimes();
  NewBlocks more;
  for (std::size_t id = 0; id < lives.size(); ++id) {
    Allocations::Block& block = allocations.blocks[id];
    const auto rerun = rerun_of.find(block.owner);
    if (rerun == rerun_of.end()) continue;
    const std::size_t layer = reruns.size() - 1 - rerun->second;
    // A layer's last temporaries are freed as the next kernel is being launched.
    if (lives[id].last > moment_of(reruns[rerun->second].back(), program) + 1) {
      more.push_back(
          {block,
           {moment_of(forward[layer * forward.size() / reruns.size()], program), lives[id].last}});
    }
    block.size = {};
  }
  allocations.add(more);
}

// A gradient of a gradient also records operators inside the backward pass, but other ones.
bool repeats_forward(const std::vector<Commands>& reruns, const Commands& forward) {
  std::vector<Op> products;
  for (const Command* command : forward) {
    if (is_product(command) && !contains(products, launch_of(*command).op))
      products.push_back(launch_of(*command).op);
  }
  return std::ranges::all_of(reruns | std::views::join, [&](const Command* command) {
    return !is_product(command) || contains(products, launch_of(*command).op);
  });
}

std::vector<Commands> reruns_in(const BothPasses& pass, const Program& program) {
  std::vector<Commands> reruns;
  bool was_rerun = false;
  for (const Command* command : pass.backward) {
    const bool is_rerun = program.origin_of(*command).is_recomputed;
    if (is_rerun && !was_rerun) reruns.emplace_back();
    if (is_rerun) reruns.back().push_back(command);
    was_rerun = is_rerun;
  }
  return repeats_forward(reruns, pass.forward) ? reruns : std::vector<Commands>();
}

void erase_reruns(const BothPasses& pass, Rewriter& rewriter, const Framework& framework,
                  Evidence& evidence) {
  Program& program = rewriter.program();
  const std::vector<Commands> reruns = reruns_in(pass, program);
  if (reruns.empty()) return;
  for (const Command* command : reruns | std::views::join) {
    evidence.touched.add(*command, program);
    rewriter.erase(*command);
  }
  evidence.launches += real(reruns.size()) * weight_in_step(*pass.forward.front(), program);
  scale_dispatch({pass.forward.begin(), pass.forward.end()},
                 1 / framework.constants.checkpointed_dispatch, program);
  if (program.allocations) keep_from_first_run(reruns, pass.forward, program, *program.allocations);
}

}  // namespace

Evidence set_recomputation(Rewriter& rewriter, const Framework& framework, Recompute wanted) {
  const Program& program = rewriter.program();
  if (wanted == Recompute::selective) return {.obstacle = Obstacle::unsupported};
  if (!has_shapes(program)) return {.obstacle = Obstacle::no_shapes};
  const std::vector<BothPasses> passes = passes_in(program);
  const bool recomputes = std::ranges::any_of(passes, [&](const BothPasses& pass) {
    return !reruns_in(pass, program).empty() ||
           std::ranges::any_of(pass.backward, [&](const Command* command) {
             const Origin& origin = program.origin_of(*command);
             return origin.family == KernelFamily::attention && !origin.aten->is_backward;
           });
  });

  Evidence evidence{.subject = wanted == Recompute::none ? "off" : "on"};
  if (recomputes == (wanted == Recompute::full)) evidence.obstacle = Obstacle::already_done;
  if (evidence.obstacle) return evidence;
  for (const BothPasses& pass : passes)
    (recomputes ? erase_reruns : checkpoint_layers)(pass, rewriter, framework, evidence);
  if (evidence.touched.count() == 0) evidence.obstacle = Obstacle::nothing_to_change;
  return evidence;
}

}  // namespace stepcast
