#include "backend/kernels/block_timer.cuh"
#include "backend/kernels/probes.hpp"

namespace stepcast {
namespace {

__global__ void spin(std::int64_t nanoseconds) {
  const std::int64_t end = global_nanoseconds() + nanoseconds;
  while (global_nanoseconds() < end) {
  }
}

__global__ void raise_flag(volatile int* flag) { *flag = 1; }

constexpr int probe_threads = 512;
constexpr int blocks_per_sm = 3;

// Nothing reads it, but the compiler cannot know, and so keeps the loads.
__device__ unsigned sink;

__device__ unsigned fold(uint4 pack) { return pack.x ^ pack.y ^ pack.z ^ pack.w; }

__global__ void read_global(const uint4* data, std::int64_t packs, int passes) {
  constexpr int in_flight = 4;  // one load for each thread would measure latency
  const std::int64_t stride = std::int64_t{gridDim.x} * blockDim.x;
  unsigned folded = 0;
  for (int pass = 0; pass < passes; ++pass) {
    for (std::int64_t at = blockIdx.x * blockDim.x + threadIdx.x; at < packs;
         at += stride * in_flight) {
      uint4 loaded[in_flight] = {};
#pragma unroll
      for (int i = 0; i < in_flight; ++i) {
        if (at + i * stride < packs) loaded[i] = __ldcg(data + at + i * stride);
      }
      for (const uint4 pack : loaded) folded += fold(pack);
    }
  }
  if (folded == 1) sink = folded;
}

constexpr int shared_reads = 16'384;

__global__ void read_shared() {
  __shared__ uint4 packs[probe_threads];
  packs[threadIdx.x] = {threadIdx.x, blockIdx.x, threadIdx.x, 0};
  __syncthreads();
  unsigned folded = 0;
#pragma unroll 8
  for (int i = 0; i < shared_reads; ++i) folded += fold(packs[(threadIdx.x + i) % probe_threads]);
  if (folded == 1) sink = folded;
}

}  // namespace

void launch_read(const void* data, Bytes size, int passes, int sms, cudaStream_t stream) {
  read_global<<<sms * blocks_per_sm, probe_threads, 0, stream>>>(
      static_cast<const uint4*>(data), static_cast<std::int64_t>(size.value / sizeof(uint4)),
      passes);
}

Bytes launch_read_shared(int sms, cudaStream_t stream) {
  read_shared<<<sms * blocks_per_sm, probe_threads, 0, stream>>>();
  return Bytes{sizeof(uint4)} * shared_reads * probe_threads * sms * blocks_per_sm;
}

bool kernels_fit_device() {
  cudaFuncAttributes attributes{};
  const cudaError_t status = cudaFuncGetAttributes(&attributes, spin);
  return status != cudaErrorNoKernelImageForDevice && status != cudaErrorInvalidDeviceFunction &&
         status != cudaErrorUnsupportedPtxVersion;
}

void launch_spin(Nanoseconds duration, cudaStream_t stream) {
  spin<<<1, 1, 0, stream>>>(duration.count);
}

void launch_raise_flag(volatile int* flag, cudaStream_t stream) {
  raise_flag<<<1, 1, 0, stream>>>(flag);
}

}  // namespace stepcast
