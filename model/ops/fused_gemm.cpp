#include "model/ops/fused_gemm.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/cost/tiled_gemm.hpp"
#include "model/fused.hpp"
#include "model/ranges.hpp"

namespace stepcast {
namespace {

// A warp sees only a part of each row.
bool suits_tiles(const Fused& chain, const Gemm& gemm) {
  const auto is_bias_gradient = [](const Fused::Part& part) {
    const auto* sum = std::get_if<ColumnSum>(&part.work);
    return sum != nullptr && sum->function == ColumnSum::Function::bias_gradient;
  };
  const auto is_by_element = [&](const Fused::Part& part) {
    return std::holds_alternative<Elementwise>(part.work) || is_bias_gradient(part);
  };
  const double sums = real(std::ranges::count_if(chain.parts, is_bias_gradient));
  return std::ranges::all_of(chain.parts, is_by_element) && chain.rows == gemm.m &&
         chain.columns == gemm.n && operands_of(chain).front() == Operand::matrix &&
         size_of(DType::fp32) * (sums * real(shares_of_sum(gemm) * gemm.n)) <= gemm_workspace;
}

bool suits_tiles(const Update& update, const Gemm& gemm) {
  return !update.fp32_gradient && update.elements == gemm.m * gemm.n;
}

}  // namespace

std::int64_t pairs_of_tiles(std::span<const FusedGemm> all) {
  return sum_of(all, [](const FusedGemm& each) { return pairs_of_tiles(each.gemm); });
}

bool has_fused_kernel(const FusedGemm& work, DType dtype) {
  const Gemm& gemm = work.gemm;
  const bool is_plain =
      gemm.batch == 1 && !gemm.fp32_result && gemm.epilogue == Gemm::Epilogue::none;
  const bool has_type =
      gemm.scales == Gemm::Scales::none
          ? dtype == DType::bf16
          : dtype == DType::fp8 && gemm.has_narrow_sums() && !gemm.transpose_a && gemm.transpose_b;
  return is_plain && has_type && is_aligned(tiled_gemm_of(gemm, dtype)) &&
         std::visit([&](const auto& epilogue) { return suits_tiles(epilogue, gemm); },
                    work.epilogue);
}

bool is_sound(const FusedGemm& work) {
  return is_sound(work.gemm) &&
         std::visit([](const auto& epilogue) { return is_sound(epilogue); }, work.epilogue);
}

std::string text_of(const FusedGemm& work) {
  const std::string epilogue =
      std::visit([](const auto& held) { return text_of(held); }, work.epilogue);
  return fmt::format("gemm+{} {}×{}×{}", epilogue.substr(0, epilogue.rfind(' ')), work.gemm.m,
                     work.gemm.n, work.gemm.k);
}

}  // namespace stepcast
