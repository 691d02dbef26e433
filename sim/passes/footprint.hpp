#pragma once

#include <algorithm>

#include "model/ops/generic.hpp"
#include "sim/ir/program.hpp"

namespace stepcast {

// What a traced streaming kernel's tensors come to. It is all zero if they are not known.
struct Footprint {
  std::int64_t elements{};  // of its largest tensor
  int large_inputs{};       // that it reads, of that size
  Bytes of_input;           // an element of those
  Bytes of_result;          // an element of its result
};

Footprint footprint_of(const Command& launch, const Program& program);

// A GEMM, a convolution or attention. A trace's other kernels are known by their traffic alone.
inline bool multiplies(const Command& command) {
  return is_launch(command) && work_of<Generic>(command) == nullptr;
}

// One of the kernels that cuDNN runs for a whole LSTM, GRU or RNN.
inline bool is_recurrent(const Origin& origin) {
  return origin.aten->operands == AtenOperator::Operands::recurrent;
}

inline bool has_shapes(const Program& program) {
  return std::ranges::any_of(program.origins, &Origin::from_shapes);
}

// Gives each storage the size of its largest tensor, after a pass has changed those.
void fit_storages(Program& program);

}  // namespace stepcast
