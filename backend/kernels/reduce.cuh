#pragma once

#include "backend/kernels/functions.cuh"
#include "backend/kernels/kernels.hpp"
#include "backend/kernels/pack.cuh"

namespace stepcast {

// Combines each of N values over a one-dimensional block of whole warps. Every thread calls it,
// and every thread gets the results.
template <class Combine, int N>
__device__ Floats<N> block_reduce(Floats<N> values) {
  __shared__ float by_warp[N][warp_size];
  const unsigned lane = threadIdx.x % warp_size;
  __syncthreads();  // an earlier call may still be reading
  for (int i = 0; i < N; ++i) {
    const float of_warp = warp_reduce<Combine>(values[i]);
    if (lane == 0) by_warp[i][threadIdx.x / warp_size] = of_warp;
  }
  __syncthreads();
  for (int i = 0; i < N; ++i) {
    const bool has_warp = lane < blockDim.x / warp_size;
    values[i] = warp_reduce<Combine>(has_warp ? by_warp[i][lane] : Combine::identity);
  }
  return values;
}

template <class Combine>
__device__ float block_reduce(float value) {
  return block_reduce<Combine>(Floats<1>{value})[0];
}

// In one pass: each thread rescales its sum whenever it meets a new maximum.
struct LogSumExp {
  float largest = Max::identity;
  float sum = 0;

  template <int N>
  __device__ void add(const Floats<N>& values) {
    const float before = largest;
    for (int i = 0; i < N; ++i) largest = fmaxf(largest, values[i]);
    sum *= exponential(before - largest);
    const float offset = fmaxf(largest, -1e30F) * log2_e;  // the lowest float would overflow
    for (int i = 0; i < N; ++i) sum += two_to_the(values[i] * log2_e - offset);
  }

  __device__ float of_block() const {
    const float of_all = block_reduce<Max>(largest);
    return of_all + logf(block_reduce<Sum>(sum * exponential(largest - of_all)));
  }
};

// Of a row whose pack at each column is values_at(column).
template <int N>
__device__ float log_sum_exp(int columns, const auto& values_at) {
  LogSumExp running;
  for (int at = threadIdx.x * N; at < columns; at += blockDim.x * N) running.add(values_at(at));
  return running.of_block();
}

// True in the block that calls this last, which can then read what all the others wrote before
// their calls. Finishing a sum there saves a second launch, and unlike atomic additions it fixes
// the order, and so the rounding.
__device__ inline bool is_last_block(unsigned* finished, unsigned blocks) {
  __threadfence();
  __syncthreads();
  const bool is_first_thread = threadIdx.x == 0 && threadIdx.y == 0;
  // atomicInc wraps, which leaves the counter at zero for the next kernel.
  const bool is_last =
      __syncthreads_or(is_first_thread && atomicInc(finished, blocks - 1) == blocks - 1);
  if (is_last) __threadfence();
  return is_last;
}

// The sum of what other blocks have left in memory, in every thread of a one-dimensional block.
__device__ inline float sum_of_shares(const float* shares, unsigned count) {
  constexpr int in_flight = 8;
  float sum = 0;
  for (unsigned first = threadIdx.x; first < count; first += in_flight * blockDim.x) {
    float loaded[in_flight] = {};
#pragma unroll
    for (int i = 0; i < in_flight; ++i) {
      const unsigned at = first + i * blockDim.x;
      if (at < count) loaded[i] = __ldcg(shares + at);  // from L2: this SM's L1 may be stale
    }
    for (const float share : loaded) sum += share;
  }
  return block_reduce<Sum>(sum);
}

// Writes scale × the sum of every thread's value in the grid.
__device__ inline void grid_sum(float value, float scale, float* result, Scratch* scratch) {
  float sum = block_reduce<Sum>(value);
  if (gridDim.x > 1) {
    if (threadIdx.x == 0) scratch->partial_sums[blockIdx.x] = sum;
    if (!is_last_block(scratch->finished_blocks, gridDim.x)) return;
    sum = sum_of_shares(scratch->partial_sums, gridDim.x);
  }
  if (threadIdx.x == 0) *result = sum * scale;
}

}  // namespace stepcast
