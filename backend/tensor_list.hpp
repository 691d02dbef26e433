#pragma once

#include <vector>

#include "backend/cuda/resources.hpp"
#include "backend/kernels/kernels.hpp"
#include "model/cost/block_schedule.hpp"

namespace stepcast {

// Owns the table that a kernel over many tensors works from. Building it once leaves each launch
// with a few words of arguments, however many the tensors.
class TensorList {
 public:
  // The call's operands are those of each tensor in turn.
  TensorList(const std::vector<Chunk>& chunks, const KernelCall& call);

  const TensorTable& table() const { return table_; }

  // From now on, each launch records its blocks.
  void record_blocks();
  // Waits for the GPU, and returns the last launch's.
  std::vector<BlockSpan> recorded_blocks() const;

 private:
  template <class Item>
  Item* upload(const std::vector<Item>& items);

  std::vector<Allocation> allocations_;
  TensorTable table_;
};

}  // namespace stepcast
