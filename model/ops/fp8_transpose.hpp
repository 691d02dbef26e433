#pragma once

#include <string>

#include "model/cost/streaming.hpp"
#include "model/op.hpp"
#include "model/op_shapes.hpp"
#include "model/schema.hpp"

namespace stepcast {

// fp8 GEMMs take both operands with k along their rows, so the backward pass needs each matrix
// transposed as well.
//
// A tensor's scale is delayed: it follows from the largest magnitude that the tensor had a step
// before, so that the kernel that makes the tensor can cast it at once. A scale is two fp32s: the
// factor that the cast values stand to be multiplied by, and the magnitude that the next cast
// expects. This kernel sees every value, so it sets both.
//   x[rows, columns], scale -> y[columns, rows], scale
struct Fp8Transpose {
  std::int64_t rows{};
  std::int64_t columns{};
  bool is_gradient = false;  // so it is e5m2

  bool operator==(const Fp8Transpose&) const = default;
};

// Of each side of an fp8 GEMM.
constexpr std::int64_t fp8_multiple = 16;

constexpr int fp8_tile = 128;
constexpr int fp8_blocks_per_sm = 8;

constexpr auto schema_of(const Fp8Transpose& /*tag*/) {
  return Schema("fp8_transpose", Field{"rows", &Fp8Transpose::rows},
                Field{"columns", &Fp8Transpose::columns},
                Field{"is_gradient", &Fp8Transpose::is_gradient});
}

inline bool is_sound(const Fp8Transpose& work) {
  return make_a_tensor(work.rows, work.columns) && work.rows % fp8_multiple == 0 &&
         work.columns % fp8_multiple == 0;
}

inline std::string text_of(const Fp8Transpose& work) {
  return "transpose " + std::to_string(work.rows) + "×" + std::to_string(work.columns);
}

inline StreamingKernel kernel_of(const Fp8Transpose& work, const Op& op, const Gpu& /*gpu*/) {
  const double elements = real(work.rows) * real(work.columns);
  StreamingKernel kernel = flat_kernel(elements, 3, op);
  kernel.read = kernel.written = size_of(op.dtype) * elements;
  kernel.finish = {4000};  // the last block goes over the others' maxima
  return kernel;
}

}  // namespace stepcast
