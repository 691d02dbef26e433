// The kernels of backend/kernels/attention.cu. Registers and instructions are counted in their
// machine code for sm_90. Nothing here is fitted to their timings.

#include <cmath>

#include "model/cost/attention.hpp"
#include "model/cost/formulas.hpp"
#include "model/cost/streaming.hpp"

namespace stepcast {
namespace {

constexpr int warps = tiled_block_rows / 16;

// From Hopper on, the full rate needs instructions that span four warps.
constexpr double rate_of_single_warps = 0.62;

struct Code {
  int registers;
  double instructions;  // of a thread, for each streamed tile
};

struct TiledKernel {
  int products;
  Code short_head;
  Code long_head;
  double query_tensors;  // that it reads or writes
  double key_tensors;
  bool keeps_keys = false;  // and streams the queries of each head that shares them
};

constexpr TiledKernel forward{2, {152, 404}, {168, 345}, 2, 2};
constexpr TiledKernel backward_queries{3, {168, 376}, {224, 286}, 4, 2};
constexpr TiledKernel backward_keys{4, {242, 516}, {255, 449}, 2, 4, true};

Cost kernel_cost(const TiledKernel& kernel, const Attention& work, DType dtype, const Gpu& gpu,
                 const Conditions& conditions) {
  const int head = padded_head_size(work.head_size);
  const Code code = head == short_tiled_head ? kernel.short_head : kernel.long_head;
  const Bytes tile = size_of(dtype) * tiled_elements;
  const int resident = resident_blocks(
      {.threads = warps * warp_threads, .registers = code.registers, .shared = tile * 4.5}, gpu);

  const std::int64_t passes = kernel.keeps_keys ? work.group : 1;
  const double blocks =
      real(work.batch * work.heads / passes) * real(divide_up(work.sequence, tiled_block_rows));
  const double tiles_in_visit = real(passes * tiled_block_rows * head) / tiled_elements;
  const Visits visits = visits_of(work, tiled_block_rows);
  const double all_tiles = blocks * visits.mean * tiles_in_visit;
  const double longest = visits.longest * tiles_in_visit;
  // Uneven blocks end at different times, so the last runs on for a part of its length.
  const double on_busiest_sm = work.causal && blocks > gpu.sms
                                   ? std::max(longest, all_tiles / gpu.sms + longest / 2)
                                   : std::ceil(blocks / gpu.sms) * longest;

  // Two tiles are written to shared memory, and each warp reads a whole one for each product.
  const Flops tile_flops{kernel.products * 2.0 * tiled_block_rows * tiled_elements};
  const Bytes through_shared = tile * (2 + warps * kernel.products);
  const Bytes operands =
      size_of(dtype) * real(work.batch * work.sequence * work.head_size) *
      (kernel.query_tensors * real(work.heads) + kernel.key_tensors * real(work.key_heads()));
  const Share missed = conditions.misses ? conditions.misses->reads : missed_after(operands, gpu);
  Cost cost{.flops = tile_flops * all_tiles,
            .hbm_traffic = operands * missed.value,
            .l2_traffic = tile * (2 * all_tiles * real(work.head_size) / head),
            .shared_traffic = through_shared * all_tiles,
            .occupancy = Occupancy{blocks, resident, blocks / resident / gpu.sms},
            .tiling = Tiling{.rows = tiled_block_rows, .columns = tiled_elements / head}};
  FlopRate rate = tensor_rate(dtype, gpu);
  if (rate.value > 0) {
    cost.tensor_time = cost.flops / rate;
    cost.clock = clock_under_load(cost.tensor_time, gpu, conditions);
    if (gpu.architecture >= Architecture::hopper) rate = rate * rate_of_single_warps;
  } else {
    rate = gpu.fp32_rate;
  }

  // For one tile. A block has a warp on each scheduler, which waits for its own products.
  const Seconds multiplying = tile_flops / (rate * cost.clock.value / gpu.sms);
  const Seconds loading = through_shared / (gpu.shared_bandwidth * cost.clock.value / gpu.sms);
  const Seconds issuing = Cycles{code.instructions / cost.clock.value} / gpu.clock;
  const Seconds alone = std::max(multiplying, loading) + issuing;

  auto& terms = cost.terms;
  terms[Limiter::startup] = gpu.kernel_startup;
  terms[Limiter::compute] = overlapped(multiplying, issuing, gpu.contention) * on_busiest_sm;
  terms[Limiter::shared] = loading * on_busiest_sm;
  terms[Limiter::latency] = alone * std::max(longest, on_busiest_sm / resident) +
                            gpu.tile_latency * std::max(1.0, cost.occupancy->waves);
  terms[Limiter::l2] = cost.l2_traffic / gpu.l2_bandwidth;
  terms[Limiter::hbm] = cost.hbm_traffic / gpu.hbm_bandwidth;
  const Seconds on_sms =
      overlapped(overlapped(terms[Limiter::compute], terms[Limiter::shared], gpu.contention),
                 terms[Limiter::latency], gpu.contention);
  const Seconds in_memory = std::max(terms[Limiter::l2], terms[Limiter::hbm]);
  cost.total = terms[Limiter::startup] + overlapped(on_sms, in_memory, gpu.contention);
  return with_limiter(cost);
}

}  // namespace

Cost own_attention_cost(const Attention& work, DType dtype, const Gpu& gpu,
                        const Conditions& conditions) {
  if (!work.backward) return kernel_cost(forward, work, dtype, gpu, conditions);
  return in_sequence(kernel_cost(backward_queries, work, dtype, gpu, conditions),
                     kernel_cost(backward_keys, work, dtype, gpu, conditions));
}

}  // namespace stepcast
