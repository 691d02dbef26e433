#pragma once

// The operations of an attention layer. As in op.hpp, the comments list operands in order, as
// reads -> writes. A matrix "by token" has a row for each token of each sample, with its heads side
// by side. One "by head" has a row for each token of each head of each sample.

#include <algorithm>
#include <cstdint>
#include <vector>

#include "model/units.hpp"

namespace stepcast {

// softmax(Q Kᵀ / √head_size) V in tiles, which never stores the scores. Matrices are by token.
// Statistics are fp32, with a row for each head of each sample and a column for each token.
//   forward:  q, k, v -> output, log-sum-exp
//   backward: q, k, v, output, log-sum-exp, doutput -> dq, dk, dv, output · doutput (a statistic)
struct Attention {
  std::int64_t batch{};
  std::int64_t heads{};  // of queries
  std::int64_t sequence{};
  std::int64_t head_size{};
  bool causal = false;
  bool backward = false;
  std::int64_t group = 1;   // neighbouring heads of queries that share one of keys and values
  std::int64_t window = 0;  // if causal, the keys that a query sees, its own among them; 0: all
  bool packed = false;      // q, k and v lie side by side in one matrix, and so do their gradients

  std::int64_t key_heads() const { return heads / group; }
  bool operator==(const Attention&) const = default;
};

// What the tiled kernels take, in bf16 alone.
constexpr std::int64_t largest_tiled_head = 128;
constexpr std::int64_t tiled_head_multiple = 8;
constexpr bool has_tiled_head(const Attention& work) {
  return work.head_size <= largest_tiled_head && work.head_size % tiled_head_multiple == 0;
}

// A block of theirs keeps so many rows of one side, and streams the other past them in tiles of so
// many elements. Both sides' heads are padded.
constexpr int tiled_block_rows = 64;
constexpr int tiled_elements = 4096;
constexpr int short_tiled_head = 64;
constexpr int padded_head_size(std::int64_t head_size) {
  return head_size <= short_tiled_head ? short_tiled_head : largest_tiled_head;
}

// The side whose rows a block keeps.
enum class TiledSide { queries, keys };

// Blocks start in rounds of so many heads, of which L2 holds the streamed side. The rounds are
// even, since a short last one would start its long blocks late.
inline std::int64_t heads_at_once(const Attention& work, TiledSide kept) {
  constexpr std::int64_t streamed_in_round = 8 << 20;  // elements
  const std::int64_t heads = work.batch * (kept == TiledSide::keys ? work.key_heads() : work.heads);
  const std::int64_t of_head = 2 * work.sequence * work.head_size;
  const std::int64_t most = kept == TiledSide::keys ? streamed_in_round / (of_head * work.group)
                                                    : streamed_in_round / of_head * work.group;
  return divide_up(heads, divide_up(heads, std::max<std::int64_t>(most, 1)));
}

// Turns elements i and i + head_size / 2 of each head by the token's position in its sample times
// base^(-2i / head_size); backward turns them the other way. x -> y, by token
struct Rotary {
  std::int64_t batch{};
  std::int64_t heads{};
  std::int64_t sequence{};
  std::int64_t head_size{};
  double base{};
  bool backward = false;

  bool operator==(const Rotary&) const = default;
};

// Between one matrix by token, which holds one to three parts side by side, and a matrix by head
// for each part. All of those have `heads` heads: splitting repeats each head of a part that has
// fewer, and merging sums the repeats.
//   split: x -> each part
//   merge: each part -> x
struct Heads {
  std::int64_t batch{};
  std::int64_t heads{};
  std::int64_t sequence{};
  std::int64_t head_size{};
  std::vector<std::int64_t> parts;  // the heads that each has in x
  bool merge = false;

  bool operator==(const Heads&) const = default;
};

// The softmax of each row of stored scores, times `scale`, over the keys that its query sees. The
// others get zero. The matrices are `sequence` square, one below the other.
//   forward:  scores -> probabilities
//   backward: dprobabilities, probabilities -> dscores
struct MaskedSoftmax {
  std::int64_t matrices{};
  std::int64_t sequence{};
  double scale = 1;
  bool causal = false;
  std::int64_t window = 0;  // as Attention's
  bool backward = false;

  bool operator==(const MaskedSoftmax&) const = default;
};

}  // namespace stepcast
