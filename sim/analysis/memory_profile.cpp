#include "sim/analysis/memory_profile.hpp"

#include <cmath>
#include <map>

namespace stepcast {
namespace {

using Block = Allocations::Block;

std::string_view operator_that_made(const Origin& owner) {
  if (owner.family == KernelFamily::compiled) return compiled_operator;
  return owner.op.empty() ? owner.short_name : owner.op;
}

// The blocks that there are after so many turns.
std::vector<Block> alive_after(std::size_t turns, const Allocations& allocations) {
  std::vector<bool> is_alive =
      mapped(allocations.blocks, [](const Block& block) { return block.owner == no_id; });
  for (const Allocations::Turn& turn : std::span(allocations.turns).first(turns))
    is_alive[turn.block] = !turn.frees;
  std::vector<Block> alive;
  for (std::size_t i = 0; i < is_alive.size(); ++i) {
    if (is_alive[i]) alive.push_back(allocations.blocks[i]);
  }
  return alive;
}

}  // namespace

std::vector<MemoryHolder> holders_of(std::span<const Block> blocks, const Program& program) {
  std::map<std::tuple<std::string_view, std::string_view, std::string_view, MemoryPart>,
           MemoryHolder>
      holders;
  for (const Block& block : blocks) {
    if (block.size.value == 0) continue;
    const Origin owner = block.owner != no_id ? program.origins[block.owner] : Origin{};
    const std::string_view op = operator_that_made(owner);
    auto [entry, is_new] = holders.try_emplace({owner.module, owner.source, op, block.part});
    if (is_new)
      entry->second = {std::string(owner.module), std::string(owner.source), std::string(op),
                       block.part};
    ++entry->second.blocks;
    entry->second.size += block.size;
  }
  return largest_first(values_of(std::move(holders)), &MemoryHolder::size);
}

MemoryProfile profile_of(const Allocations& allocations, const Program& program, Bytes room) {
  MemoryParts parts;
  for (const Block& block : alive_after(0, allocations)) parts[block.part] += block.size;
  std::size_t turns_to_peak = 0;
  MemoryProfile profile{.parts = parts, .largest_batch = HUGE_VAL};
  for (std::size_t done = 0; const Allocations::Turn& turn : allocations.turns) {
    profile.levels.resize(turn.moment + 1, parts);
    const Block& block = allocations.blocks[turn.block];
    parts[block.part] += block.size * (turn.frees ? -1 : 1);
    ++done;

    const Bytes total = sum_of(parts.values);
    if (total > sum_of(profile.levels.back().values)) profile.levels.back() = parts;
    if (total > profile.peak()) std::tie(profile.parts, turns_to_peak) = std::pair(parts, done);
    const Bytes growing = parts[MemoryPart::activations];
    profile.largest_batch = std::clamp((room - (total - growing)) / std::max(growing, Bytes{1}),
                                       0.0, profile.largest_batch);
  }
  profile.levels.resize(program.origins.size(), parts);
  profile.holders = holders_of(alive_after(turns_to_peak, allocations), program);
  return profile;
}

}  // namespace stepcast
