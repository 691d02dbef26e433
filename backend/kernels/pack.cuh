#pragma once

// A pack is what one thread moves in one access: 16 bytes where the shape allows it.

#include <cuda_bf16.h>

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "backend/kernels/functions.cuh"
#include "model/launch_shapes.hpp"
#include "model/op.hpp"

namespace stepcast {

constexpr int block_size = 256;

template <class T>
constexpr int full_pack = 16 / sizeof(T);

template <class T, int N>
struct alignas(sizeof(T) * N) Pack {
  T values[N];

  __device__ T& operator[](int i) { return values[i]; }
  __device__ const T& operator[](int i) const { return values[i]; }
};

template <int N>
using Floats = Pack<float, N>;

template <int N>
__device__ void operator+=(Floats<N>& sums, const Floats<N>& more) {
  for (int i = 0; i < N; ++i) sums[i] += more[i];
}

template <class T, int N>
__device__ Floats<N> widened(Pack<T, N> pack) {
  Floats<N> floats;
  for (int i = 0; i < N; ++i) floats[i] = static_cast<float>(pack[i]);
  return floats;
}

template <int N, class T>
__device__ Floats<N> load(const T* from) {
  return widened(*reinterpret_cast<const Pack<T, N>*>(from));
}

// These lines are the first that the caches give up.
template <class T, int N>
__device__ Pack<T, N> load_last_time(const Pack<T, N>* from) {
  if constexpr (N == full_pack<T>) {
    return __builtin_bit_cast(Pack<T, N>, __ldcs(reinterpret_cast<const uint4*>(from)));
  } else {
    return *from;
  }
}

template <class T, int N>
__device__ Pack<T, N> narrowed(const Floats<N>& floats) {
  Pack<T, N> pack;
  for (int i = 0; i < N; ++i) pack[i] = static_cast<T>(floats[i]);
  return pack;
}

template <int N, class T>
__device__ void store(T* to, const Floats<N>& floats) {
  *reinterpret_cast<Pack<T, N>*>(to) = narrowed<T>(floats);
}

// For places where the compiler would split the store up. No load moves past this one.
template <int N, class T>
__device__ void store_whole(T* to, const Floats<N>& floats) {
  if constexpr (N == full_pack<T>) {
    __stwb(reinterpret_cast<uint4*>(to), __builtin_bit_cast(uint4, narrowed<T>(floats)));
  } else {
    store(to, floats);
  }
}

template <int N, class T>
__device__ void store_past_cache(T* to, const Floats<N>& floats) {
  if constexpr (N == full_pack<T>) {
    __stcs(reinterpret_cast<uint4*>(to), __builtin_bit_cast(uint4, narrowed<T>(floats)));
  } else {
    store(to, floats);
  }
}

template <int N>
using Width = std::integral_constant<int, N>;

// Calls visit(offset, width) for the packs at offset, offset + stride, and so on. A ragged end goes
// one value at a time.
template <int N, class Visit>
__device__ void for_each_pack_in(std::int64_t offset, std::int64_t end, std::int64_t stride,
                                 Visit visit) {
  for (; offset + N <= end; offset += stride) visit(offset, Width<N>{});
  for (; offset < end; ++offset) visit(offset, Width<1>{});
}

// This thread's share of a flat array. Neighbouring threads take neighbouring packs, so that a
// warp's accesses coalesce.
template <int N, class Visit>
__device__ void for_each_pack(std::int64_t elements, Visit visit) {
  const std::int64_t thread = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  for_each_pack_in<N>(thread * N, elements, std::int64_t{gridDim.x} * blockDim.x * N, visit);
}

// One pack for each thread: short blocks let the hardware even out the SMs' work.
inline unsigned blocks_for(std::int64_t elements, int pack) {
  return static_cast<unsigned>(
      std::min<std::int64_t>(divide_up(elements, std::int64_t{pack} * block_size), INT32_MAX));
}

// Calls use.operator()<T>() with the type that stores the dtype.
template <class Use>
void with_storage(DType dtype, Use use) {
  if (dtype == DType::bf16) {
    use.template operator()<__nv_bfloat16>();
  } else {
    use.template operator()<float>();
  }
}

// Calls use.operator()<T, N>(). Rows start on a pack's boundary only if packs divide them.
template <class Use>
void with_row_packs(DType dtype, std::int64_t columns, Use use) {
  with_storage(dtype, [&]<class T>() {
    if (columns % full_pack<T> == 0) {
      use.template operator()<T, full_pack<T>>();
    } else {
      use.template operator()<T, 1>();
    }
  });
}

}  // namespace stepcast
