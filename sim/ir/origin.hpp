#pragma once

#include <string_view>

#include "model/pytorch/aten.hpp"
#include "sim/ir/names.hpp"

namespace stepcast {

// Where in a traced job a command came from, and what was inferred of it.
struct Origin {
  std::string_view op;         // the innermost operator around its call; empty if none was recorded
  std::string_view statement;  // the outermost, which is the one that the job's code called
  // Of a backward kernel, these two are those of the forward operator that it belongs to.
  std::string_view source;       // the innermost line of the job's own Python
  std::string_view module;       // such as "Model.layers.*.mlp", in which like modules are one
  std::string_view annotations;  // the ranges of record_function around it, a line each
  std::string_view name;         // the kernel's, or else the call's
  std::string_view short_name;   // without its namespaces and arguments
  int invocation = no_id;        // the same for all commands of one call of `op`
  int statement_number = no_id;
  int maker = no_id;           // of a backward kernel: the invocation whose gradient it computes
  int moment = no_id;          // its place in the trace; a pass's new command takes a neighbour's
  std::string_view optimizer;  // such as "AdamW", if it is a part of one's step
  bool is_compiled = false;    // it runs inside a function that torch.compile made
  bool is_recomputed = false;  // by checkpointing, inside the backward pass

  // The rows of the operator table for `op` and for `statement`; never null.
  const AtenOperator* aten = &unknown_operator;
  const AtenOperator* aten_statement = &unknown_operator;

  // Of GPU work.
  KernelFamily family = KernelFamily::other;
  bool from_shapes = false;  // else its Op was inferred from its name and its duration
  bool grows_with_batch = true;

  // Of a kernel that a pass has fused: what the backward pass needs of it.
  int kept_inputs = 0;  // the largest so many
  bool keeps_mask = false;

  bool operator==(const Origin&) const = default;
};

// A traced command is named "aten::mm#12". This is the part that an operator's commands share.
inline std::string_view operator_of(std::string_view command_name) {
  return command_name.substr(0, command_name.rfind('#'));
}

// A read of one number, as people write it.
constexpr std::string_view item_call = ".item()";

// cuDNN's copies into and out of channels last.
inline bool changes_layout(std::string_view kernel) {
  return kernel.find("nchwToNhwc") != std::string_view::npos ||
         kernel.find("nhwcToNchw") != std::string_view::npos;
}

// What torch.compile's kernels are called, whatever they are made of.
constexpr std::string_view compiled_operator = "compiled kernels";

}  // namespace stepcast
