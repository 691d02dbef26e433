#include "sim/ir/allocations.hpp"

#include <algorithm>
#include <cmath>

namespace stepcast {

std::vector<Allocations::Lifetime> Allocations::lifetimes() const {
  std::vector<Lifetime> lives(blocks.size());
  for (const Turn& turn : turns)
    (turn.frees ? lives[turn.block].last : lives[turn.block].first) = turn.moment;
  return lives;
}

Bytes Allocations::peak() const {
  Bytes alive;
  for (const Block& block : blocks) alive += block.owner == no_id ? block.size : Bytes{};
  Bytes most = alive;
  for (const Turn& turn : turns) {
    alive += blocks[turn.block].size * (turn.frees ? -1 : 1);
    most = std::max(most, alive);
  }
  return most;
}

void Allocations::scale_activations(double factor) {
  for (Block& block : blocks) {
    if (block.part == MemoryPart::activations) block.size = {std::round(block.size.value * factor)};
  }
}

void Allocations::drop(const std::set<int>& owners, MemoryPart part, Bytes least) {
  for (Block& block : blocks) {
    if (block.part == part && block.size >= least && owners.contains(block.owner)) block.size = {};
  }
  mark_as_changed();
}

void Allocations::add(const std::vector<std::pair<Block, Lifetime>>& more) {
  std::vector<Turn> starts;
  for (const auto& [block, life] : more) {
    const auto id = static_cast<int>(blocks.size());
    blocks.push_back(block);
    starts.push_back({life.first, id});
    if (life.last != Lifetime{}.last) turns.push_back({std::max(life.first, life.last), id, true});
  }
  turns.insert(turns.begin(), starts.begin(), starts.end());
  std::ranges::stable_sort(turns, {}, &Turn::moment);
  mark_as_changed();
}

}  // namespace stepcast
