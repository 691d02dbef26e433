// How the epilogue's warps go through a tile of gemm.cuh, and which warps those are.

namespace stepcast {

// What a warp of the epilogue has of a tile: every so-manyth row, in runs of 32 packs.
struct Tile {
  static constexpr int runs_in_row = tile_columns / (warp_size * pack);
  static constexpr int batch = 4;  // runs
  static constexpr int batch_rows = batch / runs_in_row * epilogue_warps;

  const Gemm& gemm;
  int top;
  int left;
  int warp;

  // Of a run in a batch.
  __device__ static int row_of(int run) { return run / runs_in_row * epilogue_warps; }
  __device__ static int column_of(int run) {
    return (run % runs_in_row * warp_size + lane_in_warp()) * pack;
  }

  __device__ Row pack_at(int first_row, int run) const {
    const int in_row = gemm.n / pack;
    const long long first = 1LL * (top + first_row) * in_row + (left + column_of(0)) / pack;
    return {.index = first + (row_of(run) * in_row + run % runs_in_row * warp_size),
            .is_inside = first_row + row_of(run) < min(tile_rows, gemm.m - top) &&
                         left + column_of(run) < gemm.n};
  }

  // Calls finish(pack, the product's values, fetch_for(pack)). So few warps cannot hide each
  // other's waits, so each fetches one batch while it finishes another.
  __device__ void for_each_pack(const auto& fetch_for, const auto& finish) const {
    struct Batch {
      decltype(fetch_for(Row{})) of[batch];
      Packs addend[batch];
    };
    const auto fetch_batch = [&](int first_row) {
      Batch fetched;
#pragma unroll
      for (int run = 0; run < batch; ++run) {
        fetched.of[run] = fetch_for(pack_at(first_row, run));
        if constexpr (has_addend) fetched.addend[run] = fetch(pack_at(first_row, run), gemm.addend);
      }
      return fetched;
    };
    Values bias{};
    if constexpr (has_bias) {
      const int column = left + column_of(0);
      bias = widen(fetch({.index = column / pack, .is_inside = column < gemm.n}, gemm.bias));
    }
    const auto finish_batch = [&](int first_row, const Batch& fetched) {
      Packs stored[batch];
#pragma unroll
      for (int run = 0; run < batch; ++run) {
        stored[run].of[0] = *reinterpret_cast<const Pack*>(
            in_block->product_at((first_row + row_of(run)) & (tile_rows - 1), column_of(run)));
      }
#pragma unroll
      for (int run = 0; run < batch; ++run) {
        Values product = widen(stored[run]);
        if constexpr (has_bias) product = each(Add{}, product, bias);
        if constexpr (has_addend) product = each(Add{}, product, widen(fetched.addend[run]));
        Row row = pack_at(first_row, run);
        finish(row, product, fetched.of[run]);
      }
    };

    Batch even = fetch_batch(warp);
    wait_until(product_is_ready);
#pragma unroll 1
    for (int row = warp; row < tile_rows; row += 2 * batch_rows) {
      const Batch odd = fetch_batch(row + batch_rows);
      __syncwarp();  // or the compiler moves those loads down, to save registers
      finish_batch(row, even);
      if (row + batch_rows >= tile_rows) break;
      even = fetch_batch(row + 2 * batch_rows);
      __syncwarp();
      finish_batch(row + batch_rows, odd);
    }
    announce(product_is_free);
  }

  // Of the n-th sum down the columns.
  __device__ void leave_share(float* shares, int sum, const Values& sums) const {
    const int of_each_sum = (gemm.m + 2 * tile_rows - 1) / (2 * tile_rows) * 2 * epilogue_warps;
    const long long share = sum * of_each_sum + top / tile_rows * epilogue_warps + warp;
    const int column = left + column_of(0);
    if (column < gemm.n) put(shares + share * gemm.n + column, sums);
  }
};

template <int Count>
struct Fetched {
  Packs of[Count + 1];  // an array cannot be empty
};

// The epilogue's warps call finish(tile) of a GEMM's epilogue, for each of the block's tiles of it.
template <class Epilogue>
__device__ void multiply_and_finish(const Group<Gemm>& gemms, const Group<Epilogue>& epilogues) {
  if (threadIdx.y < stages) {
    in_block->filled[threadIdx.y].set_up(1);
    in_block->emptied[threadIdx.y].set_up(4);
    warp_group::publish_shared();
  }
  copy_engine::meet_cluster();

  const int warp = warp_in_block();
  if (warp < 8) {
    Turn turn;
    for_each_gemm([&](int index) { multiply_panels(gemms.of[index], warp / 4, turn); });
    wait_until(product_is_free);
  } else if (warp < 8 + epilogue_warps) {
    announce(product_is_free);
    for_each_gemm([&](int index) {
      const Gemm& gemm = gemms.of[index];
      gemm.for_each_tile(
          [&](int top, int left) { epilogues.of[index].finish({gemm, top, left, warp - 8}); });
    });
  } else if (lane_in_warp() == 0) {
    Turn turn{.phase = 1};  // at first, every stage is free
    for_each_gemm([&](int index) { copy_panels(gemms.of[index], turn); });
    // The other block must not arrive at a barrier that is gone.
    for (int i = 0; i < stages; ++i, turn.advance())
      in_block->emptied[turn.stage].wait_for(turn.phase);
  }
}

}  // namespace stepcast
