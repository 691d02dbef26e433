#pragma once

#include "sim/ir/program.hpp"

namespace stepcast {

// What a traced job's gradients and GEMMs tell of the model that one rank holds.
struct ModelSizes {
  Bytes trained;
  Bytes frozen;
  Bytes optimizer_state;
  double gradient_share = 1;  // of each, what this rank keeps
};

ModelSizes model_sizes(const Program& program);

// Of the weights, that the optimizer keeps.
int state_copies(const Program& program);

bool computes_weight_gradient(const Command& command);
inline bool is_cast(const Origin& origin) { return origin.op == "aten::copy_"; }

}  // namespace stepcast
