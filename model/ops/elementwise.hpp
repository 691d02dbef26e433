#pragma once

#include "model/cost/streaming.hpp"
#include "model/op_shapes.hpp"
#include "model/schema.hpp"

namespace stepcast {

// Each element of the result comes from the same element of the inputs.
struct Elementwise {
  enum class Function {
    relu,                // x -> y
    relu_backward,       // dy, y -> dx
    gelu,                // x -> y
    gelu_backward,       // dy, x -> dx
    add,                 // a, b -> sum
    cast,                // x (fp32) -> y
    increment,           // x -> x + 1
    flag_nan,            // x, flag -> flag: 1 once x has been NaN or infinite
    gelu_tanh,           // x -> y, by the approximation that GPT-2 uses
    gelu_tanh_backward,  // dy, x -> dx
    silu,                // x -> y
    silu_backward,       // dy, x -> dx
    multiply,            // a, b -> product
    widen,               // x -> y (fp32)
    accumulate,          // sum (fp32), x -> sum + x (fp32)
    to_fp8,              // x, its scale as fp8_transpose.hpp describes -> y (fp8)
    to_e5m2,             // likewise
  };

  Function function{};
  std::int64_t elements{};

  bool operator==(const Elementwise&) const = default;
};

constexpr bool quantises(Elementwise::Function function) {
  return function == Elementwise::Function::to_fp8 || function == Elementwise::Function::to_e5m2;
}

constexpr int inputs_of(Elementwise::Function function) {
  using enum Elementwise::Function;
  for (const auto unary : {relu, gelu, cast, increment, gelu_tanh, silu, widen}) {
    if (function == unary) return 1;
  }
  return 2;
}

constexpr auto schema_of(const Elementwise& /*tag*/) {
  return Schema("elementwise", Field{"function", &Elementwise::function},
                Field{"elements", &Elementwise::elements});
}

inline bool is_sound(const Elementwise& work) { return make_a_tensor(work.elements); }

std::string text_of(const Elementwise& work);
StreamingKernel kernel_of(const Elementwise& work, const Op& op, const Gpu& gpu);

// For each element, with its load and its store.
double instructions_of(Elementwise::Function function, Implementation implementation);

// A thread for each pack of so many elements.
inline StreamingKernel flat_add(std::int64_t elements, const Op& op, const Gpu& gpu) {
  return kernel_of(Elementwise{Elementwise::Function::add, elements}, op, gpu);
}

}  // namespace stepcast
