#pragma once

// What the names of kernels and of the profiler's ranges tell. Operators are in
// model/pytorch/aten.hpp.

#include <initializer_list>
#include <optional>
#include <string_view>

#include "model/pytorch/aten.hpp"
#include "sim/ir/timeline.hpp"

namespace stepcast {

// Whether any of the parts occurs in the name.
bool mentions(std::string_view name, std::initializer_list<std::string_view> parts);

inline bool is_collective(std::string_view kernel) {
  return mentions(kernel, {"nccl", "rccl", "cross_device_reduce"});
}

// Goes by the operator's row where that tells, and otherwise by the kernel's name.
KernelFamily family_of(std::string_view op, std::string_view kernel);

// A kernel's name without its return type, namespaces, template arguments and parameters.
std::string_view short_kernel_name(std::string_view kernel);

// The type that a GEMM's or a convolution's kernel computes in, if its name tells.
std::optional<DType> dtype_named(std::string_view kernel);

// What comes before a module's name, in the range around its call.
constexpr std::string_view module_mark = "nn.Module: ";

// The range that PyTorch puts around each call of an optimizer's step().
inline bool is_optimizer_step(std::string_view scope) {
  return scope.starts_with("Optimizer.step");
}

// A range in which torch.compile traces, compiles or autotunes.
inline bool is_compilation(std::string_view scope) {
  return mentions(scope, {"_compile.compile", "(dynamo_timed)", "Autotuner.benchmark"});
}

// A range in which the code that it compiled runs.
inline bool is_compiled_region(std::string_view scope) {
  return mentions(scope, {"CompiledFunction", "CompiledFxGraph", "Torch-Compiled Region"});
}

// The phase that a scope of this name sets for what is inside it, if it sets one.
std::optional<Phase> phase_named(std::string_view scope);

inline bool is_backward_scope(std::string_view name) {
  return phase_named(name) == Phase::backward;
}

EventKind kind_of_call(std::string_view name);

bool is_driver_call(std::string_view name);
bool is_device_sync(std::string_view name);

// Of a kernel or a graph. Unlike a copy or a memset of no bytes, it always has GPU work.
bool is_launch(std::string_view name);

}  // namespace stepcast
