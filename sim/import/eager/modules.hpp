#pragma once

// A language model's layers in the miniature, as Transformers, lean PyTorch or Megatron writes
// them.

#include "model/workload/workload.hpp"
#include "sim/import/eager/operators.hpp"

namespace stepcast::eager {

using Module = std::function<Value(const Value&)>;

// Its kernels, and those of its backward pass, get that name in the tree of modules. The names are
// those of Llama's modules, whatever the family.
Module named(std::string_view name, Module module);

// What every block of one forward pass is given.
struct Positions {
  Value cos;
  Value sin;
  Value mask;  // if the causal one has to be spelt out
  Value windowed_mask;
};

struct Weight : Value {
  bool is_of_experts = false;
};

// Makes one rank's part of each module, and keeps the parameters that they take.
class ModuleMaker {
 public:
  ModuleMaker(Torch& torch, const Workload& workload, const RankGroups& rank_groups);

  Value weight(Shape shape, bool is_adapter = false);
  // With `enters`, it is one of Megatron's column-parallel layers.
  Module linear_layer(std::string_view name, std::int64_t inputs, std::int64_t outputs,
                      bool has_bias = false, bool enters = false);
  Module norm_layer(std::string_view name, std::int64_t width) {
    return named(name, unnamed_norm(width));
  }
  Module attention_layer(bool is_windowed);
  Module mlp(std::int64_t width);
  Module experts();
  Module block(const LanguageModel::Block& kind);

  // From the last block's output.
  Value loss(const Value& hidden, const Value& head, const Value& labels) const;

  const PyTorchModel pytorch;
  const RankGroups groups;
  const LanguageModel model;  // with this rank's share of the heads, the widths and the vocabulary
  const bool is_lean = pytorch.framework != FrameworkName::transformers;
  const bool is_megatron = pytorch.framework == FrameworkName::megatron;
  // Of the weights that the kernels read. Where those are copies, the optimizer has its own.
  const DType weight_type;
  const TensorSplit tensor_split;
  Positions positions;  // of the pass that is running
  std::vector<Weight> parameters;

 private:
  using Projections = std::function<Values(const Value&)>;

  Module unnamed_norm(std::int64_t width);
  Value activate(const Value& x) const;
  Projections plain_projections();
  Projections latent_projections();
  Value rotated(const Value& x) const;
  Value attend(const Values& qkv, bool is_windowed) const;

  Module split_layer(const Module& layer) const;
  Module megatron_attention(bool is_windowed);
  Module megatron_mlp();
  Module megatron_block(const LanguageModel::Block& kind);
  Value megatron_loss(const Value& hidden, const Value& head) const;

  Torch& torch_;
  bool uses_fp8_;
  bool materialises_;
};

}  // namespace stepcast::eager
