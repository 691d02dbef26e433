// The kernel of backend/fused/gemm.cuh. Its constants were fitted to H100 timings, and rounded.

#include <cmath>

#include "model/cost/formulas.hpp"
#include "model/cost/streaming.hpp"
#include "model/cost/tiled_gemm.hpp"
#include "model/error.hpp"
#include "model/fused.hpp"
#include "model/launch_shapes.hpp"
#include "model/ops/grouped_gemm.hpp"
#include "model/ranges.hpp"

namespace stepcast {
namespace {

// In a warp that shares its scheduler with the Tensor Cores' instructions.
constexpr Cycles epilogue_instruction{2.2};
// For each trip to HBM that the epilogue's warps make in a tile.
constexpr Cycles epilogue_trip{1400};
// Of HBM's bandwidth. A tile's rows are short runs, far apart.
constexpr double hbm_share = 0.88;

// For each element of the product.
struct EpilogueCode {
  double instructions{};
  Bytes read;
  Bytes written;
  int trips{};  // in a tile
  int sums{};
};

// On a trip a warp fetches 128 packs: four of the tile's rows in bf16, or two in fp32.
int trips_in_tile(int rows_of_trip) {
  return static_cast<int>(divide_up(divide_up(fused_tile_rows, epilogue_warps), rows_of_trip));
}

EpilogueCode code_of(const FusedGemm& work, const Gpu& gpu) {
  const Op in_bf16{.dtype = DType::bf16};
  const Bytes element = size_of(DType::bf16);
  const double elements = real(work.gemm.m) * real(work.gemm.n);
  const StreamingKernel alone =
      std::visit([&](const auto& held) { return kernel_of(held, in_bf16, gpu); }, work.epilogue);
  EpilogueCode code{
      .read = alone.read / elements - (work.gemm.adds ? Bytes{} : element),
      .written = alone.written / elements + (work.stores_product ? element : Bytes{})};
  if (const auto* chain = std::get_if<Fused>(&work.epilogue)) {
    code.instructions = instructions_of(*chain, DType::bf16) + (work.stores_product ? 4 : 0);
    code.trips = code.read.value > 0 ? trips_in_tile(4) : 0;
    code.sums = layout_of(*chain, DType::bf16).column_sums;
  } else {
    code.instructions = std::get<Update>(work.epilogue).optimizer == Optimizer::sgd ? 12 : 24;
    code.trips = trips_in_tile(2);
  }
  return code;
}

// `tiled` stands for all their products.
Cost cost_of_kernel(std::span<const FusedGemm> members, TiledGemm tiled, const Gpu& gpu,
                    const Conditions& conditions) {
  if (gpu.architecture != Architecture::hopper) {
    throw InputError({gpu.name},
                     "kernels.epilogues is for Hopper GPUs, such as the H100; turn it off");
  }
  tiled.c.size = {};  // the epilogue stores it, if anything does
  tiled.addend = {};
  tiled.epilogue_instructions = 0;
  tiled.may_split = false;
  tiled.has_epilogue_warps = true;
  Cost cost = gemm_cost(tiled, gpu, conditions);
  const Seconds startup = cost.terms[Limiter::startup];
  Addends multiplying = cost.addends;
  multiplying[Addend::startup] = {};

  const EpilogueCode code = code_of(members.front(), gpu);
  const double elements =
      sum_of(members, [](const FusedGemm& each) { return real(each.gemm.m) * real(each.gemm.n); });
  const Bytes read = code.read * elements;
  const Bytes written = code.written * elements;
  const Share alone = missed_after(read + written + tiled.a.size + tiled.b.size, gpu);
  const Misses misses = conditions.misses.value_or(Misses{alone, alone});
  const double waves = std::ceil(2 * real(pairs_of_tiles(members)) / gpu.sms);
  constexpr double of_thread =
      1.0 * fused_tile_rows * fused_tile_columns / (epilogue_warps * warp_threads);
  const Seconds issuing =
      epilogue_instruction * (waves * of_thread * code.instructions) / gpu.clock;
  const Seconds waiting = epilogue_trip * (waves * code.trips) / gpu.clock;
  // The panels of the next tile come from HBM meanwhile.
  const Seconds moving =
      (hbm_time(read, written, misses, gpu) + cost.terms[Limiter::hbm]) / hbm_share;
  const Addends finishing =
      overlapped(slower_of({Addend::compute, issuing}, {Addend::latency, waiting}),
                 {Addend::hbm, moving}, gpu.contention);

  cost.flops = {2 * elements * tiled.k};
  cost.hbm_traffic += hbm_traffic(read, written, misses, gpu);
  cost.l2_traffic += read + written;
  cost.fp32_time = Flops{elements * code.instructions} / gpu.fp32_rate;
  cost.terms[Limiter::startup] = startup + (gpu.split_startup + gpu.kernel_gap) * code.sums;
  cost.terms[Limiter::hbm] = moving;
  cost.terms[Limiter::l2] = std::max(cost.terms[Limiter::l2], cost.l2_traffic / gpu.l2_bandwidth);
  cost.terms[Limiter::latency] = std::max({cost.terms[Limiter::latency], issuing, waiting});

  // The first tile has no epilogue beside it, and the last epilogue has no tile.
  const double shared = 1 - 1 / waves;
  return added_up(cost, multiplying * (1 / waves) +
                            overlapped(multiplying, finishing, gpu.tile_contention) * shared +
                            Addends(Addend::stores, finishing.sum() / waves));
}

}  // namespace

Cost cost_of(const FusedGemm& work, const Op& op, const Gpu& gpu, const Conditions& conditions) {
  return cost_of_kernel({&work, 1}, tiled_gemm_of(work.gemm, op.dtype), gpu, conditions);
}

// Its products are a batch, with one for each pair of tiles.
Cost cost_of(const GroupedGemm& work, const Op& op, const Gpu& gpu, const Conditions& conditions) {
  const auto each = mapped(
      work.members, [&](const FusedGemm& member) { return tiled_gemm_of(member.gemm, op.dtype); });
  TiledGemm all = each.front();
  all.batch = real(pairs_of_tiles(work.members));
  all.m = 2 * fused_tile_rows;
  all.n = fused_tile_columns;
  all.a.size = sum_of(each, [](const TiledGemm& one) { return one.a.size; });
  all.b.size = sum_of(each, [](const TiledGemm& one) { return one.b.size; });
  return cost_of_kernel(work.members, all, gpu, conditions);
}

}  // namespace stepcast
