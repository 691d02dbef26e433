#pragma once

// The instructions that tiled kernels are made of. Every GPU from sm_80 on has them.

#include <cuda_bf16.h>

#include "backend/kernels/functions.cuh"

namespace stepcast {

using Bf16 = __nv_bfloat16;

// Starts to copy 16 bytes into shared memory, or to write zeros there and read nothing.
__device__ inline void start_copy(const Bf16* to, const Bf16* from, bool exists) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(to)), "l"(from),
               "r"(exists ? 16 : 0)
               : "memory");
}

__device__ inline void start_copy(float* to, const float* from) {
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(shared_address(to)), "l"(from)
               : "memory");
}

// For this thread's own.
__device__ inline void wait_for_copies() { asm volatile("cp.async.wait_all;" ::: "memory"); }

// Four 8×8 matrices, each a pair of values to a lane. Lane n gives row n % 8 of matrix n / 8.
template <bool Transposed>
__device__ uint4 load_matrices(const Bf16* row) {
  uint4 pairs;
  if constexpr (Transposed) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(pairs.x), "=r"(pairs.y), "=r"(pairs.z), "=r"(pairs.w)
                 : "r"(shared_address(row))
                 : "memory");
  } else {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(pairs.x), "=r"(pairs.y), "=r"(pairs.z), "=r"(pairs.w)
                 : "r"(shared_address(row))
                 : "memory");
  }
  return pairs;
}

// c[16,8] += a[16,16] b[16,8], over a warp.
__device__ inline void multiply_add(float (&c)[4], const unsigned (&a)[4], unsigned b_upper,
                                    unsigned b_lower) {
  asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "
      "{%8, %9}, {%0, %1, %2, %3};"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b_upper), "r"(b_lower));
}

}  // namespace stepcast
