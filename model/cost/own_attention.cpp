// The kernels of backend/kernels/attention.cu. Registers and instructions are counted in their
// machine code; forward has more, for the running maximum that its exponentials wait for. The rate
// of single warps, and the kernels' own rows beside each other's, were fitted to timings on an
// H200.

#include <cmath>

#include "model/cost/attention.hpp"
#include "model/cost/formulas.hpp"
#include "model/cost/streaming.hpp"
#include "model/ops/attention.hpp"

namespace stepcast {
namespace {

constexpr int warps = tiled_block_rows / 16;

// Of the Tensor Cores' rate, after Hopper.
constexpr double rate_of_single_warps = 0.5;

struct Code {
  int registers;
  double instructions;  // of a thread, for each streamed tile
};

struct ByHeadSize {
  Code short_head;
  Code long_head;
};

struct TiledKernel {
  TiledSide kept;
  int gemms;
  ByHeadSize warp_groups;
  ByHeadSize single_warps;
  double own_rows;       // the time to load and store a block's, over forward's
  double query_tensors;  // that it reads or writes
  double key_tensors;
};

using enum TiledSide;
constexpr TiledKernel forward{queries, 2, {{128, 385}, {160, 295}}, {{168, 455}, {168, 375}}, 1,
                              2,       2};
constexpr TiledKernel backward_queries{
    queries, 3, {{168, 260}, {200, 200}}, {{168, 390}, {240, 290}}, 1.4, 4, 2};
constexpr TiledKernel backward_keys{keys, 4, {{224, 400}, {255, 360}}, {{240, 530}, {255, 450}}, 2,
                                    2,    4};

bool has_warp_groups(const Gpu& gpu) { return gpu.architecture == Architecture::hopper; }

Code code_of(const TiledKernel& kernel, const Attention& work, const Gpu& gpu) {
  const ByHeadSize& build = has_warp_groups(gpu) ? kernel.warp_groups : kernel.single_warps;
  return work.head_size <= short_tiled_head ? build.short_head : build.long_head;
}

FlopRate gemm_rate(DType dtype, const Gpu& gpu, const OwnAttentionConstants& fitted) {
  const FlopRate peak = tensor_rate(dtype, gpu);
  if (peak.value == 0) return gpu.fp32_rate;
  if (gpu.architecture < Architecture::hopper) return peak;
  return peak * (has_warp_groups(gpu) ? fitted.warp_group_rate.value : rate_of_single_warps);
}

struct Grid {
  double blocks;
  double filled;   // the share of their rows that lie within a sequence
  double streams;  // of tiles, in a block: one of keys takes each head of queries that shares them
  Visits tiles;    // that a block streams
  double rounds;
  bool is_imbalanced;  // its blocks differ in length, and queue for the SMs
};

Grid grid_of(const TiledKernel& kernel, const Attention& work, const Gpu& gpu) {
  const std::int64_t streams = kernel.kept == keys ? work.group : 1;
  const std::int64_t heads = work.batch * work.heads / streams;
  const double blocks = real(heads) * real(divide_up(work.sequence, tiled_block_rows));
  const double tiles_in_visit =
      real(streams * tiled_block_rows * padded_head_size(work.head_size)) / tiled_elements;
  const Visits visits = visits_of(work, tiled_block_rows);
  return {.blocks = blocks,
          .filled = real(heads * work.sequence) / (blocks * tiled_block_rows),
          .streams = real(streams),
          .tiles = {visits.longest * tiles_in_visit, visits.mean * tiles_in_visit},
          .rounds = real(divide_up(heads, heads_at_once(work, kernel.kept))),
          .is_imbalanced = visits.longest > visits.mean && blocks > gpu.sms};
}

Cost kernel_cost(const TiledKernel& kernel, const Attention& work, DType dtype, const Gpu& gpu,
                 const Conditions& conditions, const OwnAttentionConstants& fitted) {
  const Code code = code_of(kernel, work, gpu);
  const Grid grid = grid_of(kernel, work, gpu);
  const int head = padded_head_size(work.head_size);
  const Bytes tile = size_of(dtype) * tiled_elements;
  const int resident = resident_blocks(
      {.threads = warps * warp_threads, .registers = code.registers, .shared = tile * 4.25}, gpu);

  // Two tiles are written to shared memory. For each GEMM, one is read by each warp or group.
  const double all_tiles = grid.blocks * grid.tiles.mean;
  const Flops tile_flops{kernel.gemms * 2.0 * tiled_block_rows * tiled_elements};
  const Bytes through_shared = tile * (2 + kernel.gemms * (has_warp_groups(gpu) ? 1 : warps));
  const Bytes operands =
      size_of(dtype) * real(work.batch * work.sequence * work.head_size) *
      (kernel.query_tensors * real(work.heads) + kernel.key_tensors * real(work.key_heads()));
  const Share missed = conditions.misses ? conditions.misses->reads : missed_after(operands, gpu);
  Cost cost{
      .flops = tile_flops * all_tiles,
      .hbm_traffic = operands * missed.value,
      .l2_traffic = tile * (2 * all_tiles * real(work.head_size) / head / fitted.load_sharing),
      .shared_traffic = through_shared * all_tiles,
      .occupancy = Occupancy{grid.blocks, resident, grid.blocks / resident / gpu.sms},
      .tiling = Tiling{.rows = tiled_block_rows, .columns = tiled_elements / head}};
  if (const FlopRate peak = tensor_rate(dtype, gpu); peak.value > 0)
    cost.tensor_time = cost.flops / peak;

  // For one tile on one SM, and then for one block.
  const auto time_of = [&](double cycles) { return Cycles{cycles} / gpu.clock; };
  const Seconds multiplying = tile_flops / (gemm_rate(dtype, gpu, fitted) / gpu.sms);
  const Seconds loading = through_shared / (gpu.shared_bandwidth / gpu.sms);
  const Seconds gemms = std::max(multiplying, loading);
  const Seconds issuing = time_of(code.instructions);
  // As in a streaming kernel, an instruction draws about half of what a multiply-add does.
  cost.fp32_time = issuing * (all_tiles / gpu.sms / 2);
  const Seconds own_rows = (fitted.own_rows + fitted.own_column * real(work.head_size)) *
                           (kernel.own_rows * grid.filled) / gpu.clock;
  const auto life_alone = [&](double tiles) {
    return time_of(fitted.block_latency.value * (1 + grid.streams)) + own_rows +
           (gemms + issuing * fitted.lone_instruction.value) * tiles;
  };

  // For the busiest SM.
  const double blocks =
      grid.is_imbalanced ? grid.blocks / gpu.sms : std::ceil(grid.blocks / gpu.sms);
  const double tiles = grid.is_imbalanced ? grid.tiles.mean : grid.tiles.longest;
  const double turns = grid.is_imbalanced || blocks >= 2 * resident
                           ? std::max(1.0, blocks / resident)
                           : std::ceil(blocks / resident);
  const auto busy_with = [&](const Addends& of_tile) {
    return (overlapped(of_tile, {Addend::compute, issuing}, gpu.contention) * tiles +
            Addends(Addend::stores, own_rows)) *
           blocks;
  };
  auto& terms = cost.terms;
  terms[Limiter::startup] = gpu.kernel_startup * fitted.startups;
  terms[Limiter::compute] = busy_with({Addend::compute, multiplying}).sum();
  terms[Limiter::shared] = loading * (tiles * blocks);
  terms[Limiter::latency] = life_alone(tiles) * turns;
  terms[Limiter::l2] = cost.l2_traffic / gpu.l2_bandwidth;
  terms[Limiter::hbm] = cost.hbm_traffic / gpu.hbm_bandwidth;
  Addends on_sms =
      overlapped(busy_with(slower_of({Addend::compute, multiplying}, {Addend::shared, loading})),
                 {Addend::latency, terms[Limiter::latency]}, fitted.contention);
  if (grid.is_imbalanced) {
    // What the last round's longest block has not done by the end of that round, it does alone.
    const Seconds longest = life_alone(grid.tiles.longest);
    const Seconds tail = std::max(longest - terms[Limiter::latency] / grid.rounds, Seconds{});
    terms[Limiter::latency] += tail;
    on_sms[Addend::imbalance] = tail;
  }
  return added_up(cost, overlapped(on_sms, memory_bound(cost), gpu.contention));
}

}  // namespace

Cost own_attention_cost(const Attention& work, DType dtype, const Gpu& gpu,
                        const Conditions& conditions, const OwnAttentionConstants& fitted) {
  if (!work.backward) return kernel_cost(forward, work, dtype, gpu, conditions, fitted);
  return in_sequence(kernel_cost(backward_queries, work, dtype, gpu, conditions, fitted),
                     kernel_cost(backward_keys, work, dtype, gpu, conditions, fitted));
}

}  // namespace stepcast
