#include <algorithm>

#include "model/ops/generic.hpp"
#include "sim/passes/pytorch/policy.hpp"

namespace stepcast {
namespace {

constexpr std::size_t fewest_rounds = 8;
constexpr std::size_t longest_body = 16;
constexpr std::size_t tensors_per_launch = 110;  // that fit in a kernel's arguments

using Launches = std::vector<const Command*>;

// With nothing but memsets between them.
std::vector<Launches> runs_of_plain_kernels(const Program& program) {
  std::vector<Launches> runs(1);
  int step = 0;
  for (const Command& command : program.cycle) {
    const KernelFamily family = program.origin_of(command).family;
    const bool is_plain = is_kernel(command) &&
                          (family == KernelFamily::pointwise || family == KernelFamily::reduction);
    const bool is_memset = is_launch(command) && launch_of(command).kind == Launch::Kind::memset;
    const bool is_new_step = std::exchange(step, command.step) != command.step;
    if (!runs.back().empty() && (is_new_step || (!is_plain && !is_memset))) runs.emplace_back();
    if (is_plain) runs.back().push_back(&command);
  }
  return runs;
}

struct Loop {
  std::size_t body{};
  std::size_t rounds{};
};

// The loop with the shortest body that the launches begin with.
std::optional<Loop> loop_at(std::span<const Command* const> launches) {
  const auto name_at = [&](std::size_t i) { return operator_of(launches[i]->name); };
  for (std::size_t body = 1; body <= longest_body && body * fewest_rounds <= launches.size();
       ++body) {
    std::size_t end = body;
    while (end < launches.size() && name_at(end) == name_at(end - body)) ++end;
    if (end / body >= fewest_rounds) return Loop{body, end / body};
  }
  return std::nullopt;
}

// A _foreach_ call still checks each tensor and allocates each result, so it keeps a share of the
// CPU time that the loop took.
Merge as_foreach(Launches launches, const Program& program, const PyTorchConstants& constants) {
  Generic all;
  Nanoseconds host;
  for (const Command* command : launches) {
    const auto& traffic = launch_of(*command).op.work.get<Generic>();
    all = {.read = all.read + traffic.read, .written = all.written + traffic.written};
    host += command->dispatch + command->observed.value_or(Observed{}).call;
  }
  Command merged = with_all_operands(launches, program);
  launch_of(merged).op.work = all;
  merged.dispatch = host * constants.foreach_dispatch_share;
  merged.dispatch_uncertainty = {0.25};
  Origin origin = program.origin_of(merged);
  origin.family = KernelFamily::multi_tensor;
  return {std::move(launches), std::move(merged), origin};
}

void merge_loop(std::span<const Command* const> launches, Loop loop, const Program& program,
                const PyTorchConstants& constants, Merges& found) {
  for (std::size_t first = 0; first < loop.rounds; first += tensors_per_launch) {
    for (std::size_t line = 0; line < loop.body; ++line) {
      Launches of_line;
      for (std::size_t round = first; round < std::min(first + tensors_per_launch, loop.rounds);
           ++round)
        of_line.push_back(launches[round * loop.body + line]);
      found.merges.push_back(as_foreach(std::move(of_line), program, constants));
    }
  }
}

}  // namespace

Merges find_foreach_loops(const Program& program, const PyTorchConstants& constants) {
  Merges found;
  for (const Launches& run : runs_of_plain_kernels(program)) {
    for (std::span rest(run); !rest.empty();) {
      const std::optional<Loop> loop = loop_at(rest);
      if (loop) merge_loop(rest, *loop, program, constants, found);
      rest = rest.subspan(loop ? loop->body * loop->rounds : 1);
    }
  }
  return found;
}

}  // namespace stepcast
