#include "sim/import/dry/host_work.hpp"

#include <utility>

#include "sim/import/names.hpp"

namespace stepcast {
namespace {

struct NameKind {
  HostWork work = HostWork::op;
  bool is_from_python = false;  // if no other operator is around it
  bool is_update = false;
  bool stores_gradient = false;
  bool is_layer = false;  // such as only a forward pass calls
};

NameKind kind_of_name(const std::string& name) {
  NameKind kind{.is_from_python = is_aten(name),
                .is_update = is_optimizer_step(name),
                .stores_gradient = name == "torch::autograd::AccumulateGrad"};
  const AtenOperator& aten = is_aten(name) ? aten_operator(name) : unknown_operator;
  kind.is_layer = mentions(
      name, {"aten::linear", "aten::conv1d", "aten::conv2d", "aten::conv3d", "aten::layer_norm"});
  if (name.starts_with("autograd::engine")) kind.work = HostWork::node;
  if (name.starts_with("triton_") || name.starts_with("fused::"))
    kind.work = HostWork::compiled_kernel;
  if (aten.family == KernelFamily::gemm)
    kind.work = mentions(name, {"conv"}) ? HostWork::convolution : HostWork::gemm;
  if (aten.family == KernelFamily::attention) kind.work = HostWork::attention;
  return kind;
}

}  // namespace

std::vector<HostCounts> host_work_in(const Trace& trace) {
  const std::vector<NameKind> kinds = trace.timeline.names.each(kind_of_name);
  std::vector<HostCounts> counts(trace.scopes.size());
  std::vector<ScopeId> around(trace.scopes.size(), no_id);  // the innermost operator
  // Activation checkpointing runs layers again from inside a node of the backward pass.
  std::vector<bool> recomputes(trace.scopes.size());
  for (ScopeId id = 0; const Scope& scope : trace.scopes) {
    const ScopeId parent = scope.parent;
    if (parent != no_id)
      around[id] = trace.scopes[parent].kind == Scope::Kind::op ? parent : around[parent];
    if (kinds[scope.name].is_layer && around[id] != no_id &&
        is_backward_scope(trace.timeline.names[trace.scopes[around[id]].name]))
      recomputes[around[id]] = true;
    ++id;
  }

  double gradients = 0;
  for (ScopeId id = 0; id < std::ssize(counts); ++id) {
    const Scope& scope = trace.scopes[id];
    const NameKind& kind = kinds[scope.name];
    if (kind.is_update) counts[id][HostWork::parameter] = std::exchange(gradients, 0);
    if (scope.kind != Scope::Kind::op) continue;

    gradients += kind.stores_gradient ? 1 : 0;
    // A library's cost counts once, however many operators lead to it.
    const bool is_repeated =
        around[id] != no_id && kinds[trace.scopes[around[id]].name].work == kind.work;
    ++counts[id][is_repeated ? HostWork::op : kind.work];
    const bool is_recomputed = around[id] != no_id && recomputes[around[id]];
    if (kind.is_from_python && (around[id] == no_id || is_recomputed))
      ++counts[id][HostWork::statement];
    if (is_recomputed) ++counts[id][HostWork::recomputed];
  }
  return counts;
}

}  // namespace stepcast
