// Hopper's engine that copies tiles into shared memory, and the barriers that say when it has.

namespace stepcast::copy_engine {

// A matrix and the size of its tiles, as the driver encodes them. What lies outside reads as zero.
struct alignas(64) TensorMap {
  unsigned long long words[16];
};

// A phase ends once all threads have arrived, and all expected bytes. Phases count modulo two.
struct Barrier {
  unsigned long long state;

  __device__ void set_up(int threads) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(shared_address(this)), "r"(threads)
                 : "memory");
  }

  __device__ void arrive_expecting(int bytes) {
    asm volatile(
        "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(this)),
        "r"(bytes)
        : "memory");
  }

  // At the same barrier in that block of the cluster.
  __device__ void arrive_in(int block) {
    asm volatile(
        "{ .reg .b32 there; mapa.shared::cluster.u32 there, %0, %1;"
        "mbarrier.arrive.shared::cluster.b64 _, [there]; }" ::"r"(shared_address(this)),
        "r"(block)
        : "memory");
  }

  __device__ void wait_for(int phase) {
    asm volatile(
        "{ .reg .pred ended; again: mbarrier.try_wait.parity.shared::cta.b64 ended, [%0], %1;"
        "@!ended bra again; }" ::"r"(shared_address(this)),
        "r"(phase)
        : "memory");
  }
};

__device__ void start_copy(void* to, const TensorMap& from, int row, int column, Barrier& done) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes "
      "[%0], [%1, {%2, %3}], [%4];" ::"r"(shared_address(to)),
      "l"(&from), "r"(column), "r"(row), "r"(shared_address(&done))
      : "memory");
}

// One read of L2 serves both blocks of a cluster.
__device__ void start_copy_to_pair(void* to, const TensorMap& from, int row, int column,
                                   Barrier& done) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
      ".multicast::cluster [%0], [%1, {%2, %3}], [%4], %5;" ::"r"(shared_address(to)),
      "l"(&from), "r"(column), "r"(row), "r"(shared_address(&done)), "h"(short{0b11})
      : "memory");
}

__device__ void meet_cluster() {
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

}  // namespace stepcast::copy_engine
