#include "model/cost/tiled_gemm.hpp"

#include <ranges>

#include "model/cost/formulas.hpp"

namespace stepcast {
namespace {

constexpr int mma_rows = 64;  // one side of a Tensor Core tile is a multiple of this
constexpr double most_stages = 16;
constexpr double most_splits = 256;
constexpr double partial_sum_passes = 3;  // written, read, and contended for

// How much dearer an operand is to move for its rows' starting off a line's or a sector's edge.
double misalignment(const TiledGemm::Operand& operand, const Gpu& gpu) {
  const auto rows_off = [&](Bytes edge) { return 1 - alignment_of(operand, edge) / edge; };
  return 1 + gpu.line_penalty * rows_off(cache_line) + gpu.sector_penalty * rows_off(sector);
}

// Costs the schedules of one family of kernels.
class TileScheduler {
 public:
  TileScheduler(const TiledGemm& gemm, const Family& family, const Gpu& gpu,
                const Conditions& conditions)
      : gemm_(gemm),
        family_(family),
        gpu_(gpu),
        sms_(std::max(1.0, std::round(gpu.sms * family.cluster.sms.value))),
        a_traffic_(misalignment(gemm.a, gpu)),
        b_traffic_(misalignment(gemm.b, gpu)),
        c_traffic_(std::sqrt(misalignment(gemm.c, gpu))),
        port_(port_bandwidth(gpu) * std::cbrt(gpu.load_sharing)) {
    common_.flops = {2 * gemm.batch * gemm.m * gemm.n * gemm.k};
    sm_rate_ = family.rate / gpu.sms;

    // Every SM reads the smaller operand, so both halves of L2 hold much of it.
    const Bytes smaller = std::min(gemm.a.size, gemm.b.size);
    const Bytes in_a_run = gemm.a.size + gemm.b.size + gemm.c.size + smaller / 2;
    const Share alone = missed_after(in_a_run, gpu);
    const Misses misses = conditions.misses.value_or(Misses{alone, alone});
    const Share of_b = conditions.misses
                           ? misses.reads
                           : missed_after(in_a_run + gemm.b.size * (gemm.copies_of_b - 1), gpu);
    first_reads_ = gemm.a.size * misses.reads.value + gemm.b.size * of_b.value;
    writes_ = gemm.c.size * misses.writes.value + gemm.addend * misses.reads.value;
    reread_share_ = missed_after(smaller / gemm.batch, gpu).value;
  }

  // Replaces `best` with any schedule that is faster.
  void improve(Cost& best) const {
    Best found{.total = best.total};
    for (const int rows : family_.tile_sides | std::views::reverse) {
      for (const int columns : family_.tile_sides | std::views::reverse) {
        const bool fits_mma = rows % mma_rows == 0 || columns % mma_rows == 0;
        if (rows * columns < family_.smallest_tile || rows * columns > family_.largest_tile ||
            (family_.on_tensor_cores && !fits_mma))
          continue;
        improve_with(tile_of(rows, columns), found);
      }
    }
    if (found.splits > 0) best = cost_of(found.tile, schedule_of(found.tile, found.splits));
  }

 private:
  // A tile's shape, and what one step along k takes an SM that has the GPU to itself.
  struct Tile {
    int rows{};
    int columns{};
    double count{};
    Bytes panels;
    Bytes from_l2;
    Seconds compute;
    Seconds shared;
    Seconds port;
    Seconds latency;
  };

  struct Best {
    Seconds total;
    Tile tile;
    double splits{};  // zero until this family has a faster schedule
  };

  // A cluster at C's edge has idle blocks, and the library turns it so as to have the fewest.
  double tiles_in_clusters(double down, double across) const {
    const auto& [along, beside, sms] = family_.cluster;
    return gemm_.batch * along * beside *
           std::min(std::ceil(down / along) * std::ceil(across / beside),
                    std::ceil(down / beside) * std::ceil(across / along));
  }

  Tile tile_of(int rows, int columns) const {
    const Bytes strip = size_of(gemm_.dtype) * family_.k_step;
    const Bytes panels = strip * (rows + columns);
    const Bytes moved = strip * (rows * a_traffic_ + columns * b_traffic_);
    const Seconds narrow = family_.load_width < widest_load
                               ? gpu_.narrow_load * (panels / (family_.load_width * warp_threads))
                               : Seconds{};
    // The block fills shared memory with panels, so as to have their loads in flight together.
    const double stages = std::clamp(std::floor(gpu_.shared_per_sm / panels), 1.0, most_stages);
    return {.rows = rows,
            .columns = columns,
            .count = tiles_in_clusters(gemm_.m / rows, gemm_.n / columns),
            .panels = panels,
            .from_l2 = moved / family_.load_sharing,
            .compute = Flops{2 * family_.k_step * rows * columns} / sm_rate_,
            .shared = panels * family_.shared_passes / (gpu_.shared_bandwidth / gpu_.sms),
            .port = std::max(moved / port_, narrow),
            .latency = gpu_.tile_latency / stages};
  }

  void improve_with(const Tile& tile, Best& best) const {
    // No way of splitting k beats this tile's steps spread evenly over the SMs.
    const Seconds step = std::max(
        {overlapped(tile.compute, tile.shared, gpu_.tile_contention), tile.port, tile.latency});
    const Seconds floor = step * (tile.count * gemm_.k / family_.k_step / sms_);
    if (family_.startup + floor >= best.total) return;

    // Splitting k pays only where tiles are too few to fill the GPU evenly.
    const double to_fill = std::min(std::floor(sms_ / tile.count), most_splits);
    double tried = 0;
    for (const double splits : {1.0, 2.0, 3.0, 4.0, std::floor(to_fill / 2), to_fill}) {
      if (splits <= tried) continue;
      if (splits > 1 && (!gemm_.may_split || tile.count > 4 * sms_ ||
                         family_.startup + family_.split_startup + floor >= best.total))
        return;
      tried = splits;
      const Schedule schedule = schedule_of(tile, splits);
      const Seconds total = duration_of<Seconds>(tile, schedule) + schedule.startup;
      if (total < best.total) best = {total, tile, splits};
    }
  }

  // A wave covers a patch of C, and reads the panels of its rows and columns. The next wave
  // finds them in L2 only if the smaller operand fits there.
  Bytes hbm_reads(const Tile& tile, double splits) const {
    if (reread_share_ == 0) return first_reads_;
    const double down = std::ceil(gemm_.m / tile.rows);
    const double across = std::ceil(gemm_.n / tile.columns);
    const double patch = std::clamp(sms_ / splits, 1.0, down * across);
    const double patch_down = std::clamp(std::sqrt(patch * tile.columns / tile.rows),
                                         std::max(1.0, patch / across), std::min(down, patch));
    const Bytes by_waves =
        gemm_.a.size * (across * patch_down / patch) + gemm_.b.size * (down / patch_down);
    return first_reads_ + (by_waves - gemm_.a.size - gemm_.b.size) * reread_share_;
  }

  // One way to run the GEMM with a tile.
  struct Schedule {
    double splits{};
    double blocks{};
    double steps{};  // along k, in each block
    Seconds startup;
    Bytes from_hbm;
    Bytes partial_sums;
    Seconds hbm_step;
    Seconds hbm_time;  // of the whole kernel
    Seconds finish;    // of a block, after its last step
  };

  Schedule schedule_of(const Tile& tile, double splits) const {
    Schedule plan{.splits = splits,
                  .blocks = tile.count * splits,
                  .steps = std::ceil(gemm_.k / splits / family_.k_step),
                  .startup = family_.startup + (splits > 1 ? family_.split_startup : Seconds{}),
                  .from_hbm = hbm_reads(tile, splits)};
    const Seconds reading = plan.from_hbm / (gpu_.hbm_bandwidth * gpu_.tile_hbm_share.value);
    plan.hbm_step = reading / (plan.blocks * plan.steps);
    plan.hbm_time = reading + writes_ / gpu_.hbm_bandwidth;

    // After its last step a block stores its tile, in fp32 if it is a partial sum.
    const double elements = tile.rows * tile.columns;
    const double in_c = gemm_.batch * gemm_.m * gemm_.n;
    const Bytes stored = splits > 1 ? Bytes{4} * elements : gemm_.c.size * (elements / in_c);
    plan.finish = stored * c_traffic_ * family_.store_slowdown / gpu_.tile_store_bandwidth +
                  Flops{2 * elements * gemm_.epilogue_instructions} / (gpu_.fp32_rate / gpu_.sms) +
                  gpu_.tile_overhead;
    if (splits > 1) plan.partial_sums = Bytes{4} * (in_c * splits * partial_sum_passes);
    return plan;
  }

  // What follows the startup. The search compares plain Seconds, and only the best needs Addends.
  template <class Time>
  Time duration_of(const Tile& tile, const Schedule& plan) const {
    const auto part = [](Addend addend, Seconds time) -> Time {
      if constexpr (std::is_same_v<Time, Seconds>)
        return time;
      else
        return {addend, time};
    };
    const Time core = overlapped(part(Addend::compute, tile.compute),
                                 part(Addend::shared, tile.shared), gpu_.tile_contention);
    const Time memory = overlapped(part(Addend::l2, tile.from_l2 / gpu_.l2_bandwidth),
                                   part(Addend::hbm, plan.hbm_step), family_.miss_contention);
    const Time on_its_own =
        slower_of(part(Addend::l2, tile.port), part(Addend::latency, tile.latency));

    const double steps =
        plan.steps * (1 + family_.lone_block.value / std::ceil(plan.blocks / sms_));
    const Seconds hidden = plan.finish * family_.hidden_stores.value;

    // The last wave's fewer SMs each get more of L2 and of HBM, up to what their port carries.
    const auto wave = [&](double sms) {
      return overlapped(core, slower_of(on_its_own, memory * sms), gpu_.tile_contention) * steps +
             part(Addend::stores, plan.finish - hidden);
    };
    const double full_waves = std::floor(plan.blocks / sms_);
    const double tail = plan.blocks - full_waves * sms_;
    const Time waves =
        wave(sms_) * full_waves + (tail > 0 ? wave(tail) : Time{}) + part(Addend::stores, hidden);
    return slower_of(waves, part(Addend::hbm, plan.hbm_time)) +
           part(Addend::partial_sums, plan.partial_sums / gpu_.l2_bandwidth);
  }

  Cost cost_of(const Tile& tile, const Schedule& plan) const {
    const double waves = std::ceil(plan.blocks / sms_);
    const double all_steps = plan.blocks * plan.steps;
    const double steps_in_turn = waves * plan.steps;

    Cost cost = common_;
    (family_.on_tensor_cores ? cost.tensor_time : cost.fp32_time) =
        cost.flops / peak_rate(gemm_.dtype, gpu_);
    cost.hbm_traffic = plan.from_hbm + writes_;
    cost.l2_traffic = tile.from_l2 * all_steps + gemm_.c.size + gemm_.addend + plan.partial_sums;
    cost.shared_traffic = tile.panels * (family_.shared_passes * all_steps);
    cost.terms[Limiter::startup] = plan.startup;
    cost.terms[Limiter::compute] = tile.compute * steps_in_turn;
    cost.terms[Limiter::shared] = tile.shared * steps_in_turn;
    cost.terms[Limiter::l2] =
        std::max(cost.l2_traffic / gpu_.l2_bandwidth, tile.port * steps_in_turn);
    cost.terms[Limiter::hbm] = plan.hbm_time;
    cost.terms[Limiter::latency] =
        (tile.latency * plan.steps + plan.finish * (1 - family_.hidden_stores.value)) * waves;
    cost.occupancy = {.blocks = plan.blocks, .waves = plan.blocks / gpu_.sms};
    cost.tiling = {
        .rows = tile.rows, .columns = tile.columns, .splits = static_cast<int>(plan.splits)};
    return added_up(cost, duration_of<Addends>(tile, plan));
  }

  const TiledGemm& gemm_;
  const Family& family_;
  const Gpu& gpu_;
  double sms_;
  double a_traffic_;
  double b_traffic_;
  double c_traffic_;
  Bandwidth port_;  // multicast spares L2 much, and an SM's port a little
  Cost common_;     // what no schedule changes
  FlopRate sm_rate_;
  Bytes first_reads_;
  Bytes writes_;  // and reads of an addend, which go with them
  double reread_share_{};
};

}  // namespace

Cost gemm_cost(const TiledGemm& gemm, const Gpu& gpu, const Conditions& conditions) {
  Cost best{.total = {HUGE_VAL}};
  for (const Family& family : families_for(gemm, gpu)) {
    TileScheduler(gemm, family, gpu, conditions).improve(best);
  }
  return best;
}

}  // namespace stepcast
