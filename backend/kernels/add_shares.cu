#include "backend/kernels/functions.cuh"
#include "backend/kernels/kernels.hpp"
#include "backend/kernels/pack.cuh"

namespace stepcast {
namespace {

// A block to 32 columns. Each warp sums every 32nd share, and then all the sums of one column.
__global__ void add_shares(SumOfShares work, const float* shares, __nv_bfloat16* sums) {
  __shared__ float by_warp[warp_size][warp_size + 1];
  const int first = blockIdx.x * warp_size;
  float sum = 0;
  if (first + threadIdx.x < work.columns) {
    for (std::int64_t share = threadIdx.y; share < work.shares; share += warp_size)
      sum += shares[share * work.columns + first + threadIdx.x];
  }
  by_warp[threadIdx.y][threadIdx.x] = sum;
  __syncthreads();
  sum = warp_reduce<Sum>(by_warp[threadIdx.x][threadIdx.y]);
  if (threadIdx.x == 0 && first + threadIdx.y < work.columns) sums[first + threadIdx.y] = sum;
}

}  // namespace

void launch(const SumOfShares& work, const KernelCall& call) {
  const auto blocks = static_cast<unsigned>(divide_up(work.columns, warp_size));
  add_shares<<<blocks, dim3(warp_size, warp_size), 0, call.stream>>>(work, call.read<float>(0),
                                                                     call.write<__nv_bfloat16>(0));
}

}  // namespace stepcast
