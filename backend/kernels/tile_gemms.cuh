#pragma once

// GEMMs of a warp's rows with a tile. On Hopper they run in the background, and all the block's
// warps must call them. Elsewhere each warp loads the tile itself, and a start does all the work.
//
//   start_dot_rows(sums, own, tile)           sums = own × tileᵀ
//   start_weighted_rows(sums, weights, tile)  sums += weights × tile
//   finish<Later>(sums)                       waits for all but the last `Later` that were started
//   finish_loading()                          waits for this thread's share of the tiles

#include "backend/kernels/attention_tiles.cuh"
#include "backend/kernels/warp_group.cuh"

namespace stepcast {

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

constexpr bool has_warp_groups = true;
static_assert(tile_threads == 4 * warp_size);

template <int Columns>
__device__ void pin(Accumulators<Columns>& sums) {
  sums.for_each([](float& sum, int, int) { warp_group::pin(sum); });
}

template <int D>
__device__ void start_dot_rows(Accumulators<streamed<D>>& sums, const Fragments<D>& own,
                               const Tile<D>& tile) {
  warp_group::open_batch();
  const warp_group::Descriptor origin = warp_group::descriptor(tile.at(0, 0));
#pragma unroll
  for (int k = 0; k < D / 16; ++k) {
    warp_group::start_gemm<streamed<D>, false>(
        sums.of, own.of[k], origin + (tile.at(0, k * 16) - tile.at(0, 0)) / 8, /*adds=*/k > 0);
  }
  warp_group::close_batch();
}

template <int D>
__device__ void start_weighted_rows(Accumulators<D>& sums, const Accumulators<streamed<D>>& weights,
                                    const Tile<D>& tile) {
  constexpr int panel = Tile<D>::panel;
  Fragments<streamed<D>> a = rounded(weights);
#pragma unroll
  for (int i = 0; i < streamed<D> / 4; ++i) warp_group::pin(a.pair(i));
  pin(sums);
  warp_group::open_batch();
  const warp_group::Descriptor origin = warp_group::descriptor(tile.at(0, 0));
#pragma unroll
  for (int k = 0; k < streamed<D> / 16; ++k) {
#pragma unroll
    for (int column = 0; column < D; column += panel) {
      warp_group::start_gemm<panel, true>(sums.of + column / 8, a.of[k],
                                          origin + (tile.at(k * 16, column) - tile.at(0, 0)) / 8,
                                          /*adds=*/true);
    }
  }
  warp_group::close_batch();
}

template <int Later = 0, int Columns>
__device__ void finish(Accumulators<Columns>& sums) {
  warp_group::wait<Later>();
  pin(sums);
}

__device__ inline void finish_loading() {
  wait_for_copies();
  warp_group::publish_shared();
}

#else

constexpr bool has_warp_groups = false;

template <int D>
__device__ void start_dot_rows(Accumulators<streamed<D>>& sums, const Fragments<D>& own,
                               const Tile<D>& tile) {
  const int lane = threadIdx.x % warp_size;
  sums = {};
#pragma unroll
  for (int k = 0; k < D / 16; ++k) {
#pragma unroll
    for (int n = 0; n < streamed<D> / 16; ++n) {
      const uint4 b = load_matrices<false>(
          tile.at(lane / 16 * 8 + lane % 8, k * 16 + lane / 8 % 2 * 8) + n * 16 * Tile<D>::panel);
      multiply_add(sums.of[2 * n], own.of[k], b.x, b.y);
      multiply_add(sums.of[2 * n + 1], own.of[k], b.z, b.w);
    }
  }
}

template <int D>
__device__ void start_weighted_rows(Accumulators<D>& sums, const Accumulators<streamed<D>>& weights,
                                    const Tile<D>& tile) {
  const int lane = threadIdx.x % warp_size;
  const Fragments<streamed<D>> a = rounded(weights);
#pragma unroll
  for (int k = 0; k < streamed<D> / 16; ++k) {
#pragma unroll
    for (int n = 0; n < D / 16; ++n) {
      const uint4 b =
          load_matrices<true>(tile.at(lane % 16, n * 16 + lane / 16 * 8) + k * 16 * Tile<D>::panel);
      multiply_add(sums.of[2 * n], a.of[k], b.x, b.y);
      multiply_add(sums.of[2 * n + 1], a.of[k], b.z, b.w);
    }
  }
}

template <int Later = 0, int Columns>
__device__ void finish(Accumulators<Columns>& /*sums*/) {}

__device__ inline void finish_loading() { wait_for_copies(); }

#endif

}  // namespace stepcast
