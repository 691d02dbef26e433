#include "sim/lift/operators.hpp"

#include <algorithm>

#include "model/text/words.hpp"

namespace stepcast {
namespace {

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

KernelFamily family_of_kernel(std::string_view kernel) {
  const std::string name = normalized(kernel);
  if (mentions(name, {"fmha", "flash", "sdpa", "attention", "attn"}))
    return KernelFamily::attention;
  if (mentions(name, {"gemm", "nvjet", "cutlass", "cijk_", "fprop", "dgrad", "wgrad", "convolve"}))
    return KernelFamily::product;
  if (mentions(name, {"_norm", "softmax", "gammabeta", "bn_fw", "bn_bw"}))
    return KernelFamily::normalisation;
  if (mentions(name, {"reduce_kernel"})) return KernelFamily::reduction;
  return mentions(name, {"elementwise"}) ? KernelFamily::pointwise : KernelFamily::other;
}

}  // namespace

bool mentions(std::string_view name, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts,
                             [&](auto part) { return name.find(part) != std::string_view::npos; });
}

std::string_view bare_name(std::string_view op) {
  for (const std::string_view prefix : {"aten::", "_foreach", "_"}) {
    if (op.starts_with(prefix)) op.remove_prefix(prefix.size());
  }
  if (op.ends_with('_')) op.remove_suffix(1);
  return op;
}

KernelFamily family_of(std::string_view op, std::string_view kernel) {
  if (mentions(kernel, {"nccl", "rccl", "cross_device_reduce"})) return KernelFamily::collective;
  if (mentions(kernel, {"multi_tensor_apply"})) return KernelFamily::multi_tensor;
  if (kernel.starts_with("triton_") && !kernel.starts_with("triton_tem"))
    return KernelFamily::compiled;

  const std::string_view name = bare_name(op);
  if (is_one_of(name, {"mm", "addmm", "bmm", "baddbmm", "scaled_mm", "addmm_activation"}) ||
      mentions(name, {"convolution", "conv_depthwise"})) {
    return KernelFamily::product;
  }
  if (!op.starts_with("aten::")) return family_of_kernel(kernel);
  if (mentions(name, {"attention"})) return KernelFamily::attention;
  if (mentions(name, {"layer_norm", "batch_norm", "group_norm", "rms_norm", "softmax"}))
    return KernelFamily::normalisation;
  if (is_one_of(name, {"cat", "native_dropout", "fused_dropout"})) return KernelFamily::pointwise;
  // These use PyTorch's elementwise kernels, but touch only a part of their operands.
  if (mentions(name, {"index", "gather", "scatter", "embedding", "rnn"}))
    return KernelFamily::other;
  return family_of_kernel(kernel);
}

std::string_view short_kernel_name(std::string_view kernel) {
  constexpr std::string_view anonymous = "(anonymous namespace)";
  std::size_t end = kernel.find_first_of("<(");
  while (end != std::string_view::npos && kernel.substr(end).starts_with(anonymous))
    end = kernel.find_first_of("<(", end + 1);
  std::string_view name = kernel.substr(0, end);
  while (name.ends_with(' ')) name.remove_suffix(1);
  if (const std::size_t scope = name.rfind("::"); scope != std::string_view::npos)
    name.remove_prefix(scope + 2);
  if (name.starts_with("void ")) name.remove_prefix(std::string_view("void ").size());
  return name.empty() ? kernel : name;
}

std::optional<Phase> phase_named(std::string_view scope) {
  if (mentions(scope, {"DataLoader"})) return Phase::prepare;
  if (scope.starts_with("Optimizer.") || mentions(scope, {"_fused_adam", "_fused_sgd"}))
    return Phase::optimizer;
  if (mentions(scope, {"autograd::", "Backward"})) return Phase::backward;
  if (scope.starts_with("aten::") && mentions(scope, {"_loss", "cross_entropy"}))
    return Phase::loss;
  return std::nullopt;
}

}  // namespace stepcast
