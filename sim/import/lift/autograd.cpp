#include "sim/import/lift/autograd.hpp"

#include "sim/import/lift/dataflow.hpp"
#include "sim/import/names.hpp"
#include "sim/import/scopes.hpp"

namespace stepcast {

std::vector<bool> autograd_threads(const Trace& trace, const Extent& extent) {
  std::vector<bool> found(extent.threads.size() + 1);
  bool has_operators = false;
  for (const Scope& scope : starting_in(trace.scopes, extent.window)) {
    if (scope.kind != Scope::Kind::op) continue;
    has_operators = true;
    if (scope.parent == no_id && is_backward_scope(trace.timeline.names[scope.name]))
      found[extent.thread_of(scope.lane)] = true;
  }
  if (!has_operators) found.assign(found.size(), true);
  found[0] = false;
  return found;
}

std::vector<Gradient> gradients_in(const Trace& trace, const Extent& extent) {
  const NameId name = trace.timeline.names.find("torch::autograd::AccumulateGrad");
  std::vector<Gradient> gradients;
  for (const Scope& scope : starting_in(trace.scopes, extent.window)) {
    if (scope.name != name || scope.operands == no_id || !contains(extent.threads, scope.lane))
      continue;
    for (const Tensor& tensor : tensors_of(trace.operands[scope.operands], ""))
      gradients.push_back(
          {static_cast<int>(&scope - trace.scopes.data()), real(tensor.elements()), tensor.dtype});
  }
  return gradients;
}

}  // namespace stepcast
