#pragma once

#include <span>
#include <variant>

#include "model/ops/fused.hpp"
#include "model/ops/gemm.hpp"
#include "model/ops/update.hpp"

namespace stepcast {

// A GEMM and the kernel that reads its product, as one generated kernel for Hopper. While two
// groups of warps multiply a tile, a few other warps take the tile before it through the epilogue.
// So the product need not reach HBM, and the epilogue's own traffic runs beside the arithmetic.
//
// The product is bf16 before it gets any bias or addend, and is the epilogue's first read. An
// update comes before the optimizer counts the step, so it adds one to that count.
//   the GEMM's reads, the epilogue's other reads -> (product), the epilogue's writes
struct FusedGemm {
  using Epilogue = std::variant<Fused, Update>;

  Gemm gemm;
  Epilogue epilogue;
  bool stores_product = false;

  bool operator==(const FusedGemm&) const = default;
};

// Blocks work in pairs, one above the other, that share their loads of B.
constexpr int fused_tile_rows = 128;
constexpr int fused_tile_columns = 256;
constexpr int epilogue_warps = 3;

inline std::int64_t pairs_down(const Gemm& gemm) {
  return divide_up(divide_up(gemm.m, fused_tile_rows), 2);
}
inline std::int64_t pairs_of_tiles(const Gemm& gemm) {
  return pairs_down(gemm) * divide_up(gemm.n, fused_tile_columns);
}
std::int64_t pairs_of_tiles(std::span<const FusedGemm> all);

// Each of those warps leaves a share of every sum down a tile's columns. A second kernel adds them.
inline std::int64_t shares_of_sum(const Gemm& gemm) {
  return 2 * pairs_down(gemm) * epilogue_warps;
}

// Whether the kernel can compute this.
bool has_fused_kernel(const FusedGemm& work, DType dtype);

constexpr auto schema_of(const FusedGemm& /*tag*/) {
  return Schema("fused_gemm", Field{"gemm", &FusedGemm::gemm},
                Field{"epilogue", &FusedGemm::epilogue},
                Field{"stores_product", &FusedGemm::stores_product});
}

bool is_sound(const FusedGemm& work);
std::string text_of(const FusedGemm& work);
Cost cost_of(const FusedGemm& work, const Op& op, const Gpu& gpu, const Conditions& conditions);

}  // namespace stepcast
