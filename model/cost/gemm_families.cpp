// Which kinds of kernel cuBLASLt has for a GEMM, by architecture, dtype and alignment.

#include <array>

#include "model/cost/formulas.hpp"
#include "model/cost/tiled_gemm.hpp"

namespace stepcast {
namespace {

constexpr std::array plain_sides{32, 64, 128, 256};
constexpr std::array batched_sides{128};
constexpr std::array tensor_sides{64, 128, 256};
constexpr std::array generated_sides{16, 32, 48, 64, 96, 128, 160, 192, 256};

// The ratios between families were fitted to H100 and H200 timings, and rounded.

// A kernel loads all three operands in one width: 16 bytes, 4 bytes, or else single elements.
Bytes load_width_for(const TiledGemm& gemm) {
  const Bytes allowed =
      std::min({alignment_of(gemm.a, widest_load), alignment_of(gemm.b, widest_load),
                alignment_of(gemm.c, widest_load)});
  return allowed == widest_load ? allowed : std::min(allowed, Bytes{4});
}

Family without_tensor_cores(const TiledGemm& gemm, const Gpu& gpu) {
  // From Ampere until Hopper, cuBLAS has one kernel for every batch of GEMMs.
  const bool has_one_tile = gemm.batch > 1 && !gemm.gathers &&
                            gpu.architecture >= Architecture::ampere &&
                            gpu.architecture < Architecture::hopper;
  // An operand that runs along k is transposed on its way into shared memory.
  const int transposed = (gemm.a.along_k ? 1 : 0) + (gemm.b.along_k ? 1 : 0);
  return {.rate = plain_rate(gemm.dtype, gpu),
          .on_tensor_cores = false,
          .startup = gpu.gemm_startup * 1.3,
          .split_startup = gpu.split_startup,
          .tile_sides = has_one_tile ? std::span<const int>(batched_sides) : plain_sides,
          .largest_tile = 128 * 256,
          .k_step = 16,
          .shared_passes = gpu.fp32_shared_passes * std::pow(1.05, transposed - 1),
          .lone_block = {0.09}};
}

Family on_tensor_cores(const TiledGemm& gemm, const Gpu& gpu) {
  Family family{.rate = tensor_rate(gemm.dtype, gpu),
                .startup = gpu.gemm_startup,
                .split_startup = gpu.split_startup,
                .tile_sides = tensor_sides,
                .largest_tile = 128 * 256,
                .k_step = cache_line / size_of(gemm.dtype),
                .shared_passes = gpu.shared_passes,
                .load_sharing = gpu.load_sharing,
                .load_width = load_width_for(gemm)};
  if (gemm.dtype == DType::tf32) {
    // These come from another generator. Its kernel that sums a split is lighter, and its
    // pipelines hide misses worse.
    family.split_startup = gpu.split_startup * 0.72;
    family.miss_contention = {0.85};
  }
  return family;
}

// Ampere's instructions, on a later GPU. Each warp reads its own operands from shared memory.
Family with_older_instructions(Family family, const Gpu& gpu) {
  family.rate = family.rate * gpu.older_mma_share.value;
  family.startup = family.startup * 0.86;
  family.shared_passes *= 2.7;
  family.load_sharing = 1;
  return family;
}

// Clusters of four share more loads than pairs do, but do not fill every group of SMs.
std::vector<Family> in_clusters(Family pairs) {
  pairs.cluster = {.along = 2};
  // These blocks stay on their SM from tile to tile, and store one while they start the next.
  pairs.store_slowdown = 1.22;
  pairs.hidden_stores = {1.0 / 3};
  Family fours = pairs;
  fours.cluster = {.along = 2, .across = 2, .sms = {120.0 / 132}};
  fours.load_sharing *= 1.5;
  return {pairs, fours};
}

// Hopper's tf32 instructions read only operands that run along k. One operand can be transposed on
// its way to registers. A second must be written back, and read again.
double tf32_shared_passes(const TiledGemm& gemm, const Gpu& gpu) {
  if (gpu.architecture != Architecture::hopper) return gpu.shared_passes;
  if (gemm.a.along_k && gemm.b.along_k) return gpu.shared_passes * 0.7;
  return gpu.shared_passes + gpu.transpose_passes * (gemm.a.along_k || gemm.b.along_k ? 1 : 3.5);
}

}  // namespace

std::vector<Family> families_for(const TiledGemm& gemm, const Gpu& gpu) {
  if (tensor_rate(gemm.dtype, gpu).value == 0) return {without_tensor_cores(gemm, gpu)};
  Family native = on_tensor_cores(gemm, gpu);
  if (gpu.architecture < Architecture::hopper) return {native};

  // From Hopper on, the fast instructions are fed by a copy engine that needs aligned rows.
  const Family older = with_older_instructions(native, gpu);
  if (native.load_width < widest_load) return {older};

  if (gemm.dtype == DType::tf32) {
    native.shared_passes = tf32_shared_passes(gemm, gpu);
    native.startup = gpu.tf32_startup;
    native.load_sharing *= 0.89;
    std::vector<Family> families = in_clusters(native);
    families.push_back(older);
    return families;
  }

  if (gemm.gathers) {
    native.startup = gpu.tf32_startup;                  // the same generator makes both
    native.load_sharing = std::sqrt(gpu.load_sharing);  // of the filters alone
    return {native};
  }

  native.miss_contention = {0.15};
  // fp8_rate is of kernels that pause to add their sums to wider ones.
  if (gemm.has_narrow_sums && gpu.architecture == Architecture::hopper)
    native.rate = native.rate * 1.2;
  if (gemm.has_epilogue_warps) {
    native.smallest_tile = native.largest_tile;
    return {in_clusters(native).front()};
  }

  // The 16-bit and 8-bit kernels are generated for a great many tile shapes.
  native.tile_sides = generated_sides;
  native.largest_tile = 192 * 208;
  return in_clusters(native);
}

}  // namespace stepcast
