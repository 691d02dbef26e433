#include "model/pytorch/constants.hpp"

#include <fmt/format.h>

#include "model/machine/presets.hpp"
#include "model/overloaded.hpp"
#include "model/text/format_version.hpp"
#include "model/text/read_file.hpp"

namespace stepcast {
namespace {

constexpr int constants_format_version = 1;

PyTorchConstants read_constants(const Node& document, PyTorchConstants constants) {
  // Far beyond any fit, and small enough that no time overflows.
  constexpr double largest_number = 1000;
  constexpr Seconds longest_time{1};

  check_format(document, "constants", constants_format_version);
  std::vector<std::string_view> keys{"format", "pytorch", "source"};
  for (const PyTorchConstant& constant : pytorch_constant_list()) keys.push_back(constant.key);
  document.expect_keys(keys);

  if (const Node* node = document.find("pytorch")) constants.version = node->scalar();
  if (const Node* node = document.find("source")) constants.source = node->scalar();
  for (const PyTorchConstant& constant : pytorch_constant_list()) {
    const Node* node = document.find(constant.key);
    if (node == nullptr) continue;
    const bool is_time = std::holds_alternative<Seconds PyTorchConstants::*>(constant.member);
    const double value = is_time ? node->quantity<Seconds>().value : node->positive_number();
    if (value <= 0 || value > (is_time ? longest_time.value : largest_number)) {
      node->fail(fmt::format("{} must be above 0, and at most {}", constant.key,
                             is_time ? to_text(longest_time) : fmt::to_string(largest_number)));
    }
    constant.in(constants) = value;
  }
  return constants;
}

}  // namespace

double& PyTorchConstant::in(PyTorchConstants& constants) const {
  return std::visit(
      Overloaded{
          [&](double PyTorchConstants::* number) -> double& { return constants.*number; },
          [&](Seconds PyTorchConstants::* time) -> double& { return (constants.*time).value; }},
      member);
}

std::span<const PyTorchConstant> pytorch_constant_list() {
  using C = PyTorchConstants;
  static constexpr auto all = std::to_array<PyTorchConstant>({
      {"overhead_per_launch", &C::overhead_per_launch,
       "launch calls that the profiler adds for each launch"},
      {"overhead_per_looped_launch", &C::overhead_per_looped_launch,
       "or for one of many that a library makes in a loop"},
      {"overhead_per_operator", &C::overhead_per_operator, "and for each operator"},
      {"overhead_per_shape", &C::overhead_per_shape, "and for each tensor whose shape it records"},
      {"overhead_per_python_call", &C::overhead_per_python_call,
       "and for each Python call in a stack"},
      {"reference_launch", &C::reference_launch,
       "a launch call on the hosts that those were fitted on"},
      {"largest_overhead", &C::largest_overhead, "a profiled step over an unprofiled one, at most"},
      {"triton_startup", &C::triton_startup,
       "what a Triton kernel takes beyond a plain kernel's startup"},
      {"compiled_dispatch_share", &C::compiled_dispatch_share,
       "of its CPU time, what a launch that remains keeps"},
      {"compiled_dispatch_limit", &C::compiled_dispatch_limit,
       "the most that is on average, in launch calls"},
      {"compiled_other_bytes", &C::compiled_other_bytes,
       "the most that later operators read, for each element"},
      {"compiled_batch_norm_reads", &C::compiled_batch_norm_reads,
       "passes over the input, of which L2 serves a part"},
      {"compiled_reduction_slowdown", &C::compiled_reduction_slowdown,
       "a kernel that sums over the batch, over its modelled time"},
      {"plain_instructions", &C::plain_instructions, "for each element of an operator such as add"},
      {"exponential_instructions", &C::exponential_instructions, "of one such as silu"},
      {"normalisation_instructions", &C::normalisation_instructions, "of one such as layer norm"},
      {"erf_instructions", &C::erf_instructions, "of one such as gelu"},
      {"random_instructions", &C::random_instructions, "of dropout"},
      {"foreach_dispatch_share", &C::foreach_dispatch_share,
       "of a loop's CPU time, what its _foreach_ call keeps"},
      {"foreach_slowdown", &C::foreach_slowdown,
       "a multi-tensor kernel's time over that of its traffic"},
      {"cast_slowdown", &C::cast_slowdown, "a narrowing cast's time over that of its traffic"},
      {"widening_cast_slowdown", &C::widening_cast_slowdown,
       "the same for a widening one, which is not vectorised"},
      {"cast_dispatch", &C::cast_dispatch, "a cast's CPU time, in launch calls"},
      {"scaler_dispatch", &C::scaler_dispatch, "GradScaler's CPU time in a step, in launch calls"},
      {"narrow_excess_share", &C::narrow_excess_share,
       "of its time beyond the model, what a kernel keeps in 16 bits"},
      {"batch_norm_slowdown", &C::batch_norm_slowdown,
       "a batch norm's time with channels last, over that of its traffic"},
      {"depthwise_speed_up", &C::depthwise_speed_up,
       "cuDNN's depthwise kernels, over PyTorch's own"},
      {"masked_attention_slowdown", &C::masked_attention_slowdown,
       "attention's time with a mask that is a tensor, over that with none"},
      {"attention_dropout_slowdown", &C::attention_dropout_slowdown, "and with dropout"},
      {"update_instructions", &C::update_instructions, "for each weight of a fused Adam's update"},
      {"recurrent_speed_up", &C::recurrent_speed_up,
       "cuDNN's recurrent layers in 16 bits, over those in fp32"},
      {"fp8_cast_slowdown", &C::fp8_cast_slowdown,
       "a compiled cast to fp8, over its traffic's time"},
      {"transpose_slowdown", &C::transpose_slowdown,
       "an eager transposing copy of bytes, over its traffic's time"},
      {"checkpointed_dispatch", &C::checkpointed_dispatch,
       "an operator's CPU time under checkpointing, over its usual"},
      {"excess_growth", &C::excess_growth,
       "time beyond the model grows as the batch to this power"},
      {"reduction_excess_growth", &C::reduction_excess_growth, "the same for a reduction"},
      {"worker_fetch", &C::worker_fetch, "taking a finished batch, and asking for another"},
      {"worker_slowdown", &C::worker_slowdown,
       "of dispatch, since the loader's threads need Python's lock too"},
      {"graph_memset_gap", &C::graph_memset_gap, "before a memset among a graph's nodes"},
  });
  return all;
}

double instructions_of(AtenOperator::Arithmetic arithmetic, const PyTorchConstants& constants) {
  const EnumMap<AtenOperator::Arithmetic, double> instructions{
      {constants.plain_instructions, constants.exponential_instructions,
       constants.normalisation_instructions, constants.erf_instructions,
       constants.random_instructions}};
  return instructions[arithmetic];
}

const PyTorchConstants& built_in_pytorch_constants() {
  static const PyTorchConstants built_in =
      read_constants(parse_document(std::string(framework_preset("pytorch")), "pytorch.yaml"), {});
  return built_in;
}

PyTorchConstants load_pytorch_constants(const std::string& path) {
  return read_constants(parse_document(read_file(path), path), built_in_pytorch_constants());
}

std::string write_pytorch_constants(const PyTorchConstants& constants) {
  std::string text = fmt::format("format: {}\npytorch: {:?}\nsource: {:?}\n\n",
                                 constants_format_version, constants.version, constants.source);
  const Overloaded value_text{[](double number) { return fmt::format("{:.4g}", number); },
                              [](Seconds time) { return to_text(time); }};
  for (const auto& [key, member, meaning] : pytorch_constant_list()) {
    const std::string value =
        std::visit([&](auto held) { return value_text(constants.*held); }, member);
    text += fmt::format("{:<36}# {}\n", fmt::format("{}: {} ", key, value), meaning);
  }
  return text;
}

}  // namespace stepcast
