// How a generated kernel finishes its sums over rows. Each block leaves its share of each; all
// meet at a barrier, and then add the shares up between them, always in the same order.

namespace stepcast {

constexpr int block_warps = team * teams / warp_size;

__device__ int thread_in_block() { return threadIdx.y * team + threadIdx.x; }

struct alignas(pack * sizeof(float)) Share {
  float of[pack];
};

// Where this block, or another, leaves its share of the n-th sum. A total takes the room of a row.
__device__ float* share_of(float* shares, int sum, int block) {
  return shares + (1LL * sum * gridDim.x + block) * columns;
}

__device__ void put(float* to, const Values& sums) {
#pragma unroll
  for (int i = 0; i < held; i += pack) {
    Share share;
#pragma unroll
    for (int j = 0; j < pack; ++j) share.of[j] = sums[i + j];
    if (column_of(i) < columns) *reinterpret_cast<Share*>(to + column_of(i)) = share;
  }
}

__device__ void leave_share(float* shares, int sum, const Values& sums) {
  float* share = share_of(shares, sum, blockIdx.x);
  if constexpr (teams == 1) {
    put(share, sums);
  } else {
    __shared__ Share by_team[teams][columns / pack];
    __syncthreads();  // the sum before may still be read
    put(by_team[threadIdx.y][0].of, sums);
    __syncthreads();
    for (int column = thread_in_block(); column < columns; column += team * teams) {
      float of_block = 0;
      for (int other = 0; other < teams; ++other)
        of_block += by_team[other][column / pack].of[column % pack];
      share[column] = of_block;
    }
  }
}

__device__ void leave_share(float* shares, int sum, float total) {
  __shared__ float of_warps[block_warps];
  const int thread = thread_in_block();
  total = warp_reduce<Sum>(total);
  __syncthreads();
  if (thread % warp_size == 0) of_warps[thread / warp_size] = total;
  __syncthreads();
  if (thread >= warp_size) return;
  total = warp_reduce<Sum>(thread < block_warps ? of_warps[thread] : 0);
  if (thread == 0) *share_of(shares, sum, blockIdx.x) = total;
}

// A cooperative launch makes sure that all blocks are resident. The count wraps, which leaves it at
// zero for the next kernel; that is also how the others see that the last has come.
__device__ void meet_all_blocks(unsigned* arrived) {
  __syncthreads();
  if (thread_in_block() == 0) {
    __threadfence();
    atomicInc(arrived, gridDim.x - 1);
    while (*static_cast<volatile unsigned*>(arrived) != 0) {
    }
    __threadfence();
  }
  __syncthreads();
}

// Lane by lane over the blocks' shares of N columns.
template <int N>
__device__ void add_shares(float* shares, int sum, int column, float (&sums)[N]) {
  struct alignas(N * sizeof(float)) Part {
    float of[N];
  };
  constexpr int in_flight = 3;
  for (int first = thread_in_block() % warp_size; first < gridDim.x;
       first += in_flight * warp_size) {
    Part parts[in_flight] = {};
#pragma unroll
    for (int i = 0; i < in_flight; ++i) {
      const int block = first + i * warp_size;
      if (block < gridDim.x)
        parts[i] = *reinterpret_cast<const Part*>(share_of(shares, sum, block) + column);
    }
#pragma unroll
    for (int i = 0; i < in_flight * N; ++i) sums[i % N] += parts[i / N].of[i % N];
  }
#pragma unroll
  for (int i = 0; i < N; ++i) sums[i] = warp_reduce<Sum>(sums[i]);
}

// The warps take the packs of all the sums in turn, spread over the blocks.
__device__ int first_pack_of_warp(int sum) {
  const int warps = gridDim.x * block_warps;
  const int warp = thread_in_block() / warp_size * gridDim.x + blockIdx.x;
  return (warp + warps - sum * (columns / pack) % warps) % warps;
}

__device__ void finish_vector(float* shares, int sum, T* vector) {
  for (int at = first_pack_of_warp(sum); at < columns / pack; at += gridDim.x * block_warps) {
    float sums[pack] = {};
    add_shares(shares, sum, at * pack, sums);
    if (thread_in_block() % warp_size == 0) reinterpret_cast<Pack*>(vector)[at] = narrow(sums);
  }
}

__device__ void finish_total(float* shares, int sum, float* total) {
  if (first_pack_of_warp(sum) != 0) return;
  float sums[1] = {};
  add_shares(shares, sum, 0, sums);
  if (thread_in_block() % warp_size == 0) *total = sums[0];
}

}  // namespace stepcast
