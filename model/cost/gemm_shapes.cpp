#include <numeric>

#include "model/cost/tiled_gemm.hpp"
#include "model/ops/elementwise.hpp"
#include "model/ops/gemm.hpp"

namespace stepcast {
namespace {

double epilogue_instructions(const Gemm& work) {
  if (work.epilogue == Gemm::Epilogue::none) return work.bias ? 1 : 0;
  // The library's GELU is the tanh form, at about a third of the exact one's cost.
  return work.epilogue == Gemm::Epilogue::relu
             ? 2
             : instructions_of(Elementwise::Function::gelu, Implementation::pytorch) / 3;
}

}  // namespace

TiledGemm::Operand operand_of(double rows, std::int64_t columns, Bytes element, bool along_k) {
  return {.size = element * rows * real(columns),
          .row_length = columns * static_cast<std::int64_t>(element.value),
          .along_k = along_k};
}

Bytes alignment_of(const TiledGemm::Operand& operand, Bytes widest) {
  return {real(std::gcd(operand.row_length, static_cast<std::int64_t>(widest.value)))};
}

bool is_aligned(const TiledGemm& gemm) {
  const auto allows_it = [](const auto& rows) {
    return alignment_of(rows, widest_load) == widest_load;
  };
  return allows_it(gemm.a) && allows_it(gemm.b) && allows_it(gemm.c);
}

TiledGemm tiled_gemm_of(const Gemm& work, DType dtype) {
  const Bytes element = size_of(dtype);
  const double batch = real(work.batch);
  const auto input = [&](std::int64_t other_side, bool along_k) {
    return along_k ? operand_of(batch * real(other_side), work.k, element, true)
                   : operand_of(batch * real(work.k), other_side, element, false);
  };
  const auto result =
      operand_of(batch * real(work.m), work.n, size_of(work.result_dtype(dtype)), false);
  return {.dtype = dtype,
          .batch = batch,
          .m = real(work.m),
          .n = real(work.n),
          .k = real(work.k),
          .a = input(work.m, !work.transpose_a),
          .b = input(work.n, work.transpose_b),
          .c = result,
          .addend = work.adds ? result.size : Bytes{},
          .epilogue_instructions = epilogue_instructions(work),
          .has_narrow_sums = work.has_narrow_sums()};
}

}  // namespace stepcast
