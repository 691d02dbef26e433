#pragma once

#include <optional>
#include <string_view>

#include "model/dtype.hpp"
#include "model/phase.hpp"

namespace stepcast {

// Kernels that a change treats alike.
enum class KernelFamily {
  gemm,           // or a convolution
  attention,      // fused
  helper,         // what a library runs beside one of those two
  pointwise,      // casts and copies too
  reduction,      // its result is small
  normalisation,  // reduces along a row or a column, and then rewrites it
  multi_tensor,
  compiled,  // by torch.compile
  collective,
  other,
};

// What is known of one of PyTorch's operators, or of a node of its backward pass.
struct AtenOperator {
  // How its arguments give its cost.
  enum class Operands {
    inputs,                // it reads them all, and writes a result like the largest
    destination_first,     // it overwrites the first
    concatenated,          // its result is as large as all of them
    mm,                    // a, b
    addmm,                 // bias, a, b
    grouped_mm,            // a, b, the groups' offsets
    convolution,           // input, weight, padding, stride
    biased_convolution,    // input, weight, bias, padding, stride
    convolution_backward,  // gradient, input, weight, bias sizes, stride, padding, ..., output mask
    attention,             // q, k and v as [batch, sequence, heads, size]
    attention_by_head,     // as [batch, heads, sequence, size]
    recurrent,             // as cuDNN takes a whole LSTM, GRU or RNN
    unmodelled,
  };

  enum class Autocast {
    follows,        // the type of its inputs
    fp32,           // whatever its inputs are
    fp32_residual,  // likewise, and so the residual stream that starts here stays fp32
    no_faster,      // its 16-bit kernels take as long as its fp32 ones
    with_gemm,      // the kernels beside its GEMM are 16-bit too
  };

  // What Inductor's code for it spends on each element.
  enum class Arithmetic { plain, exponential, normalisation, erf, random };

  const char* pattern = "";            // of its bare name, in which * stands for any text
  std::optional<KernelFamily> family;  // if empty, its kernel's name tells
  Operands operands = Operands::inputs;
  Autocast autocast = Autocast::follows;
  Arithmetic arithmetic = Arithmetic::plain;
  std::optional<Phase> phase;
  std::optional<int> weight;  // the argument that holds a layer's weights
  int reads = 1;              // the times that it goes over its inputs
  bool is_backward = false;
  bool compares = false;              // so its result is of bools
  bool is_add = false;                // so it may be a residual connection
  bool has_batch_statistics = false;  // which take a pass of their own, even when compiled
  bool may_be_on_weights = false;     // if it works in place
  bool is_on_gradients = false;       // of weights, so it does not grow with the batch
  bool needs_sync = false;            // the CPU cannot go on without its result
  bool shows_update = false;          // it runs once for each step of an optimizer
};

inline constexpr AtenOperator unknown_operator;

// The first row of the table that matches a name such as "aten::add_". An operator with no row of
// its own is costed by its bytes.
const AtenOperator& aten_operator(std::string_view name);

// An extension's operators have a namespace of their own, and the backward pass's nodes have none.
inline bool is_aten(std::string_view name) { return name.starts_with("aten::"); }
inline bool is_extension(std::string_view name) {
  return !is_aten(name) && name.find("::") != std::string_view::npos;
}
inline bool works_in_place(std::string_view name) { return name.ends_with('_'); }

// The tokens that a chunked cross-entropy takes at a time, as in the advice's code.
constexpr std::int64_t loss_chunk = 2048;

// Such as "add" for "aten::add_" and for "aten::_foreach_add".
std::string_view bare_name(std::string_view name);

// Of a type as PyTorch records it, such as "c10::Half". One that it does not know counts as fp32.
DType dtype_recorded_as(std::string_view type);

}  // namespace stepcast
