#pragma once

// What attention's kernels share. Each warp keeps 16 rows of one side in registers, and the block
// streams the other side past them through shared memory. D is the head size, padded with zeros.

#include <cstdint>

#include "backend/kernels/functions.cuh"
#include "backend/kernels/tensor_core.cuh"
#include "model/ops/attention.hpp"

namespace stepcast {

constexpr int warp_rows = 16;
constexpr int block_rows = tiled_block_rows;
constexpr int tile_threads = block_rows / warp_rows * warp_size;

// Rows of a streamed tile. Longer heads leave fewer registers for the scores.
template <int D>
constexpr int streamed = tiled_elements / D;

// The rows of one head of one sample, within a matrix by token.
template <class T>
struct HeadRows {
  T* values;
  int stride;
  int rows;
  int columns;

  __device__ bool has(int row, int column) const { return row < rows && column < columns; }
  __device__ T* at(int row, int column) const {
    return values + std::int64_t{row} * stride + column;
  }
};

// A warp's 16 rows are spread over its lanes in pairs of neighbouring columns. A lane has two rows,
// eight apart, and in them one pair of every eight columns.
__device__ inline int lane_row(int half) { return threadIdx.x % warp_size / 4 + 8 * half; }
__device__ inline int lane_column() { return threadIdx.x % 4 * 2; }

template <class Combine>
__device__ float over_lanes_of_row(float value) {
  value = Combine{}(value, __shfl_xor_sync(~0U, value, 1));
  return Combine{}(value, __shfl_xor_sync(~0U, value, 2));
}

// A GEMM's result.
template <int Columns>
struct Accumulators {
  float of[Columns / 8][4];

  // Calls visit(value, half, column) for each of this lane's.
  __device__ void for_each(const auto& visit) {
#pragma unroll
    for (int i = 0; i < Columns / 2; ++i)
      visit(of[i / 4][i % 4], i % 4 / 2, i / 4 * 8 + lane_column() + i % 2);
  }
};

// A GEMM's left operand, in pairs of bf16.
template <int Columns>
struct Fragments {
  unsigned of[Columns / 16][4];

  // The i-th pair is in this lane's row i % 2, and in the run i / 2 of eight columns.
  __device__ unsigned& pair(int i) { return of[i / 4][i % 4]; }
  __device__ unsigned pair(int i) const { return of[i / 4][i % 4]; }
};

__device__ inline unsigned as_pair(float first, float second) {
  const __nv_bfloat162_raw pair = __floats2bfloat162_rn(first, second);
  return pair.x | unsigned{pair.y} << 16;
}

// A bf16 is the upper half of a float.
__device__ inline float2 as_floats(unsigned pair) {
  return {__uint_as_float(pair << 16), __uint_as_float(pair & 0xFFFF0000)};
}

// A lane holds the same places in both, so one GEMM's result is the next one's operand.
template <int Columns>
__device__ Fragments<Columns> rounded(const Accumulators<Columns>& sums) {
  Fragments<Columns> fragments;
#pragma unroll
  for (int i = 0; i < Columns / 4; ++i)
    fragments.pair(i) = as_pair(sums.of[i / 2][i % 2 * 2], sums.of[i / 2][i % 2 * 2 + 1]);
  return fragments;
}

template <int D>
__device__ Fragments<D> load_rows(HeadRows<const Bf16> from, int first) {
  Fragments<D> fragments;
#pragma unroll
  for (int i = 0; i < D / 4; ++i) {
    const int row = first + lane_row(i % 2);
    const int column = i / 2 * 8 + lane_column();
    fragments.pair(i) =
        from.has(row, column) ? *reinterpret_cast<const unsigned*>(from.at(row, column)) : 0;
  }
  return fragments;
}

// The four lanes of a row each give one word of four packs, and each get one whole pack.
__device__ inline uint4 as_own_pack(uint4 words) {
  const auto exchange = [](unsigned& first, unsigned& second, int distance) {
    const bool is_later = (threadIdx.x & distance) != 0;
    const unsigned got = __shfl_xor_sync(~0U, is_later ? first : second, distance);
    first = is_later ? got : first;
    second = is_later ? second : got;
  };
  exchange(words.x, words.y, 1);
  exchange(words.z, words.w, 1);
  exchange(words.x, words.z, 2);
  exchange(words.y, words.w, 2);
  return words;
}

template <int D>
__device__ void store_rows(HeadRows<Bf16> to, int first, const Accumulators<D>& sums) {
  const Fragments<D> all = rounded(sums);
#pragma unroll
  for (int i = 0; i < D / 16; ++i) {
    const int pair = i / 2 * 8 + i % 2;
    const uint4 pack =
        as_own_pack({all.pair(pair), all.pair(pair + 2), all.pair(pair + 4), all.pair(pair + 6)});
    const int row = first + lane_row(i % 2);
    const int column = i / 2 * 32 + lane_column() * 4;
    if (to.has(row, column)) *reinterpret_cast<uint4*>(to.at(row, column)) = pack;
  }
}

// In shared memory, in panels of 64 columns. Each row has its 16-byte packs in another order, which
// puts a column of eight rows on different banks. Hopper's Tensor Cores know this swizzle.
template <int D>
struct alignas(1024) Tile {
  static constexpr int panel = 64;

  Bf16 panels[D / panel][streamed<D>][panel];

  // The column is the first of a pack.
  __device__ const Bf16* at(int row, int column) const {
    return &panels[column / panel][row][column % panel ^ row % 8 * 8];
  }

  __device__ void start_loading(HeadRows<const Bf16> from, int first) {
    constexpr int packs = D / 8;
    constexpr int rows_at_once = tile_threads / packs;
    const int row = threadIdx.x / packs;
    const int column = threadIdx.x % packs * 8;
    const Bf16* source = from.at(first + row, column);
#pragma unroll
    for (int below = 0; below < streamed<D>; below += rows_at_once) {
      start_copy(at(row, column) + below * panel, source, from.has(first + row + below, column));
      source += rows_at_once * from.stride;
    }
  }
};

}  // namespace stepcast
