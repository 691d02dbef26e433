#include "backend/kernels/reduce.cuh"
#include "model/ops/row_wise.hpp"

namespace stepcast {
namespace {

// `scale` is a row's share of the loss.
template <class T>
struct Logits {
  int rows;
  int columns;
  int classes;  // the columns before the padding
  float scale;
  const T* values;
  const int* labels;

  __device__ std::int64_t start_of(int row) const { return std::int64_t{row} * columns; }

  __device__ float of_label(int row) const { return values[start_of(row) + labels[row]]; }

  // Padding reads as the lowest float, so its share of the softmax, and its gradient, are zero.
  template <int N>
  __device__ Floats<N> without_padding(Floats<N> pack, int column) const {
    if (column + N <= classes) return pack;
    for (int i = 0; i < N; ++i) pack[i] = column + i < classes ? pack[i] : Max::identity;
    return pack;
  }

  template <int N>
  __device__ Floats<N> pack_at(int row, int column) const {
    return without_padding(load<N>(values + start_of(row) + column), column);
  }

  // (softmax − one-hot) × scale.
  template <int N>
  __device__ Floats<N> gradient_of(Floats<N> pack, int column, int label, float normaliser) const {
    const float offset = log2f(scale) - normaliser * log2_e;
    for (int i = 0; i < N; ++i) pack[i] = two_to_the(pack[i] * log2_e + offset);
    if (label < column || label >= column + N) return pack;
    for (int i = 0; i < N; ++i) pack[i] -= column + i == label ? scale : 0;
    return pack;
  }
};

// It leaves each row's log-sum-exp for the backward kernel.
template <class T, int N>
__global__ void __launch_bounds__(1024)
    cross_entropy(Logits<T> logits, float* loss, float* log_sum_exps, Scratch* scratch) {
  float sum = 0;
  for (int row = blockIdx.x; row < logits.rows; row += gridDim.x) {
    const float normaliser =
        log_sum_exp<N>(logits.classes, [&](int at) { return logits.template pack_at<N>(row, at); });
    if (threadIdx.x != 0) continue;
    sum += normaliser - logits.of_label(row);
    log_sum_exps[row] = normaliser;
  }
  grid_sum(sum, logits.scale, loss, scratch);
}

// One block to a row.
template <class T, int N>
__global__ void cross_entropy_backward(Logits<T> logits, const float* log_sum_exps, T* dlogits) {
  const int row = blockIdx.x;
  const int label = logits.labels[row];
  const float normaliser = log_sum_exps[row];
  // From the row's end, which the caches are likeliest to hold.
  for (int at = logits.columns - (threadIdx.x + 1) * N; at >= 0; at -= blockDim.x * N) {
    store(dlogits + logits.start_of(row) + at,
          logits.gradient_of(logits.template pack_at<N>(row, at), at, label, normaliser));
  }
}

// Calls visit(values, column) for this thread's packs of a row, with several loads in flight. The
// second visit starts from the end, which L2 is likeliest to hold, and lets L2 drop what it reads.
template <int N, bool IsSecond, class T>
__device__ void visit_row(const Logits<T>& logits, int row, const auto& visit) {
  constexpr int in_flight = 4;
  const int stride = blockDim.x * N;
  const T* values = logits.values + logits.start_of(row);
  const auto column_of = [&](int place) { return IsSecond ? logits.columns - N - place : place; };
  for (int first = threadIdx.x * N; first < logits.columns; first += in_flight * stride) {
    Pack<T, N> packs[in_flight];
#pragma unroll
    for (int i = 0; i < in_flight; ++i) {
      if (first + i * stride >= logits.columns) continue;
      const auto* pack =
          reinterpret_cast<const Pack<T, N>*>(values + column_of(first + i * stride));
      packs[i] = IsSecond ? load_last_time(pack) : *pack;
    }
#pragma unroll
    for (int i = 0; i < in_flight; ++i) {
      if (first + i * stride >= logits.columns) continue;
      const int column = column_of(first + i * stride);
      visit(logits.without_padding(widened(packs[i]), column), column);
    }
  }
}

// Few rows are under way at once, so that L2 holds each until it is read again.
template <class T, int N>
__global__ void __launch_bounds__(1024, 1)
    cross_entropy_and_gradient(Logits<T> logits, float* loss, T* dlogits, Scratch* scratch) {
  float sum = 0;
  for (int row = blockIdx.x; row < logits.rows; row += gridDim.x) {
    const int label = logits.labels[row];
    LogSumExp running;
    visit_row<N, false>(logits, row, [&](const Floats<N>& values, int) { running.add(values); });
    const float normaliser = running.of_block();
    if (threadIdx.x == 0) sum += normaliser - logits.of_label(row);
    visit_row<N, true>(logits, row, [&](const Floats<N>& values, int column) {
      store_past_cache(dlogits + logits.start_of(row) + column,
                       logits.gradient_of(values, column, label, normaliser));
    });
  }
  grid_sum(sum, logits.scale, loss, scratch);
}

}  // namespace

void launch_cross_entropy(const RowWise& work, const KernelCall& call) {
  with_row_packs(call.dtype, work.columns, [&]<class T, int N>() {
    const Logits<T> logits{static_cast<int>(work.rows),
                           static_cast<int>(work.columns),
                           static_cast<int>(work.columns - work.padding),
                           static_cast<float>(work.share / real(work.rows)),
                           call.read<T>(0),
                           call.read<int>(1)};
    const unsigned threads = threads_for_row(work.columns, N);
    const int blocks = std::min(logits.rows, Scratch::most_blocks);
    if (work.function == RowWise::Function::cross_entropy) {
      cross_entropy<T, N><<<blocks, threads, 0, call.stream>>>(logits, call.write<float>(0),
                                                               call.write<float>(1), call.scratch);
    } else if (work.function == RowWise::Function::cross_entropy_backward) {
      cross_entropy_backward<T, N>
          <<<logits.rows, threads, 0, call.stream>>>(logits, call.read<float>(2), call.write<T>(0));
    } else {
      cross_entropy_and_gradient<T, N>
          <<<blocks, threads_for_long_row(work.columns, N), 0, call.stream>>>(
              logits, call.write<float>(0), call.write<T>(1), call.scratch);
    }
  });
}

}  // namespace stepcast
