#pragma once

#include "model/workload/layer_parts.hpp"

namespace stepcast {

// The table has a row for each token of the padded vocabulary.
Forward add_embedding(StepBuilder& builder, const std::string& name, Trainable table,
                      Activation tokens);
Forward add_positions(StepBuilder& builder, const std::string& name, std::int64_t places,
                      Activation x);
Forward add_attention(StepBuilder& builder, const std::string& name, const Layer& layer,
                      Activation x);
Forward add_swiglu(StepBuilder& builder, const std::string& name, const Layer& layer, Activation x);

}  // namespace stepcast
