#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/op.hpp"
#include "model/phase.hpp"
#include "model/tensor.hpp"
#include "model/workload/repeats.hpp"
#include "model/workload/workload.hpp"

namespace stepcast {

// An Op with the buffers that it works on, in the order that op.hpp lists them.
struct Operation {
  std::string name;  // unique in the step, such as "layers.3.linear/backward.weight"
  Phase phase{};
  Op op;
  std::vector<TensorId> reads;
  std::vector<TensorId> writes;
  int count = 1;  // the passes that it stands for, where they are folded
};

// In the name of each operation that runs again, and of its results.
constexpr const char* recomputed_mark = ".again";

// A trainable tensor. In 16 bits the layers use a rounded copy; otherwise `value` is `weights`.
struct Trainable {
  TensorId weights{};
  TensorId value{};
  TensorId gradient{};
};

struct Batch {
  TensorId inputs{};
  TensorId targets{};
};

// The mathematics of one step, with no word on who launches it or when.
struct TrainingStep {
  std::vector<Tensor> tensors;
  std::vector<Operation> setup;       // once, before the first step
  std::vector<Operation> operations;  // forward, loss, backward, optimizer
  std::vector<Trainable> trainables;
  std::vector<Batch> batches;  // one for each forward and backward pass
  TensorId loss{};
  std::int64_t outputs{};  // features, or classes
};

// A pass that is folded has its batch and its loss among the buffers, but no operations.
TrainingStep expand(const Workload& workload, Repeats repeats = Repeats::unrolled);

}  // namespace stepcast
