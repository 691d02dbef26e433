#include "model/ops/elementwise.hpp"

#ifdef __CUDACC__

#include <cuda_fp8.h>

#include "backend/kernels/functions.cuh"
#include "backend/kernels/kernels.hpp"
#include "backend/kernels/pack.cuh"

namespace stepcast {
namespace {

template <class Function, int N, class... Inputs>
__device__ Floats<N> apply(const Inputs&... inputs) {
  Floats<N> results;
  for (int i = 0; i < N; ++i) results[i] = Function{}(inputs[i]...);
  return results;
}

template <class Function, class T, class... Inputs>
__global__ void elementwise(std::int64_t elements, T* result, const Inputs*... inputs) {
  for_each_pack<full_pack<T>>(elements, [&]<int N>(std::int64_t at, Width<N>) {
    store(result + at, apply<Function, N>(load<N>(inputs + at)...));
  });
}

template <class Function, class T, class... Inputs>
void launch_on(const Elementwise& work, const KernelCall& call, const Inputs*... inputs) {
  elementwise<Function><<<blocks_for(work.elements, full_pack<T>), block_size, 0, call.stream>>>(
      work.elements, call.write<T>(0), inputs...);
}

// An fp8 matrix is whole packs.
template <class T, __nv_fp8_interpretation_t Kind>
__global__ void quantise(std::int64_t elements, const T* __restrict__ x, const float* scale,
                         __nv_fp8x2_storage_t* __restrict__ y) {
  constexpr int pack = full_pack<T>;
  const std::int64_t at = (std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x) * pack;
  if (at >= elements) return;
  const Floats<pack> values = load<pack>(x + at);
  const float inverse = 1 / fp8_factor(scale[1], Kind == __NV_E5M2 ? largest_e5m2 : largest_fp8);
  Pack<__nv_fp8x2_storage_t, pack / 2> pairs;
  for (int i = 0; i < pack; i += 2)
    pairs[i / 2] = __nv_cvt_float2_to_fp8x2({values[i] * inverse, values[i + 1] * inverse},
                                            __NV_SATFINITE, Kind);
  *reinterpret_cast<decltype(pairs)*>(y + at / 2) = pairs;
}

template <class T, __nv_fp8_interpretation_t Kind>
void launch_quantise(const Elementwise& work, const KernelCall& call) {
  quantise<T, Kind><<<blocks_for(work.elements, full_pack<T>), block_size, 0, call.stream>>>(
      work.elements, call.read<T>(0), call.read<float>(1), call.write<__nv_fp8x2_storage_t>(0));
}

template <class T>
void launch_as(const Elementwise& work, const KernelCall& call) {
  using enum Elementwise::Function;
  const T* first = call.read<T>(0);
  switch (work.function) {
    case relu: return launch_on<Relu, T>(work, call, first);
    case relu_backward: return launch_on<ReluBackward, T>(work, call, first, call.read<T>(1));
    case gelu: return launch_on<Gelu, T>(work, call, first);
    case gelu_backward: return launch_on<GeluBackward, T>(work, call, first, call.read<T>(1));
    case gelu_tanh: return launch_on<GeluTanh, T>(work, call, first);
    case gelu_tanh_backward:
      return launch_on<GeluTanhBackward, T>(work, call, first, call.read<T>(1));
    case silu: return launch_on<Silu, T>(work, call, first);
    case silu_backward: return launch_on<SiluBackward, T>(work, call, first, call.read<T>(1));
    case multiply: return launch_on<Multiply, T>(work, call, first, call.read<T>(1));
    case add: return launch_on<Add, T>(work, call, first, call.read<T>(1));
    case cast: return launch_on<Cast, T>(work, call, call.read<float>(0));
    case widen: return launch_on<Cast, float>(work, call, first);
    case accumulate: return launch_on<Add, float>(work, call, call.read<float>(0), call.read<T>(1));
    case to_fp8: return launch_quantise<T, __NV_E4M3>(work, call);
    case to_e5m2: return launch_quantise<T, __NV_E5M2>(work, call);
    case increment: return launch_on<Increment, T>(work, call, first);
    case flag_nan: return launch_on<FlagNan, T>(work, call, first, call.read<T>(1));
  }
}

}  // namespace

void launch(const Elementwise& work, const KernelCall& call) {
  with_storage(call.dtype, [&]<class T>() { launch_as<T>(work, call); });
}

}  // namespace stepcast

#else

#include "backend/kernels/reference.hpp"

namespace stepcast::reference {
namespace {

Matrix normal_distribution(const Matrix& x) {
  return x.unaryExpr([](double value) { return std::erfc(-value / std::numbers::sqrt2) / 2; });
}

Matrix normal_density(const Matrix& x) {
  return (-x.square() / 2).exp() / std::sqrt(2 * std::numbers::pi);
}

Matrix sigmoid(const Matrix& x) { return 1 / (1 + (-x).exp()); }

Matrix approximate_gelu_slope(const Matrix& x) {
  const double scale = std::sqrt(2 / std::numbers::pi);
  const Matrix t = (scale * (x + 0.044715 * x.cube())).tanh();
  return (1 + t) / 2 + x / 2 * (1 - t.square()) * scale * (1 + 3 * 0.044715 * x.square());
}

}  // namespace

Matrices compute(const Elementwise& work, const Matrices& reads) {
  using enum Elementwise::Function;
  const Matrix& first = reads.front();
  const Matrix& second = reads.back();
  switch (work.function) {
    case relu: return {first.max(0)};
    case relu_backward: return {first * (second > 0).cast<double>()};
    case gelu: return {first * normal_distribution(first)};
    case gelu_backward:
      return {first * (normal_distribution(second) + second * normal_density(second))};
    case gelu_tanh: return {approximate_gelu(first)};
    case gelu_tanh_backward: return {first * approximate_gelu_slope(second)};
    case silu: return {first * sigmoid(first)};
    case silu_backward: return {first * sigmoid(second) * (1 + second * (1 - sigmoid(second)))};
    case multiply: return {first * second};
    case add:
    case accumulate: return {first + second};
    case cast:
    case widen: return {first};
    case to_fp8:
    case to_e5m2: {
      const double largest = largest_fp8(work.function == to_e5m2);
      return {
          (first / fp8_factor(second(0, 1), work.function == to_e5m2)).min(largest).max(-largest)};
    }
    case increment: return {first + 1};
    case flag_nan: return {first.isFinite().select(second, 1)};
  }
  return {};
}

}  // namespace stepcast::reference

#endif
