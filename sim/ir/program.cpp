#include "sim/ir/program.hpp"

#include <algorithm>
#include <numeric>

namespace stepcast {

bool LaunchGraph::operator==(const LaunchGraph& other) const = default;

Direction direction_of(const Copy& copy, const Program& program) {
  if (program.memory_of(copy.from) != Memory::device) return Direction::to_device;
  return program.memory_of(copy.to) == Memory::device ? Direction::on_device : Direction::to_host;
}

bool is_pageable(const Copy& copy, const Program& program) {
  return program.memory_of(copy.from) == Memory::pageable ||
         program.memory_of(copy.to) == Memory::pageable;
}

TensorId add_tensor(Program& program, Tensor tensor, Memory memory) {
  tensor.storage = static_cast<StorageId>(program.storages.size());
  program.storages.push_back({tensor.size(), memory});
  program.tensors.push_back(std::move(tensor));
  return static_cast<TensorId>(program.tensors.size() - 1);
}

TensorId add_view(Program& program, Tensor tensor, TensorId base) {
  tensor.storage = program.tensors[base].storage;
  program.tensors.push_back(std::move(tensor));
  return static_cast<TensorId>(program.tensors.size() - 1);
}

CudaEventId add_cuda_event(Program& program, std::string name) {
  program.cuda_events.push_back(std::move(name));
  return static_cast<CudaEventId>(program.cuda_events.size() - 1);
}

void give_origin(Program& program, Command& command, const Origin& origin) {
  command.origin = static_cast<int>(program.origins.size());
  program.origins.push_back(origin);
  if (origin.moment == no_id) program.origins.back().moment = command.origin;
}

Nanoseconds recorded_time(const Command& command) {
  const auto time_of = [](const auto& action) {
    if constexpr (requires { action.recorded; })
      return action.recorded ? action.recorded->time : Nanoseconds{};
    return Nanoseconds{};
  };
  return std::visit(time_of, command.action);
}

std::optional<StreamId> stream_of(const Command& command) {
  const auto named = [](const auto& action) -> std::optional<StreamId> {
    if constexpr (requires { action.stream; }) return action.stream;
    return std::nullopt;
  };
  return std::visit(named, command.action);
}

std::span<const Command> nodes_of(const Command& command) {
  const auto* graph = std::get_if<LaunchGraph>(&command.action);
  return graph != nullptr ? graph->nodes : std::span<const Command>();
}

bool is_folded(const Program& program) {
  return !program.step_counts.empty() ||
         std::ranges::any_of(flattened(program.cycle),
                             [](const Command& each) { return each.count > 1; });
}

std::size_t folded_pass_ending_at(std::size_t last, const CommandList& commands) {
  const int count = commands[last].count;
  if (count == 1 || commands[last + 1].count == count) return 0;
  std::size_t first = last;
  while (first > 0 && commands[first - 1].count == count) --first;
  return last + 1 - first;
}

std::int64_t runs_of(const Command& command, const Program& program) {
  return std::int64_t{command.count} * program.count_of_step(command.step);
}

std::int64_t unfolded_steps(const Program& program) {
  if (program.steps_are_passes) return 1;
  if (program.step_counts.empty()) return program.steps_per_cycle;
  return std::reduce(program.step_counts.begin(), program.step_counts.end(), std::int64_t{0});
}

}  // namespace stepcast
