#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/workload/training_step.hpp"

namespace stepcast {

struct Fp8Matrix {
  TensorId rows{};
  TensorId transposed{};
  TensorId scale{};
};

// Collects a step's buffers and operations as the layers add them.
class StepBuilder {
 public:
  // Each activation has a row for each of a batch's samples times its sequence.
  // Gradients that are accumulated over several batches are fp32: a 16-bit sum would soon round
  // each new batch's share away.
  StepBuilder(std::int64_t batch, Precision precision, std::int64_t sequence = 1,
              bool accumulates = false);

  TrainingStep step;
  bool packs_qkv = false;

  std::int64_t batch() const { return batch_; }
  std::int64_t sequence() const { return sequence_; }
  std::int64_t rows() const { return batch_ * sequence_; }
  DType dtype() const { return dtype_; }
  // Whether gradients are fp32 although the layers compute in 16 bits.
  bool widens_gradients() const { return widens_gradients_; }
  std::int64_t width(TensorId buffer) const { return step.tensors[buffer].columns(); }

  // Goes back to the first layer, for another batch through the same weights. The names of what is
  // added from now on, but for those weights, start with the prefix.
  void start_pass(std::string prefix);

  // "layers.0.linear", "layers.1.relu", ... in the order that the layers run.
  std::string next_layer_name(Layer::Kind kind);

  TensorId add(Tensor buffer);
  TensorId activation(std::string name, std::int64_t width);
  TensorId statistics(std::string name, std::int64_t rows, std::int64_t columns = 1);
  // The one of this name, if there is one already. `padding` is among its rows.
  Trainable trainable(const std::string& name, std::int64_t rows, std::int64_t columns, Fill fill,
                      std::int64_t padding = 0);

  // Whether a linear layer of these widths multiplies in fp8.
  bool takes_fp8(std::int64_t inputs, std::int64_t outputs) const;
  // Casts a matrix, unless this pass has done so already. `site` names it alike in every pass.
  Fp8Matrix in_fp8(const std::string& site, TensorId matrix, Phase phase);

  Operation& emit(const std::string& name, Phase phase, const Work& work,
                  std::vector<TensorId> reads, std::vector<TensorId> writes);
  // An operation that gives gradients. It adds to those that the step has already begun.
  void emit_gradients(const std::string& name, Work work, std::vector<TensorId> reads,
                      const std::vector<Trainable>& tensors);

 private:
  std::int64_t batch_;
  std::int64_t sequence_;
  DType dtype_;
  bool has_master_weights_;
  bool widens_gradients_;
  bool uses_fp8_;
  int layers_ = 0;
  std::map<TensorId, Fp8Matrix> casts_;
  std::map<std::string, TensorId> scales_;
  std::string prefix_;
  std::map<std::string, Trainable> trainables_;
  std::set<TensorId> begun_;  // gradients
};

}  // namespace stepcast
