// Attention in tiles, by the method of FlashAttention-2 (Dao 2023). Backward is two kernels, each
// of which forms the scores again, so that no sum needs atomics and every run gives the same bits.

#include "model/ops/attention.hpp"

#ifdef __CUDACC__

#include <cmath>

#include "backend/kernels/attention_blocks.cuh"
#include "backend/kernels/kernels.hpp"

namespace stepcast {
namespace {

using namespace attention_blocks;

// Each row keeps its largest score so far, and rescales what it has summed when that rises. A rise
// of under 2⁸ is let pass, since no sum overflows by it.
template <int D>
__global__ void __launch_bounds__(tile_threads, D == short_tiled_head && has_warp_groups ? 4 : 3)
    attention(Shape shape, Qkv<const Bf16> in, ByToken<Bf16> output, float* log_sum_exps) {
  const Task task(shape, shape.heads, /*last_first=*/true);
  const auto queries = load_rows<D>(in.q.head(shape, task.sample, task.head), task.of_warp);
  const float scale = shape.scale * log2_e;
  float largest[2] = {Max::identity, Max::identity};
  float totals[2] = {};
  Accumulators<D> mixed{};

  stream_keys<D>(shape, task, in, [&](int key, const KeyStage<D>& stage) {
    Accumulators<streamed<D>> scores;
    start_dot_rows(scores, queries, stage.keys);
    finish(scores);
    hide_unseen(scores, task.of_warp, key, shape.mask);
    float risen[2] = {-INFINITY, -INFINITY};
    scores.for_each([&](float& score, int half, int) { risen[half] = fmaxf(risen[half], score); });
    const auto is_far_above = [&](int half) { return risen[half] * scale > largest[half] + 8; };
    if (__any_sync(~0U, is_far_above(0) || is_far_above(1))) {
      float kept[2];
      for (int half = 0; half < 2; ++half) {
        risen[half] = fmaxf(largest[half], over_lanes_of_row<Max>(risen[half]) * scale);
        kept[half] = two_to_the(largest[half] - risen[half]);
        largest[half] = risen[half];
        totals[half] *= kept[half];
      }
      mixed.for_each([&](float& sum, int half, int) { sum *= kept[half]; });
    }
    scores.for_each([&](float& score, int half, int) {
      score = two_to_the(score * scale - largest[half]);
      totals[half] += score;
    });
    start_weighted_rows(mixed, scores, stage.values);
    finish(mixed);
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
__device__ void multiply(Accumulators<Columns>& values, const Accumulators<Columns>& factors) {
#pragma unroll
  for (int i = 0; i < Columns / 2; ++i) values.of[i / 4][i % 4] *= factors.of[i / 4][i % 4];
}

// dscores = probabilities × (doutput Vᵀ − dot), and dq = dscores K. It also leaves the dots.
template <int D>
__global__ void __launch_bounds__(tile_threads, D == short_tiled_head ? 3 : 2)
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

  Accumulators<D> dq{};
  stream_keys<D>(shape, task, at.in, [&](int key, const KeyStage<D>& stage) {
    Accumulators<streamed<D>> probabilities;
    Accumulators<streamed<D>> dscores;
    start_dot_rows(probabilities, queries, stage.keys);
    start_dot_rows(dscores, doutput, stage.values);
    finish<1>(probabilities);
    hide_unseen(probabilities, task.of_warp, key, shape.mask);
    probabilities.for_each([&](float& score, int half, int) {
      score = two_to_the(score * scale - normalisers[half]);
    });
    finish(dscores);
    dscores.for_each([&](float& value, int half, int) { value -= dots[half]; });
    multiply(dscores, probabilities);
    start_weighted_rows(dq, dscores, stage.keys);
    finish(dq);
  });
  dq.for_each([&](float& sum, int, int) { sum *= shape.scale; });
  store_rows(at.gradients.q.head(shape, task.sample, task.head), task.of_warp, dq);
}

template <int D>
struct QueryStage {
  static constexpr int rows = streamed<D>;

  Tile<D> queries;
  Tile<D> doutput;
  float log_sum_exps[rows];
  float dots[rows];
};

// The same transposed, over each head of queries that shares these keys: dv = probabilitiesᵀ
// doutput, and dk = dscoresᵀ Q.
template <int D>
__global__ void __launch_bounds__(tile_threads) attention_backward_keys(Shape shape, Backward at) {
  const Task task(shape, shape.heads / shape.group, /*last_first=*/false);
  const Mask& mask = shape.mask;
  const auto keys = load_rows<D>(at.in.k.head(shape, task.sample, task.head), task.of_warp);
  const auto values = load_rows<D>(at.in.v.head(shape, task.sample, task.head), task.of_warp);
  const float scale = shape.scale * log2_e;

  Accumulators<D> dk{};
  Accumulators<D> dv{};
  const auto visit = [&](int query, const QueryStage<D>& stage) {
    Accumulators<streamed<D>> probabilities;
    Accumulators<streamed<D>> dscores;
    start_dot_rows(probabilities, keys, stage.queries);
    start_dot_rows(dscores, values, stage.doutput);
    finish<1>(probabilities);
    probabilities.for_each([&](float& score, int, int column) {
      score = two_to_the(score * scale - stage.log_sum_exps[column] * log2_e);
    });
    if (!mask.sees_all(query, streamed<D>, task.of_warp, warp_rows)) {
      probabilities.for_each([&](float& probability, int half, int column) {
        if (!mask.is_seen(task.of_warp + lane_row(half), query + column)) probability = 0;
      });
    }
    start_weighted_rows(dv, probabilities, stage.doutput);
    finish<1>(dscores);
    dscores.for_each([&](float& value, int, int column) { value -= stage.dots[column]; });
    multiply(dscores, probabilities);
    start_weighted_rows(dk, dscores, stage.queries);
    finish(dv);
    finish(dk);
  };
  for (int head = task.head * shape.group; head < (task.head + 1) * shape.group; ++head) {
    const auto load = [&](int query, QueryStage<D>& stage) {
      stage.queries.start_loading(at.in.q.head(shape, task.sample, head), query);
      stage.doutput.start_loading(at.doutput.head(shape, task.sample, head), query);
      if (threadIdx.x >= streamed<D>) return;
      const std::int64_t own =
          shape.statistics_of(task.sample, head) + min(query + threadIdx.x, mask.sequence - 1);
      start_copy(stage.log_sum_exps + threadIdx.x, at.log_sum_exps + own);
      start_copy(stage.dots + threadIdx.x, at.dots + own);
    };
    stream<QueryStage<D>>(mask.first_query(task.of_block),
                          mask.end_of_queries(task.of_block + block_rows - 1), load, visit);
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
  Shape shape{.mask = {work.sequence, work.causal, work.window},
              .heads = static_cast<int>(work.heads),
              .group = static_cast<int>(work.group),
              .head_size = static_cast<int>(work.head_size),
              .tiles = static_cast<int>(divide_up(work.sequence, block_rows)),
              .heads_at_once = static_cast<int>(heads_at_once(work, TiledSide::queries)),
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
  shape.heads_at_once = static_cast<int>(heads_at_once(work, TiledSide::keys));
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

#else

#include "backend/kernels/reference.hpp"

namespace stepcast::reference {
namespace {

Matrix matmul(const Matrix& a, const Matrix& b) { return a.matrix() * b.matrix(); }

Matrix side_by_side(const Matrices& parts) {
  Matrix all(parts[0].rows(), parts[0].cols() + parts[1].cols() + parts[2].cols());
  all << parts[0], parts[1], parts[2];
  return all;
}

Matrices q_k_and_v(const Attention& work, const Matrices& reads) {
  if (!work.packed) return {reads[0], reads[1], reads[2]};
  const Index queries = work.heads * work.head_size;
  const Index keys = work.key_heads() * work.head_size;
  return {reads[0].leftCols(queries), reads[0].middleCols(queries, keys), reads[0].rightCols(keys)};
}

// One head of one sample.
struct Task {
  const Attention& work;
  Index sample;
  Index head;

  Index number() const { return sample * work.heads + head; }
  double scale() const { return 1 / std::sqrt(real(work.head_size)); }
  auto block_of(auto& matrix, Index column) const {
    return matrix.block(sample * work.sequence, column * work.head_size, work.sequence,
                        work.head_size);
  }
  auto own(auto& matrix) const { return block_of(matrix, head); }
  auto shared(auto& matrix) const { return block_of(matrix, head / work.group); }

  Matrix scores(const Matrices& qkv) const {
    return masked(matmul(own(qkv[0]), shared(qkv[1]).transpose()) * scale(), work.causal,
                  work.window);
  }
};

std::vector<Task> tasks_of(const Attention& work) {
  std::vector<Task> tasks;
  for (Index sample = 0; sample < work.batch; ++sample) {
    for (Index head = 0; head < work.heads; ++head) tasks.push_back({work, sample, head});
  }
  return tasks;
}

Matrices attention_forward(const Attention& work, const Matrices& qkv) {
  Matrix output = qkv[0];
  Matrix log_sum_exps(work.batch * work.heads, work.sequence);
  for (const Task& task : tasks_of(work)) {
    const Matrix scores = task.scores(qkv);
    const Column log_sum_exp = log_sum_exp_of(scores);
    task.own(output) = matmul((scores.colwise() - log_sum_exp).exp(), task.shared(qkv[2]));
    log_sum_exps.row(task.number()) = log_sum_exp.transpose();
  }
  return {output, log_sum_exps};
}

Matrices attention_backward(const Attention& work, const Matrices& qkv, const Matrix& output,
                            const Matrix& log_sum_exps, const Matrix& dy) {
  Matrices gradients{0 * qkv[0], 0 * qkv[1], 0 * qkv[2]};
  Matrix dots = log_sum_exps;
  for (const Task& task : tasks_of(work)) {
    const Column log_sum_exp = log_sum_exps.row(task.number()).transpose();
    const Matrix probabilities = (task.scores(qkv).colwise() - log_sum_exp).exp();
    const Column dot = (task.own(output) * task.own(dy)).rowwise().sum();
    const Matrix dprobabilities = matmul(task.own(dy), task.shared(qkv[2]).transpose());
    const Matrix dscores = probabilities * (dprobabilities.colwise() - dot) * task.scale();
    task.own(gradients[0]) = matmul(dscores, task.shared(qkv[1]));
    task.shared(gradients[1]) += matmul(dscores.transpose(), task.own(qkv[0]));
    task.shared(gradients[2]) += matmul(probabilities.transpose(), task.own(dy));
    dots.row(task.number()) = dot.transpose();
  }
  if (work.packed) return {side_by_side(gradients), dots};
  gradients.push_back(dots);
  return gradients;
}

}  // namespace

Matrices compute(const Attention& work, const Matrices& reads) {
  const Matrices qkv = q_k_and_v(work, reads);
  if (!work.backward) return attention_forward(work, qkv);
  const auto last = reads.end();
  return attention_backward(work, qkv, last[-3], last[-2], last[-1]);
}

}  // namespace stepcast::reference

#endif
