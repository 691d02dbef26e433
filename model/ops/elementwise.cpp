// Instruction counts and stalls describe the code, so they hold for any GPU. They were fitted to
// H100 and H200 timings, and rounded.

#include "model/ops/elementwise.hpp"

#include <fmt/format.h>

namespace stepcast {

std::string text_of(const Elementwise& work) {
  return fmt::format("{} {}", enum_name(work.function), work.elements);
}

double instructions_of(Elementwise::Function function, Implementation implementation) {
  using enum Elementwise::Function;
  const bool is_ours = implementation == Implementation::stepcast;
  switch (function) {
    case gelu: return is_ours ? 42 : 37;
    case gelu_backward: return 59;
    case gelu_tanh:
    case silu: return 24;
    case gelu_tanh_backward:
    case silu_backward: return 30;
    case relu: return is_ours ? 14 : 12;
    default: return is_ours ? 14 : 2.3;
  }
}

StreamingKernel kernel_of(const Elementwise& work, const Op& op, const Gpu& /*gpu*/) {
  using enum Elementwise::Function;
  const double elements = real(work.elements);
  const DType first = work.function == cast || work.function == accumulate ? DType::fp32 : op.dtype;
  const DType result =
      work.function == widen || work.function == accumulate ? DType::fp32 : op.dtype;
  StreamingKernel kernel = flat_kernel(elements, instructions_of(work.function, op.implementation),
                                       {.dtype = result, .implementation = op.implementation});
  kernel.read = (size_of(first) + size_of(op.dtype) * (inputs_of(work.function) - 1)) * elements;
  kernel.written = size_of(result) * elements;
  if (quantises(work.function)) {
    kernel.read = size_of(op.dtype) * elements;
    kernel.written = size_of(DType::fp8) * elements;
  }
  if (work.function == accumulate) kernel.in_place = kernel.written;
  return kernel;
}

}  // namespace stepcast
