// Attention in tiles, by the method of FlashAttention-2 (Dao 2023). Backward is two kernels, each
// of which forms the scores again, so that no sum needs atomics and every run gives the same bits.

#include <cmath>
#include <numbers>

#include "backend/kernels/attention_tiles.cuh"
#include "backend/kernels/kernels.hpp"
#include "backend/kernels/mask.cuh"

namespace stepcast {
namespace {

// Exponentials are taken in base two, which is one instruction.
constexpr float log2_e = std::numbers::log2e_v<float>;

struct Shape {
  Mask mask;
  int heads;
  int group;
  int head_size;
  int tiles;  // of `block_rows` in a sequence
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

// A block's rows. Neighbouring blocks take one head, whose other side then stays in L2.
struct Task {
  int sample;
  int head;
  int of_block;
  int of_warp;

  // Under a causal mask, the last queries and the first keys have most to do. Those start first.
  __device__ Task(const Shape& shape, int heads, bool last_first)
      : sample(blockIdx.x / shape.tiles / heads),
        head(blockIdx.x / shape.tiles % heads),
        of_block(
            (last_first ? shape.tiles - 1 - blockIdx.x % shape.tiles : blockIdx.x % shape.tiles) *
            block_rows),
        of_warp(of_block + threadIdx.x / warp_size * warp_rows) {}
};

// The scores of a warp's queries for a tile of keys, with -∞ for those that they do not see.
template <int D>
__device__ Products<streamed<D>> scores_of(const Fragments<D>& queries, int query,
                                           const Tile<D>& keys, int key, const Mask& mask) {
  auto scores = dot_rows(queries, keys);
  if (mask.sees_all(query, warp_rows, key, streamed<D>)) return scores;
  scores.for_each([&](float& score, int half, int column) {
    if (!mask.sees(query + lane_row(half), key + column)) score = -INFINITY;
  });
  return scores;
}

template <int D>
__device__ void stream_keys(const Shape& shape, const Task& task, const Qkv<const Bf16>& in,
                            const auto& visit) {
  const int head = task.head / shape.group;
  stream_tiles<D>(
      in.k.head(shape, task.sample, head), in.v.head(shape, task.sample, head),
      {shape.mask.first_key(task.of_block), shape.mask.end_of_keys(task.of_block + block_rows - 1)},
      visit);
}

// Each row keeps its largest score so far, and rescales what it has summed when that rises.
template <int D>
__global__ void __launch_bounds__(tile_threads)
    attention(Shape shape, Qkv<const Bf16> in, ByToken<Bf16> output, float* log_sum_exps) {
  const Task task(shape, shape.heads, /*last_first=*/true);
  const auto queries = load_rows<D>(in.q.head(shape, task.sample, task.head), task.of_warp);
  const float scale = shape.scale * log2_e;
  float largest[2] = {Max::identity, Max::identity};
  float totals[2] = {};
  Products<D> mixed;

  stream_keys<D>(shape, task, in, [&](int key, const Tile<D>& keys, const Tile<D>& values) {
    auto scores = scores_of(queries, task.of_warp, keys, key, shape.mask);
    float risen[2] = {largest[0], largest[1]};
    scores.for_each(
        [&](float& score, int half, int) { risen[half] = fmaxf(risen[half], score * scale); });
    float kept[2];
    for (int half = 0; half < 2; ++half) {
      risen[half] = over_lanes_of_row<Max>(risen[half]);
      kept[half] = two_to_the(largest[half] - risen[half]);
      largest[half] = risen[half];
      totals[half] *= kept[half];
    }
    scores.for_each([&](float& score, int half, int) {
      score = two_to_the(score * scale - largest[half]);
      totals[half] += score;
    });
    mixed.for_each([&](float& sum, int half, int) { sum *= kept[half]; });
    add_weighted_rows(mixed, scores, values);
  });

  float shares[2];
  for (int half = 0; half < 2; ++half) {
    const float total = over_lanes_of_row<Sum>(totals[half]);
    shares[half] = 1 / total;
    const int row = task.of_warp + lane_row(half);
    if (row < shape.mask.sequence && lane_column() == 0)
      log_sum_exps[shape.statistics_of(task.sample, task.head) + row] =
          largest[half] / log2_e + logf(total);
  }
  mixed.for_each([&](float& sum, int half, int) { sum *= shares[half]; });
  store_rows(output.head(shape, task.sample, task.head), task.of_warp, mixed);
}

struct Backward {
  Qkv<const Bf16> in;
  ByToken<const Bf16> output;
  const float* log_sum_exps;
  ByToken<const Bf16> doutput;
  Qkv<Bf16> gradients;
  float* dots;  // of each row of the output with its gradient
};

template <int D>
__device__ float dot_of_row(const Fragments<D>& a, const Fragments<D>& b, int half) {
  float sum = 0;
#pragma unroll
  for (int i = half; i < D / 4; i += 2) {
    const float2 x = as_floats(a.pair(i));
    const float2 y = as_floats(b.pair(i));
    sum += x.x * y.x + x.y * y.y;
  }
  return over_lanes_of_row<Sum>(sum);
}

template <int Columns>
__device__ void multiply(Products<Columns>& values, const Products<Columns>& factors) {
#pragma unroll
  for (int i = 0; i < Columns / 2; ++i) values.of[i / 4][i % 4] *= factors.of[i / 4][i % 4];
}

// dscores = probabilities × (doutput Vᵀ − dot), and dq = dscores K. It also leaves the dots.
template <int D>
__global__ void __launch_bounds__(tile_threads)
    attention_backward_queries(Shape shape, Backward at) {
  const Task task(shape, shape.heads, /*last_first=*/true);
  const auto own_rows = [&](ByToken<const Bf16> matrix) {
    return load_rows<D>(matrix.head(shape, task.sample, task.head), task.of_warp);
  };
  const Fragments<D> queries = own_rows(at.in.q);
  const Fragments<D> doutput = own_rows(at.doutput);
  const Fragments<D> output = own_rows(at.output);
  const float scale = shape.scale * log2_e;
  float normalisers[2] = {};
  float dots[2];
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    dots[half] = dot_of_row(output, doutput, half);
    const int row = task.of_warp + lane_row(half);
    if (row >= shape.mask.sequence) continue;
    const std::int64_t index = shape.statistics_of(task.sample, task.head) + row;
    normalisers[half] = at.log_sum_exps[index] * log2_e;
    if (lane_column() == 0) at.dots[index] = dots[half];
  }

  Products<D> dq;
  stream_keys<D>(shape, task, at.in, [&](int key, const Tile<D>& keys, const Tile<D>& values) {
    auto probabilities = scores_of(queries, task.of_warp, keys, key, shape.mask);
    probabilities.for_each([&](float& score, int half, int) {
      score = two_to_the(score * scale - normalisers[half]);
    });
    auto dscores = dot_rows(doutput, values);
    dscores.for_each([&](float& value, int half, int) { value -= dots[half]; });
    multiply(dscores, probabilities);
    add_weighted_rows(dq, dscores, keys);
  });
  dq.for_each([&](float& sum, int, int) { sum *= shape.scale; });
  store_rows(at.gradients.q.head(shape, task.sample, task.head), task.of_warp, dq);
}

// The same transposed, over each head of queries that shares these keys: dv = probabilitiesᵀ
// doutput, and dk = dscoresᵀ Q.
template <int D>
__global__ void __launch_bounds__(tile_threads) attention_backward_keys(Shape shape, Backward at) {
  const Task task(shape, shape.heads / shape.group, /*last_first=*/false);
  const Mask& mask = shape.mask;
  const auto keys = load_rows<D>(at.in.k.head(shape, task.sample, task.head), task.of_warp);
  const auto values = load_rows<D>(at.in.v.head(shape, task.sample, task.head), task.of_warp);
  const Span seen_by{mask.first_query(task.of_block),
                     mask.end_of_queries(task.of_block + block_rows - 1)};
  const float scale = shape.scale * log2_e;

  __shared__ __align__(8) float normalisers[streamed<D>];
  __shared__ __align__(8) float dots[streamed<D>];
  Products<D> dk;
  Products<D> dv;
  for (int head = task.head * shape.group; head < (task.head + 1) * shape.group; ++head) {
    const std::int64_t of_head = shape.statistics_of(task.sample, head);
    const auto visit = [&](int query, const Tile<D>& queries, const Tile<D>& doutput) {
      // The first product hides these loads.
      const std::int64_t own = of_head + min(query + threadIdx.x % streamed<D>, mask.sequence - 1);
      const float log_sum_exp = at.log_sum_exps[own];
      const float dot = at.dots[own];
      auto probabilities = dot_rows(keys, queries);
      if (threadIdx.x < streamed<D>) normalisers[threadIdx.x] = log_sum_exp * log2_e;
      if (threadIdx.x < streamed<D>) dots[threadIdx.x] = dot;
      __syncthreads();

      probabilities.for_each([&](float& score, int, int column) {
        score = two_to_the(score * scale - normalisers[column]);
      });
      if (!mask.sees_all(query, streamed<D>, task.of_warp, warp_rows)) {
        probabilities.for_each([&](float& probability, int half, int column) {
          if (!mask.is_seen(task.of_warp + lane_row(half), query + column)) probability = 0;
        });
      }
      add_weighted_rows(dv, probabilities, doutput);
      auto dscores = dot_rows(values, doutput);
      dscores.for_each([&](float& value, int, int column) { value -= dots[column]; });
      multiply(dscores, probabilities);
      add_weighted_rows(dk, dscores, queries);
    };
    stream_tiles<D>(at.in.q.head(shape, task.sample, head),
                    at.doutput.head(shape, task.sample, head), seen_by, visit);
  }
  dk.for_each([&](float& sum, int, int) { sum *= shape.scale; });
  store_rows(at.gradients.k.head(shape, task.sample, task.head), task.of_warp, dk);
  store_rows(at.gradients.v.head(shape, task.sample, task.head), task.of_warp, dv);
}

// From the first operand, or the first three.
template <class T>
Qkv<T> qkv_of(const Attention& work, const auto& operands) {
  const auto queries = static_cast<int>(work.heads * work.head_size);
  const auto keys = static_cast<int>(work.key_heads() * work.head_size);
  const auto matrix = [&](int index) { return static_cast<T*>(operands[index]); };
  if (!work.packed) return {{matrix(0), queries}, {matrix(1), keys}, {matrix(2), keys}};
  const int stride = queries + 2 * keys;
  return {{matrix(0), stride}, {matrix(0) + queries, stride}, {matrix(0) + queries + keys, stride}};
}

template <int D>
void launch_padded_to(const Attention& work, const KernelCall& call) {
  const Shape shape{.mask = {work.sequence, work.causal, work.window},
                    .heads = static_cast<int>(work.heads),
                    .group = static_cast<int>(work.group),
                    .head_size = static_cast<int>(work.head_size),
                    .tiles = static_cast<int>(divide_up(work.sequence, block_rows)),
                    .scale = static_cast<float>(1 / std::sqrt(real(work.head_size)))};
  const auto blocks = static_cast<unsigned>(work.batch * work.heads * shape.tiles);
  const int width = shape.heads * shape.head_size;
  const Qkv<const Bf16> in = qkv_of<const Bf16>(work, call.reads);
  if (!work.backward) {
    attention<D><<<blocks, tile_threads, 0, call.stream>>>(shape, in, {call.write<Bf16>(0), width},
                                                           call.write<float>(1));
    return;
  }

  const int inputs = work.packed ? 1 : 3;
  const Backward operands{.in = in,
                          .output = {call.read<Bf16>(inputs), width},
                          .log_sum_exps = call.read<float>(inputs + 1),
                          .doutput = {call.read<Bf16>(inputs + 2), width},
                          .gradients = qkv_of<Bf16>(work, call.writes),
                          .dots = call.write<float>(inputs)};
  attention_backward_queries<D><<<blocks, tile_threads, 0, call.stream>>>(shape, operands);
  attention_backward_keys<D>
      <<<blocks / shape.group, tile_threads, 0, call.stream>>>(shape, operands);
}

}  // namespace

void launch(const Attention& work, const KernelCall& call) {
  if (padded_head_size(work.head_size) == short_tiled_head) {
    launch_padded_to<short_tiled_head>(work, call);
  } else {
    launch_padded_to<largest_tiled_head>(work, call);
  }
}

}  // namespace stepcast
