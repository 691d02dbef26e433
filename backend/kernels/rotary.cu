// One block to a token. It takes the sines and cosines once, and all the token's heads share them.

#include "model/ops/rotary.hpp"

#ifdef __CUDACC__

#include <cmath>

#include "backend/kernels/kernels.hpp"
#include "backend/kernels/pack.cuh"

namespace stepcast {
namespace {

struct Turns {
  int heads;
  int turned_heads;
  int sequence;
  int half;         // of a head
  float log2_step;  // from one pair's frequency to the next one's
  float direction;
};

template <class T, int N>
__global__ void rotary(Turns turns, const T* __restrict__ x, T* __restrict__ y) {
  extern __shared__ float2 cosines_and_sines[];
  const float position = turns.direction * (blockIdx.x % turns.sequence);
  // Neighbouring threads read the same place in neighbouring packs, so those lie on different
  // banks.
  const auto turn_of = [&](int pack, int place) -> float2& {
    return cosines_and_sines[place * (turns.half / N) + pack];
  };
  for (int i = threadIdx.x; i < turns.half; i += blockDim.x) {
    float2& turn = turn_of(i / N, i % N);
    sincosf(position * exp2f(i * turns.log2_step), &turn.y, &turn.x);
  }
  __syncthreads();

  const std::int64_t row = std::int64_t{blockIdx.x} * turns.heads * 2 * turns.half;
  for (int pair = threadIdx.x * N; pair < turns.heads * turns.half; pair += blockDim.x * N) {
    const int within = pair % turns.half;
    const std::int64_t at = row + 2 * pair - within;
    Floats<N> first = load<N>(x + at);
    Floats<N> second = load<N>(x + at + turns.half);
    const bool is_turned = pair < turns.turned_heads * turns.half;
    for (int i = 0; i < N && is_turned; ++i) {
      const auto [cosine, sine] = turn_of(within / N, i);
      const float before = first[i];
      first[i] = before * cosine - second[i] * sine;
      second[i] = before * sine + second[i] * cosine;
    }
    store_whole(y + at, first);
    store_whole(y + at + turns.half, second);
  }
}

}  // namespace

void launch(const Rotary& work, const KernelCall& call) {
  const Turns turns{
      .heads = static_cast<int>(work.heads),
      .turned_heads = static_cast<int>(work.heads - work.kept_heads),
      .sequence = static_cast<int>(work.sequence),
      .half = static_cast<int>(work.head_size / 2),
      .log2_step = static_cast<float>(-2 * std::log2(work.base) / real(work.head_size)),
      .direction = work.backward ? -1.0F : 1.0F};
  with_row_packs(call.dtype, turns.half, [&]<class T, int N>() {
    const auto rows = static_cast<unsigned>(work.batch * work.sequence);
    rotary<T, N>
        <<<rows, threads_for_row(work.heads * work.head_size, N), turns.half * sizeof(float2),
           call.stream>>>(turns, call.read<T>(0), call.write<T>(0));
  });
}

}  // namespace stepcast

#else

#include "backend/kernels/reference.hpp"

namespace stepcast::reference {

Matrices compute(const Rotary& work, const Matrices& reads) {
  const Matrix& x = reads[0];
  const Index half = work.head_size / 2;
  Matrix y = x;
  for (Index row = 0; row < x.rows(); ++row) {
    for (Index i = 0; i < half; ++i) {
      const double angle = real(row % work.sequence) * std::pow(work.base, -real(i) / real(half)) *
                           (work.backward ? -1 : 1);
      for (Index first = i; first < (work.heads - work.kept_heads) * work.head_size;
           first += work.head_size) {
        y(row, first) = x(row, first) * std::cos(angle) - x(row, first + half) * std::sin(angle);
        y(row, first + half) =
            x(row, first) * std::sin(angle) + x(row, first + half) * std::cos(angle);
      }
    }
  }
  return {y};
}

}  // namespace stepcast::reference

#endif
