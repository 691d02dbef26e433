#pragma once

// Attention has a task for each head and tile of queries. A task visits tiles of keys: all of them,
// or when causal only those up to its own, and within its window.

#include <algorithm>

#include "model/cost/cost.hpp"
#include "model/ops/attention.hpp"

namespace stepcast {

// The tiles of keys that the longest task visits, and that one does on average.
struct Visits {
  double longest{};
  double mean{};
};

// With so many tokens to a tile, on both sides.
inline Visits visits_of(const Attention& work, int tile) {
  const double all = real(divide_up(work.sequence, tile));
  if (!work.causal) return {all, all};
  const double longest =
      work.window > 0 ? std::min(all, real(divide_up(work.window - 1, tile) + 1)) : all;
  return {longest, longest - longest * (longest - 1) / 2 / all};
}

// Of the kernels that PyTorch calls.
Cost library_attention_cost(const Attention& work, DType dtype, const Gpu& gpu,
                            const Conditions& conditions);

// Fitted, and rounded:  stepcast-fit-transformer configs/validation/h100-attention.json.gz
struct OwnAttentionConstants {
  double startups = 1.4;         // its fixed time, over that of an empty kernel
  Share warp_group_rate{0.8};    // of the Tensor Cores', whose full rate needs larger GEMMs
  Cycles lone_instruction{1.5};  // in a warp that has no other to take turns with
  Share contention{0.67};        // two to four blocks hide little of each other's waits
  Cycles block_latency{1600};    // for its own rows, and again for each stream of tiles
  Cycles own_rows{880};          // to load and store them, forward
  Cycles own_column{16};         // and more for each column of a head
  // A head's blocks stream the same tiles at about the same time, which costs L2 less than
  // their bytes. So many count as one.
  double load_sharing = 1.9;
};

// Of the backend's.
Cost own_attention_cost(const Attention& work, DType dtype, const Gpu& gpu,
                        const Conditions& conditions, const OwnAttentionConstants& fitted = {});

}  // namespace stepcast
