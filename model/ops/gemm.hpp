#pragma once

#include "model/cost/cost.hpp"
#include "model/op_shapes.hpp"
#include "model/schema.hpp"

namespace stepcast {

// C[m,n] = A[m,k] B[k,n], plus a bias[n] on every row.
//   a, b, (bias), (a's scale, b's scale), (addend) -> c
struct Gemm {
  enum class Epilogue { none, relu, gelu };
  // In fp8 training, each operand has a scale, as fp8_transpose.hpp describes. A gradient is e5m2.
  enum class Scales { none, forward, a_is_gradient };

  std::int64_t m{};
  std::int64_t n{};
  std::int64_t k{};
  bool transpose_a = false;  // A is stored as [k,m]
  bool transpose_b = false;  // B is stored as [n,k]
  bool bias = false;
  Epilogue epilogue = Epilogue::none;  // applied to C, after the bias
  std::int64_t batch = 1;              // separate GEMMs, each operand's laid end to end
  bool adds = false;                   // to an addend[m,n], which may be C itself
  bool fp32_result = false;            // C and the addend are fp32, as accumulated gradients are
  Scales scales = Scales::none;

  // In fp8 training, the Tensor Cores keep the whole sum, in about 14 bits, unless it is very long.
  bool has_narrow_sums() const { return scales != Scales::none && k <= 16'384; }

  DType result_dtype(DType dtype) const {
    return fp32_result ? DType::fp32 : gemm_result_dtype(dtype);
  }
  bool operator==(const Gemm&) const = default;
};

// On each stream. It is what cuBLASLt's fastest algorithms for Hopper ask for, and generated
// kernels leave the shares of their sums in it.
constexpr Bytes gemm_workspace = mebibytes(32);

constexpr auto schema_of(const Gemm& /*tag*/) {
  return Schema("gemm", Field{"m", &Gemm::m}, Field{"n", &Gemm::n}, Field{"k", &Gemm::k},
                Field{"transpose_a", &Gemm::transpose_a}, Field{"transpose_b", &Gemm::transpose_b},
                Field{"bias", &Gemm::bias}, Field{"epilogue", &Gemm::epilogue},
                Field{"batch", &Gemm::batch}, Field{"adds", &Gemm::adds},
                Field{"fp32_result", &Gemm::fp32_result}, Field{"scales", &Gemm::scales});
}

inline bool is_sound(const Gemm& work) {
  return are_dimensions(work.m, work.n, work.k) && make_a_tensor(work.batch, work.m, work.n);
}

std::string text_of(const Gemm& work);
Cost cost_of(const Gemm& work, const Op& op, const Gpu& gpu, const Conditions& conditions);

}  // namespace stepcast
