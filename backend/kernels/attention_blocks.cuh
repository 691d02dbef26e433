#pragma once

// Which rows a block of attention takes, and how it streams the other side past them.

#include <cmath>

#include "backend/kernels/mask.cuh"
#include "backend/kernels/tile_gemms.cuh"

namespace stepcast::attention_blocks {

struct Shape {
  Mask mask;
  int heads;
  int group;
  int head_size;
  int tiles;  // of `block_rows` in a sequence
  int heads_at_once;
  float scale;

  __device__ std::int64_t statistics_of(int sample, int head) const {
    return (std::int64_t{sample} * heads + head) * mask.sequence;
  }
};

template <class T>
struct ByToken {
  T* values;
  int stride;

  __device__ HeadRows<T> head(const Shape& shape, int sample, int index) const {
    const int rows = shape.mask.sequence;
    return {values + std::int64_t{sample} * rows * stride + index * shape.head_size, stride, rows,
            shape.head_size};
  }
};

template <class T>
struct Qkv {
  ByToken<T> q;
  ByToken<T> k;
  ByToken<T> v;
};

// A block's rows. Under a causal mask, the last queries and the first keys have most to do. Those
// start first, over as many heads as L2 holds, so that only short blocks are left at the end.
struct Task {
  int sample;
  int head;
  int of_block;
  int of_warp;

  __device__ Task(const Shape& shape, int heads, bool last_first) {
    const int first = blockIdx.x / (shape.heads_at_once * shape.tiles) * shape.heads_at_once;
    const int together = min(shape.heads_at_once, gridDim.x / shape.tiles - first);
    const int place = blockIdx.x - first * shape.tiles;
    const int rank = place / together;
    sample = (first + place % together) / heads;
    head = (first + place % together) % heads;
    of_block = (last_first ? shape.tiles - 1 - rank : rank) * block_rows;
    // The shuffle tells the compiler that a whole warp has the same value.
    of_warp = of_block + __shfl_sync(~0U, threadIdx.x / warp_size * warp_rows, 0);
  }
};

// Calls visit(first row, stage) for each tile of rows from `first` to `end`, while load(first row,
// stage) brings in the next.
template <class Stage>
__device__ void stream(int first, int end, const auto& load, const auto& visit) {
  __shared__ Stage stages[2];
  __syncthreads();  // an earlier call may still be reading
  load(first, stages[0]);
  for (int turn = 0; first < end; first += Stage::rows, turn ^= 1) {
    finish_loading();
    __syncthreads();
    if (first + Stage::rows < end) load(first + Stage::rows, stages[turn ^ 1]);
    visit(first, stages[turn]);
  }
}

template <int D>
struct KeyStage {
  static constexpr int rows = streamed<D>;

  Tile<D> keys;
  Tile<D> values;
};

template <int D>
__device__ void stream_keys(const Shape& shape, const Task& task, const Qkv<const Bf16>& in,
                            const auto& visit) {
  const Mask& mask = shape.mask;
  const auto keys = in.k.head(shape, task.sample, task.head / shape.group);
  const auto values = in.v.head(shape, task.sample, task.head / shape.group);
  stream<KeyStage<D>>(
      mask.first_key(task.of_block), mask.end_of_keys(task.of_block + block_rows - 1),
      [&](int key, KeyStage<D>& stage) {
        stage.keys.start_loading(keys, key);
        stage.values.start_loading(values, key);
      },
      visit);
}

// Gives -∞ to the keys that a warp's queries do not see.
template <int Columns>
__device__ void hide_unseen(Accumulators<Columns>& scores, int query, int key, const Mask& mask) {
  if (mask.sees_all(query, warp_rows, key, Columns)) return;
  scores.for_each([&](float& score, int half, int column) {
    if (!mask.sees(query + lane_row(half), key + column)) score = -INFINITY;
  });
}

}  // namespace stepcast::attention_blocks
