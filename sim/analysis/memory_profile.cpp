#include "sim/analysis/memory_profile.hpp"

#include <cmath>
#include <map>

namespace stepcast {
namespace {

using Block = Allocations::Block;

// Which blocks there are after so many turns.
std::vector<bool> alive_after(std::size_t turns, const Allocations& allocations) {
  std::vector<bool> alive =
      mapped(allocations.blocks, [](const Block& block) { return block.owner == no_id; });
  for (const Allocations::Turn& turn : std::span(allocations.turns).first(turns))
    alive[turn.block] = !turn.frees;
  return alive;
}

}  // namespace

MemoryProfile profile_of(const Allocations& allocations, const Program& program, Bytes room) {
  Bytes fixed = sum_of(allocations.blocks, [](const Block& block) {
    return block.owner == no_id ? block.size : Bytes{};
  });
  Bytes growing;
  Bytes peak = fixed;
  std::size_t turns_to_peak = 0;
  MemoryProfile profile{.largest_batch = HUGE_VAL};
  for (std::size_t done = 0; const Allocations::Turn& turn : allocations.turns) {
    profile.levels.resize(turn.moment + 1, fixed + growing);
    const Block& block = allocations.blocks[turn.block];
    (block.part == MemoryPart::activations ? growing : fixed) += block.size * (turn.frees ? -1 : 1);
    profile.levels.back() = std::max(profile.levels.back(), fixed + growing);
    profile.largest_batch =
        std::clamp((room - fixed) / std::max(growing, Bytes{1}), 0.0, profile.largest_batch);
    ++done;
    if (fixed + growing > peak) std::tie(peak, turns_to_peak) = std::pair(fixed + growing, done);
  }
  profile.levels.resize(program.origins.size(), fixed + growing);

  const std::vector<bool> alive = alive_after(turns_to_peak, allocations);
  std::map<std::tuple<std::string_view, std::string_view, std::string_view, MemoryPart>,
           MemoryProfile::Holder>
      holders;
  for (std::size_t i = 0; i < alive.size(); ++i) {
    const Block& block = allocations.blocks[i];
    if (!alive[i] || block.size.value == 0) continue;
    const Origin owner = block.owner != no_id ? program.origins[block.owner] : Origin{};
    const std::string_view op = owner.op.empty() ? owner.short_name : owner.op;
    auto [entry, is_new] = holders.try_emplace({owner.module, owner.source, op, block.part});
    if (is_new)
      entry->second = {std::string(owner.module), std::string(owner.source), std::string(op),
                       block.part};
    ++entry->second.blocks;
    entry->second.size += block.size;
    profile.parts[block.part] += block.size;
  }
  profile.holders = largest_first(values_of(std::move(holders)), &MemoryProfile::Holder::size);
  return profile;
}

}  // namespace stepcast
