#include "model/ops/fp8_transpose.hpp"

#ifdef __CUDACC__

#include <cuda_fp8.h>

#include "backend/kernels/kernels.hpp"
#include "backend/kernels/reduce.cuh"

namespace stepcast {
namespace {

constexpr int packs_across = fp8_tile / 16;
static_assert(block_size == packs_across * fp8_tile / 4);

// Four words of a row each become four of a column each.
__device__ uint4 transposed(unsigned a, unsigned b, unsigned c, unsigned d) {
  const unsigned ab_low = __byte_perm(a, b, 0x5140);
  const unsigned ab_high = __byte_perm(a, b, 0x7362);
  const unsigned cd_low = __byte_perm(c, d, 0x5140);
  const unsigned cd_high = __byte_perm(c, d, 0x7362);
  return {__byte_perm(ab_low, cd_low, 0x5410), __byte_perm(ab_low, cd_low, 0x7632),
          __byte_perm(ab_high, cd_high, 0x5410), __byte_perm(ab_high, cd_high, 0x7632)};
}

// A thread takes 16 columns of four rows, and returns their largest magnitudes in each of four
// bytes. Without their signs, fp8 values are in the order of their bits.
__device__ unsigned move_tile(Fp8Transpose work, std::int64_t top, std::int64_t left,
                              const std::uint8_t* __restrict__ x, std::uint8_t* __restrict__ y) {
  // By column. Each run of 16 columns has its words in another order, to spread them over the
  // banks.
  __shared__ __align__(16) unsigned tile[fp8_tile][fp8_tile / 4];
  const int pack = threadIdx.x % packs_across;
  const int quad = threadIdx.x / packs_across;

  Pack<unsigned, 4> rows[4] = {};
  if (top + quad * 4 < work.rows && left + pack * 16 < work.columns) {
    for (int i = 0; i < 4; ++i)
      rows[i] = *reinterpret_cast<const Pack<unsigned, 4>*>(
          x + (top + quad * 4 + i) * work.columns + left + pack * 16);
  }
  __syncthreads();  // the tile before may still be read
  unsigned largest = 0;
  for (int word = 0; word < 4; ++word) {
    const auto columns = __builtin_bit_cast(
        Pack<unsigned, 4>, transposed(rows[0][word], rows[1][word], rows[2][word], rows[3][word]));
    for (int i = 0; i < 4; ++i) {
      tile[pack * 16 + word * 4 + i][quad ^ pack * 4] = columns[i];
      largest = __vmaxu4(largest, columns[i] & 0x7F7F7F7F);
    }
  }
  __syncthreads();
  for (int column = quad; column < fp8_tile; column += block_size / packs_across) {
    if (left + column < work.columns && top + pack * 16 < work.rows)
      *reinterpret_cast<uint4*>(y + (left + column) * work.rows + top + pack * 16) =
          *reinterpret_cast<const uint4*>(&tile[column][(pack ^ column / 16) * 4]);
  }
  return largest;
}

template <class Fp8, int Largest>
__global__ void __launch_bounds__(block_size)
    fp8_transpose(Fp8Transpose work, const std::uint8_t* x, std::uint8_t* y, float* scale,
                  Scratch* scratch) {
  const auto across = static_cast<unsigned>((work.columns + fp8_tile - 1) / fp8_tile);
  const std::int64_t tiles = (work.rows + fp8_tile - 1) / fp8_tile * across;
  unsigned bytes = 0;
  for (std::int64_t tile = blockIdx.x; tile < tiles; tile += gridDim.x)
    bytes =
        __vmaxu4(bytes, move_tile(work, tile / across * fp8_tile, tile % across * fp8_tile, x, y));

  float bits = block_reduce<Max>(
      max(max(bytes & 0xFF, bytes >> 8 & 0xFF), max(bytes >> 16 & 0xFF, bytes >> 24)) * 1.0F);
  if (threadIdx.x == 0) scratch->partial_sums[blockIdx.x] = bits;
  if (!is_last_block(scratch->finished_blocks, gridDim.x)) return;
  for (unsigned block = threadIdx.x; block < gridDim.x; block += block_size)
    bits = fmaxf(bits, __ldcg(scratch->partial_sums + block));
  bits = block_reduce<Max>(bits);
  if (threadIdx.x != 0) return;
  scale[0] = fp8_factor(scale[1], Largest);
  const auto largest = __builtin_bit_cast(Fp8, static_cast<std::uint8_t>(bits));
  scale[1] = fmaxf(static_cast<float>(largest) * scale[0],
                   fmaxf(scale[1] * fp8_decay, fp8_least_expected));
}

}  // namespace

void launch(const Fp8Transpose& work, const KernelCall& call) {
  const auto blocks = static_cast<unsigned>(
      std::min<std::int64_t>({divide_up(work.rows, fp8_tile) * divide_up(work.columns, fp8_tile),
                              call.sms * fp8_blocks_per_sm, Scratch::most_blocks}));
  const auto kernel = work.is_gradient ? fp8_transpose<__nv_fp8_e5m2, largest_e5m2>
                                       : fp8_transpose<__nv_fp8_e4m3, largest_fp8>;
  kernel<<<blocks, block_size, 0, call.stream>>>(work, call.read<std::uint8_t>(0),
                                                 call.write<std::uint8_t>(0), call.write<float>(1),
                                                 call.scratch);
}

}  // namespace stepcast

#else

#include "backend/kernels/reference.hpp"

namespace stepcast::reference {

Matrices compute(const Fp8Transpose& work, const Matrices& reads) {
  const double expected = reads[1](0, 1);
  const double factor = fp8_factor(expected, work.is_gradient);
  Matrix scale(1, 2);
  scale << factor, std::max(reads[0].abs().maxCoeff() * factor, expected / 2);
  return {reads[0].transpose(), scale};
}

}  // namespace stepcast::reference

#endif
