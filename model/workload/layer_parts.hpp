#pragma once

// What layers are made of, each as the kernels that eager PyTorch would launch for it.

#include <functional>
#include <optional>
#include <string>

#include "model/ops/elementwise.hpp"
#include "model/workload/step_builder.hpp"

namespace stepcast {

struct Activation {
  TensorId buffer{};
  bool needs_gradient = false;  // something trainable comes before it
};

using Gradient = std::optional<TensorId>;

// What a forward pass leaves behind: its output, and the means to add its backward pass.
struct Forward {
  Activation output;
  // Takes the output's gradient. Returns the input's, if the input needs one.
  std::function<Gradient(TensorId)> add_backward;
};

// One after the other. There is at least one.
Forward in_turn(std::vector<Forward> passes);

// y = x Wᵀ + b, with W stored as [outputs, inputs]. Its forward pass is added as it is made.
class Projection {
 public:
  Projection(StepBuilder& builder, const std::string& name, std::int64_t outputs, bool bias,
             Activation x);
  Projection(StepBuilder& builder, std::string name, Trainable weight,
             std::optional<Trainable> bias, Activation x);

  Activation output() const { return {.buffer = y_, .needs_gradient = true}; }
  // Where several projections read one input, each adds to the gradient `so_far` of the others.
  Gradient add_backward(TensorId dy, Gradient so_far = {}) const;
  Forward alone() const;

 private:
  StepBuilder* builder_;
  std::string name_;
  Trainable weight_;
  std::optional<Trainable> bias_;
  Activation x_;
  TensorId y_;
  // Of x and of W, if it multiplies in fp8.
  std::optional<std::pair<Fp8Matrix, Fp8Matrix>> casts_;
};

// Of each run of `columns` features of a row.
Forward add_rmsnorm(StepBuilder& builder, const std::string& name, std::int64_t columns,
                    double epsilon, Activation x);

// Adds a kernel whose one result is as wide as its first read, and returns that result.
TensorId add_same_shape(StepBuilder& builder, const std::string& layer, Phase phase,
                        const Work& work, std::vector<TensorId> reads);
TensorId add_elementwise(StepBuilder& builder, const std::string& layer, Phase phase,
                         Elementwise::Function function, std::vector<TensorId> reads);

}  // namespace stepcast
