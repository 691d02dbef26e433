#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <tuple>
#include <vector>

#include "sim/ir/memory_plan.hpp"

namespace stepcast::eager {

// PyTorch's caching allocator, on one stream. It takes segments from CUDA and never gives them
// back, and hands out the smallest free block that is large enough.
class CachingAllocator {
 public:
  using Address = std::int64_t;

  // `owner` is any number by which the caller will know it again in alive_at_peak().
  Address allocate(Bytes size, MemoryPart part, int owner = no_id);
  void release(Address address);
  void relabel(Address address, MemoryPart part);

  Bytes allocated() const { return sum_of(allocated_.values); }
  const MemoryParts& parts() const { return allocated_; }
  Bytes reserved() const { return {real(reserved_)}; }
  // What was allocated when the most was.
  const MemoryParts& at_peak() const { return at_peak_; }
  std::vector<Allocations::Block> alive_at_peak() const;

 private:
  struct Block {
    std::int64_t size{};
    Address segment{};
    bool is_small = false;  // small and large tensors never share a segment
    bool is_free = true;
    std::size_t use{};  // its place in `uses_`, unless it is free
  };

  // A block's time as one part.
  struct Use {
    Allocations::Block block;
    std::size_t uses_at_end = SIZE_MAX;  // how many had begun by then
  };
  using Blocks = std::map<Address, Block>;

  static auto key_of(Blocks::iterator block) {
    return std::tuple(block->second.is_small, block->second.size, block->first);
  }
  Blocks::iterator take_free_block(std::int64_t size, bool is_small);

  void begin_use(Block& block, MemoryPart part, int owner);
  void end_use(const Block& block);

  Blocks blocks_;
  std::set<std::tuple<bool, std::int64_t, Address>> free_;
  std::int64_t reserved_ = 0;
  MemoryParts allocated_;
  MemoryParts at_peak_;
  std::vector<Use> uses_;
  std::size_t uses_at_peak_ = 0;
};

}  // namespace stepcast::eager
