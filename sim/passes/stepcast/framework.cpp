#include <algorithm>
#include <map>

#include "model/ops/multi_sum.hpp"
#include "model/ops/multi_update.hpp"
#include "model/ops/reduction.hpp"
#include "sim/passes/stepcast/epilogues.hpp"
#include "sim/passes/stepcast/groups.hpp"

namespace stepcast {
namespace {

using fusion::Group;
using fusion::Member;

// A value may stay in registers if it is read, and only within its own kernel.
std::vector<bool> values_to_store(const std::vector<Group>& groups, const Program& program) {
  std::vector<bool> passing(program.tensors.size());
  for (const Group& group : groups) {
    for (const Member& member : group.members) {
      for (const TensorId id : member.reads)
        passing[id] = program.tensors[id].role == Role::activation;
    }
  }
  const std::vector<int> loads = fusion::count_loads(groups, program);
  std::vector<bool> stored(program.tensors.size());
  for (std::size_t id = 0; id < stored.size(); ++id) stored[id] = loads[id] > 0 || !passing[id];
  return stored;
}

Command as_one_launch(const Group& group, const std::vector<bool>& stored) {
  Command command = *group.command;
  command.phase = group.phase;
  command.name += ".fused";
  auto& launch = std::get<Launch>(command.action);
  launch.reads = group.inputs();
  launch.writes.clear();

  Fused fused{.rows = group.rows,
              .columns = group.columns,
              .inputs = static_cast<int>(launch.reads.size())};
  std::map<TensorId, int> values;
  const auto number = [&](TensorId id) { return values.emplace(id, values.size()).first->second; };
  std::ranges::for_each(launch.reads, number);
  for (const Member& member : group.members) {
    Fused::Part& part = fused.parts.emplace_back(Fused::Part{member.work});
    for (const TensorId id : member.reads) part.reads.push_back(values.at(id));
    for (const TensorId id : member.writes) {
      const int value = number(id);
      if (member.recomputed || !stored[id]) continue;
      fused.outputs.push_back(value);
      launch.writes.push_back(id);
    }
  }
  launch.op.work = std::move(fused);
  return command;
}

// A generated kernel gives a warp several rows, where the plain one gives a block only one.
bool is_short_norm(const Group& group) {
  const auto* work = group.members.empty() ? nullptr : std::get_if<RowWise>(&group.members[0].work);
  return work != nullptr && work->function == RowWise::Function::rmsnorm &&
         work->columns <= longest_shared_row;
}

Merges find_chains(const Program& program) {
  auto [groups, breaks] = fusion::find_groups(program);
  fusion::recompute_in_backward(groups, program);
  const std::vector<bool> stored = values_to_store(groups, program);

  Merges found{.breaks = std::move(breaks)};
  for (const Group& group : groups) {
    if (group.members.size() < 2 && !is_short_norm(group)) continue;
    std::vector<const Command*> launches{group.command};
    append(launches, group.joined);
    found.merges.push_back({std::move(launches), as_one_launch(group, stored)});
  }
  return found;
}

// Each run of two or more launches whose work differs in its size alone. `merged` makes the work of
// the run from its first member's and all their sizes.
template <class Kind>
Merges find_loops_of(const Program& program, const char* name, const auto& merged) {
  const auto without_size = [](const Command& command) -> std::optional<std::pair<Kind, DType>> {
    const Kind* work = work_of<Kind>(command);
    if (work == nullptr) return std::nullopt;
    Kind sizeless = *work;
    sizeless.elements = 0;
    return {{sizeless, launch_of(command).op.dtype}};
  };

  Merges found;
  for (auto first = program.cycle.begin(), last = first; first != program.cycle.end();
       first = last) {
    const auto kind = without_size(*first);
    last = std::find_if(first + 1, program.cycle.end(), [&](const Command& command) {
      return !kind || without_size(command) != kind;
    });
    if (!kind || last - first < 2) continue;

    Merge& merge = found.merges.emplace_back(Merge{.merged = *first});
    Launch all{.op = launch_of(*first).op, .stream = launch_of(*first).stream};
    Shape sizes;
    for (const Command& member : std::span(first, last)) {
      const Launch& one = launch_of(member);
      sizes.push_back(one.op.work.get<Kind>().elements);
      append(all.reads, one.reads);
      append(all.writes, one.writes);
      merge.launches.push_back(&member);
    }
    all.op.work = merged(kind->first, std::move(sizes));
    merge.merged.name = name;
    merge.merged.action = std::move(all);
  }
  return found;
}

}  // namespace

Framework stepcast_framework(const Workload& workload) {
  Framework framework{
      .fusions = {fusion::find_relus_after_gemms, fusion::find_long_losses, find_chains}};
  const Kernels& kernels = workload.kernels;
  if (kernels.epilogues) {
    framework.fusions.emplace_back(
        [](const Program& program) { return fusion::find_chains_after_gemms(program); });
  }
  if (kernels.multi_tensor || workload.pipeline.grad_stats == GradStats::multi_tensor) {
    framework.loops.emplace_back([kernel = kernels.sums](const Program& program) {
      return find_loops_of<Reduction>(program, "tensors/sums",
                                      [&](const Reduction& one, Shape sizes) {
                                        return MultiSum{std::move(sizes), one.squares, kernel};
                                      });
    });
  }
  if (kernels.multi_tensor) {
    framework.loops.emplace_back([](const Program& program) {
      return find_loops_of<Update>(program, "tensors/update", [](const Update& one, Shape sizes) {
        return MultiUpdate{one.optimizer, std::move(sizes), one.learning_rate, one.fp32_gradient};
      });
    });
  }
  return framework;
}

}  // namespace stepcast
