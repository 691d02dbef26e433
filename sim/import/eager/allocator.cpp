#include "sim/import/eager/allocator.hpp"

#include <cmath>
#include <span>

#include "model/kernel_options.hpp"
#include "model/ranges.hpp"

namespace stepcast::eager {
namespace {

constexpr std::int64_t granule = 512;
constexpr std::int64_t mebibyte = 1 << 20;

std::int64_t segment_for(std::int64_t size) {
  if (size <= mebibyte) return 2 * mebibyte;
  return size < 10 * mebibyte ? 20 * mebibyte : divide_up(size, 2 * mebibyte) * 2 * mebibyte;
}

}  // namespace

CachingAllocator::Blocks::iterator CachingAllocator::take_free_block(std::int64_t size,
                                                                     bool is_small) {
  const auto best = free_.lower_bound({is_small, size, 0});
  if (best != free_.end() && std::get<bool>(*best) == is_small)
    return blocks_.find(std::get<2>(free_.extract(best).value()));
  const Block segment{segment_for(size), reserved_, is_small};
  reserved_ += segment.size;
  return blocks_.emplace(segment.segment, segment).first;
}

CachingAllocator::Address CachingAllocator::allocate(Bytes size, MemoryPart part, int owner) {
  // Far beyond any GPU, and small enough that no address overflows.
  constexpr double largest = 1e13;
  const std::int64_t rounded =
      divide_up(std::llround(std::clamp(size.value, 1.0, largest)), granule) * granule;
  const bool is_small = rounded <= mebibyte;
  auto& [address, block] = *take_free_block(rounded, is_small);
  if (const std::int64_t rest = block.size - rounded; rest > (is_small ? 0 : mebibyte)) {
    block.size = rounded;
    free_.insert(
        key_of(blocks_.emplace(address + rounded, Block{rest, block.segment, is_small}).first));
  }
  block.is_free = false;
  begin_use(block, part, owner);
  // Of equal peaks the last counts, since the first step is not traced.
  if (allocated() >= sum_of(at_peak_.values)) {
    at_peak_ = allocated_;
    uses_at_peak_ = uses_.size();
  }
  return address;
}

void CachingAllocator::relabel(Address address, MemoryPart part) {
  Block& block = blocks_.at(address);
  end_use(block);
  begin_use(block, part, uses_[block.use].block.owner);
}

void CachingAllocator::begin_use(Block& block, MemoryPart part, int owner) {
  const Bytes size{real(block.size)};
  block.use = uses_.size();
  uses_.push_back({{size, part, owner}});
  allocated_[part] += size;
}

void CachingAllocator::end_use(const Block& block) {
  Use& use = uses_[block.use];
  use.uses_at_end = uses_.size();
  allocated_[use.block.part] = allocated_[use.block.part] - use.block.size;
}

std::vector<Allocations::Block> CachingAllocator::alive_at_peak() const {
  std::vector<Allocations::Block> alive;
  for (const Use& use : std::span(uses_).first(uses_at_peak_)) {
    if (use.uses_at_end >= uses_at_peak_) alive.push_back(use.block);
  }
  return alive;
}

void CachingAllocator::release(Address address) {
  auto block = blocks_.find(address);
  end_use(block->second);

  const auto can_join = [&](Blocks::iterator neighbour) {
    return neighbour->second.is_free && neighbour->second.segment == block->second.segment &&
           free_.erase(key_of(neighbour)) > 0;
  };
  if (const auto next = std::next(block); next != blocks_.end() && can_join(next)) {
    block->second.size += next->second.size;
    blocks_.erase(next);
  }
  if (block != blocks_.begin() && can_join(std::prev(block))) {
    std::prev(block)->second.size += block->second.size;
    block = std::prev(blocks_.erase(block));
  }
  block->second.is_free = true;
  free_.insert(key_of(block));
}

}  // namespace stepcast::eager
