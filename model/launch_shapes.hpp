#pragma once

// How stepcast's kernels size their grids. The cost model and the backend both follow it.

#include <algorithm>
#include <bit>
#include <cstdint>

#include "model/units.hpp"

namespace stepcast {

constexpr int warp_threads = 32;

// A block to a row: whole warps, with about two packs of the row for each thread.
constexpr int threads_for_row(std::int64_t columns, std::int64_t pack) {
  return static_cast<int>(
      std::min<std::int64_t>(divide_up(columns, 2 * pack * warp_threads) * warp_threads, 1024));
}

// For a row that is read twice: up to 16 packs for each thread, so that the rows on all SMs
// together are about as much as L2 holds.
constexpr int threads_for_long_row(std::int64_t columns, std::int64_t pack) {
  return static_cast<int>(std::bit_ceil(static_cast<unsigned>(threads_for_row(columns, 8 * pack))));
}

// For a sum of a whole tensor. The last block adds up a value from each, so there are no more than
// the largest SMs hold at once.
constexpr int summing_blocks_per_sm = 8;

// For sums down columns. Three blocks keep an SM's loads in flight, if each thread has a few rows
// to load. Narrow strips are many, which leaves each few shares to add up.
constexpr int strip_blocks_per_sm = 3;
constexpr int packed_strip_lanes = 8;

constexpr int plain_sum_threads = 1024;

// For an embedding's gradient, whose tokens are dealt to the blocks by their last bits.
constexpr int scatter_threads = 128;
constexpr unsigned scatter_blocks(std::int64_t entries, std::int64_t sms) {
  return std::bit_floor(static_cast<unsigned>(std::min(entries, 8 * sms)));
}

}  // namespace stepcast
