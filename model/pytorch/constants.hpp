#pragma once

#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "model/pytorch/aten.hpp"
#include "model/units.hpp"

namespace stepcast {

// What was fitted to PyTorch jobs that were changed and run again. constants.cpp says what each
// one means, and configs/frameworks/pytorch.yaml has the built-in values.
struct PyTorchConstants {
  std::string version;  // of PyTorch
  std::string source;   // where the values came from

  double overhead_per_launch{};
  double overhead_per_looped_launch{};
  double overhead_per_operator{};
  double overhead_per_shape{};
  double overhead_per_python_call{};
  Seconds reference_launch;
  double largest_overhead{};

  Seconds triton_startup;
  double compiled_dispatch_share{};
  double compiled_dispatch_limit{};
  double compiled_other_bytes{};
  double compiled_batch_norm_reads{};
  double compiled_reduction_slowdown{};
  double plain_instructions{};
  double exponential_instructions{};
  double normalisation_instructions{};
  double erf_instructions{};
  double random_instructions{};

  double foreach_dispatch_share{};
  double foreach_slowdown{};

  double cast_slowdown{};
  double widening_cast_slowdown{};
  double cast_dispatch{};
  double scaler_dispatch{};
  double narrow_excess_share{};

  double batch_norm_slowdown{};
  double depthwise_speed_up{};

  double masked_attention_slowdown{};
  double attention_dropout_slowdown{};
  double update_instructions{};
  double recurrent_speed_up{};
  double fp8_cast_slowdown{};
  double transpose_slowdown{};
  double checkpointed_dispatch{};

  double excess_growth{};
  double reduction_excess_growth{};

  Seconds worker_fetch;
  double worker_slowdown{};

  Seconds graph_memset_gap;

  bool operator==(const PyTorchConstants&) const = default;
};

// That Inductor's code spends on each element.
double instructions_of(AtenOperator::Arithmetic arithmetic, const PyTorchConstants& constants);

struct PyTorchConstant {
  std::string_view key;
  std::variant<double PyTorchConstants::*, Seconds PyTorchConstants::*> member;
  std::string_view meaning;

  // The number itself, in seconds if it is a time.
  double& in(PyTorchConstants& constants) const;
};

std::span<const PyTorchConstant> pytorch_constant_list();

const PyTorchConstants& built_in_pytorch_constants();

// A key that the file leaves out keeps its built-in value.
PyTorchConstants load_pytorch_constants(const std::string& path);
std::string write_pytorch_constants(const PyTorchConstants& constants);

}  // namespace stepcast
