#include "model/workload/pytorch_settings.hpp"

#include <fmt/format.h>

namespace stepcast {
namespace {

enum class Weights { fp32, bf16 };
enum class LossKernel { whole, chunked };

Node node_of(const Setting& setting) {
  const Location at{as_flags({&setting, 1})};
  return {.kind = Node::Kind::scalar,
          .key = normalized(setting.key),
          .text = setting.value,
          .key_at = at,
          .at = at};
}

}  // namespace

FrameworkName take_framework(std::vector<Setting>& settings, bool is_config,
                             FrameworkName otherwise) {
  FrameworkName framework = is_config ? otherwise : FrameworkName::stepcast;
  std::erase_if(settings, [&](const Setting& setting) {
    const Node node = node_of(setting);
    if (node.key != "framework") return false;
    framework = node.choice<FrameworkName>();
    if (!is_config && framework != FrameworkName::stepcast)
      node.fail(
          "only a model's config.json has PyTorch's frameworks; for any other model, record its "
          "script with \"stepcast record --dry\"");
    return true;
  });
  return framework;
}

void take_pytorch_settings(std::vector<Setting>& settings, std::optional<PyTorchModel>& pytorch) {
  PyTorchModel taken = pytorch.value_or(PyTorchModel{});
  take_parallel_settings(settings, taken.parallel);
  if (!pytorch && taken.parallel != Parallel{})
    throw InputError({as_flags(settings_of(taken.parallel))},
                     "stepcast's own kernels run on one GPU; give a config.json under another "
                     "framework, a recording or a trace");
  std::vector<Setting> others;
  for (const Setting& setting : settings) {
    const Node node = node_of(setting);
    const std::string value = normalized(setting.value);
    const PyTorchModel before = taken;
    if (node.key == "weights") {
      taken.has_bf16_weights = node.choice<Weights>() == Weights::bf16;
    } else if (node.key == "lora") {
      taken.lora_rank = node.count(0, 4096);
    } else if (node.key == "optimizer") {
      taken.has_optimizer = value != "none";
      if (taken.has_optimizer) others.push_back(setting);
    } else if (node.key == "recompute") {
      taken.is_selective = value == "selective";
      others.push_back(taken.is_selective ? Setting{"recompute", "true"} : setting);
    } else if (node.key == "kernels.loss") {
      taken.has_chunked_loss = node.choice<LossKernel>() == LossKernel::chunked;
    } else if (node.key == "kernels.attention") {
      taken.prefers_flash2 = value == "flash2";
      others.push_back(taken.prefers_flash2 ? Setting{setting.key, "fused"} : setting);
    } else {
      others.push_back(setting);
    }
    if (!pytorch && taken != before)
      node.fail(
          "stepcast's own kernels do not have this; it is for a config.json under the framework "
          "transformers, pytorch or megatron");
  }
  settings = std::move(others);
  if (pytorch) pytorch = std::move(taken);
}

void check_for_pytorch(const Workload& workload, const Location& at) {
  const PyTorchModel pytorch = workload.pytorch.value_or(PyTorchModel{});
  const auto refuse_if = [&](bool is_set, const char* key) {
    if (is_set)
      throw InputError(
          at, fmt::format("{} is for stepcast's own kernels; add --set framework=stepcast", key));
  };
  refuse_if(workload.pipeline.dispatch.value > 0, "pipeline.dispatch");
  refuse_if(workload.pipeline.nan_check != NanCheck::none, "pipeline.nan_check");
  refuse_if(workload.pipeline.grad_stats != GradStats::none, "pipeline.grad_stats");
  refuse_if(workload.kernels.sums != SumKernel::tuned, "kernels.sums");
  refuse_if(workload.kernels.epilogues, "kernels.epilogues");
  refuse_if(workload.kernels.packed_qkv, "kernels.packed_qkv");
  refuse_if(workload.kernels.fuse == Fusion::strict, "kernels.fuse=strict");
  refuse_if(workload.loss != Loss::cross_entropy, "loss");
  refuse_if(workload.layers.size() != 2 || workload.vocabulary != pytorch.model.vocabulary,
            "a change of the layers or the input");
  if (pytorch.framework == FrameworkName::megatron && pytorch.lora_rank > 0)
    throw InputError(at, "lora is for the frameworks transformers and pytorch");
  if (pytorch.has_chunked_loss &&
      (pytorch.framework == FrameworkName::megatron || pytorch.parallel.tensor > 1))
    throw InputError(at,
                     "a chunked loss is for a head that is whole, under transformers or pytorch");
  if (pytorch.has_bf16_weights && dtype_of(workload.precision) != DType::bf16)
    throw InputError(
        at,
        fmt::format("bf16 weights compute in bf16 or fp8, and not in {}; add --set weights=fp32",
                    enum_name(workload.precision)));
  if (pytorch.model.is(LanguageModel::Family::gpt2) && workload.sequence > pytorch.model.positions)
    throw InputError(
        at,
        fmt::format("the model has learned {} positions, and the sequence is {}; raise n_positions",
                    pytorch.model.positions, workload.sequence));
  // Every count of a step's elements and bytes then stays far inside 64 bits.
  if (real(workload.batch * workload.sequence) * real(workload.sequence) *
          real(pytorch.model.heads) >
      1e15)
    throw InputError(
        at,
        "attention would have more scores than can be modelled; lower the batch or the sequence");
}

}  // namespace stepcast
