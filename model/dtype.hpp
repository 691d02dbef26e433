#pragma once

#include "model/enums.hpp"
#include "model/units.hpp"

namespace stepcast {

// tf32 is stored as fp32, and multiplied on the Tensor Cores. int32 holds labels and tokens.
// fp8 has four bits of exponent, and e5m2, for gradients, five. The others are met only in traces,
// where uint8 also stands for bool and for raw bytes.
enum class DType { fp32, tf32, bf16, fp16, fp8, e5m2, int32, fp64, int64, int16, uint8 };

constexpr Bytes size_of(DType dtype) {
  if (dtype == DType::fp8 || dtype == DType::e5m2 || dtype == DType::uint8) return {1};
  if (dtype == DType::fp64 || dtype == DType::int64) return {8};
  return {dtype == DType::bf16 || dtype == DType::fp16 || dtype == DType::int16 ? 2.0 : 4.0};
}

constexpr bool is_integer(DType dtype) { return dtype == DType::int32 || dtype >= DType::int64; }

// Of the result of a GEMM.
constexpr DType gemm_result_dtype(DType dtype) { return dtype == DType::fp8 ? DType::bf16 : dtype; }

// Far above real use.
constexpr std::int64_t largest_dimension = std::int64_t{1} << 24;
constexpr std::int64_t most_elements = largest_dimension * largest_dimension;  // of a tensor

}  // namespace stepcast
