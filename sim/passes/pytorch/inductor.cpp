#include <algorithm>
#include <map>

#include "model/ops/generic.hpp"
#include "sim/passes/footprint.hpp"
#include "sim/passes/pytorch/policy.hpp"

namespace stepcast {
namespace {

struct FusedGroup {
  std::vector<const Command*> launches;
  std::int64_t elements{};
  int normalisation = no_id;  // the invocation of the one that it may hold
};

bool can_fuse(const Command& command, const Origin& origin) {
  const bool streams = origin.family == KernelFamily::pointwise ||
                       origin.family == KernelFamily::reduction ||
                       origin.family == KernelFamily::normalisation;
  // The compiler cannot see into an extension's operators.
  return is_launch(command) && streams && is_aten(origin.op) && !is_extension(origin.statement) &&
         origin.from_shapes && !origin.is_compiled && command.phase != Phase::optimizer;
}

// Between two GEMMs, kernels over as many elements become one.
std::vector<FusedGroup> inductor_groups(const Program& program) {
  std::vector<FusedGroup> groups;
  std::map<std::int64_t, std::size_t> open;  // by elements
  int step = 0;
  for (const Command& command : program.cycle) {
    const Origin& origin = program.origin_of(command);
    if (std::exchange(step, command.step) != command.step) open.clear();
    if (!can_fuse(command, origin)) {
      const bool leaves_open = is_launch(command) && (origin.family == KernelFamily::helper ||
                                                      origin.aten->phase == Phase::loss);
      if (!leaves_open) open.clear();
      continue;
    }

    const std::int64_t elements = footprint_of(command, program).elements;
    const bool normalises = origin.family == KernelFamily::normalisation;
    auto found = open.find(elements);
    const int held = found != open.end() ? groups[found->second].normalisation : no_id;
    if (found == open.end() || (normalises && held != no_id && held != origin.invocation)) {
      found = open.insert_or_assign(elements, groups.size()).first;
      groups.push_back({.elements = elements});
    }
    FusedGroup& group = groups[found->second];
    group.launches.push_back(&command);
    if (normalises) group.normalisation = origin.invocation;
    // After a reduction of a GEMM's operand, the next kernel reads the GEMM's result instead.
    if (origin.family == KernelFamily::reduction && group.launches.size() == 1) open.erase(found);
  }
  return groups;
}

struct FusedOperator {
  const Origin& origin;
  Footprint tensors;

  bool normalises() const { return origin.family == KernelFamily::normalisation; }
};

// Each operator once, though it may have run several kernels.
std::vector<FusedOperator> operators_of(const FusedGroup& group, const Program& program) {
  std::vector<FusedOperator> operators;
  for (const Command* command : group.launches) {
    const Origin& origin = program.origin_of(*command);
    if (operators.empty() || origin.invocation == no_id ||
        origin.invocation != operators.back().origin.invocation)
      operators.push_back({origin, footprint_of(*command, program)});
  }
  return operators;
}

// For each element. The kernel reads what its first operator reads, and a few of the others' second
// operands: the rest are ones that it has loaded or computed already.
Bytes read_when_fused(std::span<const FusedOperator> operators, Phase phase,
                      const PyTorchConstants& constants) {
  Bytes others;
  bool normalised = false;
  double passes = 1;
  for (const FusedOperator& each : operators) {
    // An addition after a normalisation is a skip connection, whose operand is loaded already.
    const bool is_skip = normalised && phase == Phase::forward && each.origin.aten->is_add &&
                         !works_in_place(each.origin.op);
    if (&each != operators.data() && !is_skip)
      others += each.tensors.of_input * std::max(each.tensors.large_inputs - 1, 0);
    normalised = normalised || each.normalises();
    if (each.origin.aten->has_batch_statistics) passes = constants.compiled_batch_norm_reads;
  }
  const Footprint& first = operators.front().tensors;
  return (first.of_input * first.large_inputs +
          std::min(others, Bytes{constants.compiled_other_bytes})) *
         passes;
}

// The kernel writes its last result, in the narrowest type that it meets. An addition before a
// normalisation, or after one in the backward pass, is a residual, and is written too.
Bytes written_when_fused(std::span<const FusedOperator> operators, Phase phase) {
  Bytes result;
  Bytes narrowest = operators.front().tensors.of_input;
  Bytes added;
  Bytes residual;
  bool normalised = false;
  for (const FusedOperator& each : operators) {
    if (each.origin.aten->is_add) added = each.tensors.of_result;
    normalised = normalised || each.normalises();
    if (phase == Phase::backward ? normalised : each.normalises()) residual = added;
    if (each.origin.family != KernelFamily::reduction) result = each.tensors.of_result;
    narrowest = std::min(narrowest, each.tensors.of_result);
  }
  return std::min(result, narrowest) + residual;
}

Generic work_when_fused(const FusedGroup& group, const Program& program,
                        const PyTorchConstants& constants) {
  const std::vector<FusedOperator> operators = operators_of(group, program);
  double instructions = 0;
  for (const FusedOperator& each : operators)
    instructions += each.normalises() ? constants.normalisation_instructions
                                      : instructions_of(each.origin.aten->arithmetic, constants);

  // An instruction takes the place of a multiply-add, which is two FLOPs.
  const Phase phase = group.launches.front()->phase;
  const double elements = real(group.elements);
  return {.flops = {2 * instructions * elements},
          .read = read_when_fused(operators, phase, constants) * elements,
          .written = written_when_fused(operators, phase) * elements};
}

// Inductor keeps the inputs of a chain that is not linear, and computes the rest again. Before a
// normalisation it keeps their sum.
Origin origin_when_fused(const FusedGroup& group, const Program& program) {
  using enum AtenOperator::Arithmetic;
  Origin fused = program.origin_of(*group.launches.front());
  fused.family = KernelFamily::compiled;
  bool is_gated = false;
  for (const FusedOperator& each : operators_of(group, program)) {
    const AtenOperator::Arithmetic arithmetic = each.origin.aten->arithmetic;
    fused.keeps_mask = fused.keeps_mask || arithmetic == random;
    is_gated = is_gated || arithmetic == exponential;
    if ((arithmetic != plain && arithmetic != random) || bare_name(each.origin.op) == "pow")
      fused.kept_inputs = std::max(fused.kept_inputs, 1);
    if (is_gated && bare_name(each.origin.op) == "mul") fused.kept_inputs = 2;
  }
  return fused;
}

}  // namespace

Merges find_inductor_groups(const Program& program, const PyTorchConstants& constants) {
  const std::vector<FusedGroup> groups = inductor_groups(program);
  // A job may compile one small function, and run the rest eagerly.
  const auto is_compiled = [](const Origin& origin) {
    return origin.is_compiled || origin.family == KernelFamily::compiled;
  };
  if (std::ranges::count_if(program.origins, is_compiled) * 2 > std::ssize(groups))
    return {.obstacle = Obstacle::already_done};
  if (!has_shapes(program)) return {.obstacle = Obstacle::no_shapes};
  if (std::ranges::all_of(groups,
                          [](const FusedGroup& group) { return group.launches.size() == 1; }))
    return {};

  Merges found;
  for (const FusedGroup& group : groups) {
    Command fused = with_all_operands(group.launches, program);
    fused.name.replace(0, operator_of(fused.name).size(), compiled_operator);
    launch_of(fused).op.work = work_when_fused(group, program, constants);
    const auto reduces = [&](const Command* command) {
      const Origin& origin = program.origin_of(*command);
      return origin.aten->has_batch_statistics || bare_name(origin.op) == "native_group_norm" ||
             (command->phase == Phase::backward && origin.family != KernelFamily::pointwise);
    };
    if (std::ranges::any_of(group.launches, reduces))
      launch_of(fused).speed /= constants.compiled_reduction_slowdown;
    found.merges.push_back({group.launches, std::move(fused), origin_when_fused(group, program)});
  }
  return found;
}

}  // namespace stepcast
