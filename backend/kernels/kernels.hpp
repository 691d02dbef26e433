#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <vector>

#include "model/chunks.hpp"
#include "model/op.hpp"
#include "model/ops/clip.hpp"
#include "model/ops/multi_sum.hpp"
#include "model/ops/multi_update.hpp"
#include "model/ops/row_wise.hpp"

namespace stepcast {

// Where the blocks of one kernel leave partial sums for the last of them. One to a stream.
struct Scratch {
  static constexpr int most_blocks = 2048;
  static constexpr int floats_per_block = 512;

  unsigned finished_blocks[most_blocks];  // NOLINT(*-avoid-c-arrays): device code indexes these
  float partial_sums[most_blocks * floats_per_block];  // NOLINT(*-avoid-c-arrays)
};

// An Op's operands, in the order that its header lists them, each aligned to 16 bytes.
struct KernelCall {
  DType dtype{};
  std::vector<const void*> reads;
  std::vector<void*> writes;
  cudaStream_t stream{};
  Scratch* scratch{};  // zeroed once; every kernel leaves its counters at zero
  int sms{};

  template <class T>
  const T* read(int index) const {
    return static_cast<const T*>(reads[index]);
  }
  template <class T>
  T* write(int index) const {
    return static_cast<T*>(writes[index]);
  }
};

void launch_rmsnorm(const RowWise& work, const KernelCall& call);
void launch_layernorm(const RowWise& work, const KernelCall& call);
void launch_mse(const RowWise& work, const KernelCall& call);
void launch_cross_entropy(const RowWise& work, const KernelCall& call);

// One tensor of a kernel over many: its operands, as a single Op's, and where its chunks are.
struct TensorEntry {
  static constexpr int most_operands = 6;

  const void* reads[most_operands];  // NOLINT(*-avoid-c-arrays): device code indexes these
  void* writes[most_operands];       // NOLINT(*-avoid-c-arrays)
  int first_chunk;
  int chunks;
  unsigned finished_chunks;  // every kernel leaves it at zero
};

// In nanoseconds of the GPU's own clock.
struct BlockRecord {
  std::int64_t start;
  std::int64_t end;
  int sm;
};

// What such a kernel works from, in device memory. Block n takes chunk n.
struct TensorTable {
  TensorEntry* tensors{};
  const Chunk* chunks{};
  unsigned blocks{};
  float* partial_sums{};   // one for each chunk
  BlockRecord* records{};  // likewise, or null
};

void launch(const MultiSum& work, const KernelCall& call, const TensorTable& table);
void launch(const MultiUpdate& work, const KernelCall& call, const TensorTable& table);
// Its table has a tensor and a chunk for each sum.
void launch(const Clip& work, const KernelCall& call, const TensorTable& table);

// Finishes a sum down columns.
//   shares[shares, columns] (fp32) -> sums (bf16)
struct SumOfShares {
  std::int64_t shares{};
  std::int64_t columns{};
};

void launch(const SumOfShares& work, const KernelCall& call);

// Writes values drawn evenly from centre ± spread.
struct UniformFill {
  std::int64_t elements{};
  float centre{};
  float spread{};
  std::uint64_t seed{};
};
void launch(const UniformFill& work, const KernelCall& call);

}  // namespace stepcast
