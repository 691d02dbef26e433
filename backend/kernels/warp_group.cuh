#pragma once

// Hopper's Tensor Core instructions, which only sm_90a has. A group of four warps starts a GEMM
// together and goes on; the right operand comes straight from shared memory. Generated kernels
// hold this text too.

#include "backend/kernels/functions.cuh"

namespace stepcast::warp_group {

using Descriptor = unsigned long long;

// Of a matrix in panels whose rows are 128 bytes, swizzled in runs of eight rows. One that is
// transposed, and wider than a panel, has them so many bytes apart. Adding one moves 16 bytes on.
__device__ inline Descriptor descriptor(const void* first, int panel_bytes = 1024) {
  constexpr Descriptor run = 1024 / 16;
  constexpr Descriptor swizzle_128 = 1;
  return swizzle_128 << 62 | run << 32 | panel_bytes / 16 << 16 |
         (shared_address(first) & 0x3FFFF) / 16;
}

// Lets GEMMs see what this thread has put in shared memory, once it has met a barrier.
__device__ inline void publish_shared() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

// Around the GEMMs that are waited for as one.
__device__ inline void open_batch() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
__device__ inline void close_batch() {
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

// For all batches but the last `Later`.
template <int Later>
__device__ void wait() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Later) : "memory");
}

// Keeps the compiler from moving a register's uses across the instructions above.
__device__ inline void pin(float& value) { asm volatile("" : "+f"(value)::"memory"); }
__device__ inline void pin(unsigned& value) { asm volatile("" : "+r"(value)::"memory"); }

#define STEPCAST_SUMS(n) "+f"(c[n][0]), "+f"(c[n][1]), "+f"(c[n][2]), "+f"(c[n][3])

// a[64,16] b[16,Columns] is added to c, or else replaces it. Each warp holds 16 rows of a and c.
// The rows in shared memory are b's columns, or if `Transposed` its rows.
template <int Columns, bool Transposed>
__device__ void start_gemm(float (*c)[4], const unsigned (&a)[4], Descriptor b, bool adds) {
  static_assert(Columns == 32 || Columns == 64);
  if constexpr (Columns == 32) {
    asm volatile(
        "{ .reg .pred adds; setp.ne.b32 adds, %22, 0;"
        "wgmma.mma_async.sync.aligned.m64n32k16.f32.bf16.bf16 "
        "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15}, "
        "{%16, %17, %18, %19}, %20, adds, 1, 1, %21; }"
        : STEPCAST_SUMS(0), STEPCAST_SUMS(1), STEPCAST_SUMS(2), STEPCAST_SUMS(3)
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b), "n"(int{Transposed}), "r"(int{adds}));
  } else {
    asm volatile(
        "{ .reg .pred adds; setp.ne.b32 adds, %38, 0;"
        "wgmma.mma_async.sync.aligned.m64n64k16.f32.bf16.bf16 "
        "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "
        "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31}, "
        "{%32, %33, %34, %35}, %36, adds, 1, 1, %37; }"
        : STEPCAST_SUMS(0), STEPCAST_SUMS(1), STEPCAST_SUMS(2), STEPCAST_SUMS(3), STEPCAST_SUMS(4),
          STEPCAST_SUMS(5), STEPCAST_SUMS(6), STEPCAST_SUMS(7)
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b), "n"(int{Transposed}), "r"(int{adds}));
  }
}

#undef STEPCAST_SUMS

}  // namespace stepcast::warp_group
