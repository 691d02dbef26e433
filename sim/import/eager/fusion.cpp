// What Inductor does with the miniature's formulas.

#include <fmt/format.h>

#include "sim/import/eager/kernels.hpp"

namespace stepcast::eager {
namespace {

// Adds a formula and all that it is made of, but for what the kernel has already.
void add_to(FusedKernel& kernel, const std::shared_ptr<Buffer>& buffer) {
  if (contains(kernel.touched, buffer)) return;
  kernel.touched.push_back(buffer);
  if (buffer->address) {
    kernel.read += std::min(buffer->size, size_of(DType::fp32) * kernel.elements);
    return;
  }
  if (buffer->arithmetic) ++kernel.operations[*buffer->arithmetic];
  for (const auto& input : buffer->inputs) add_to(kernel, input);
}

void store(Buffer& buffer, FusedKernel& kernel) {
  buffer.allocate(MemoryPart::activations);
  buffer.inputs.clear();
  kernel.written += buffer.size;
}

// Loops over as many elements are fused, if they share any data.
FusedKernel& kernel_for(const Value& value) {
  Torch& torch = torch_of(value);
  FusedKernel alone{.elements = value.elements()};
  add_to(alone, value.buffer);
  const auto is_shared = [&](const auto& buffer) { return contains(torch.fused.touched, buffer); };
  if (torch.fused.elements != alone.elements || std::ranges::none_of(alone.touched, is_shared))
    launch_fused(torch);
  torch.fused.elements = alone.elements;
  add_to(torch.fused, value.buffer);

  // The formula of a residual stream, or of its gradient, would grow with each layer.
  const auto is_stream = [&](const auto& buffer) {
    return !buffer->address && buffer->is_sum && buffer != value.buffer &&
           buffer->size >= value.buffer->size;
  };
  const auto stream = std::ranges::find_if(alone.touched, is_stream);
  if (stream != alone.touched.end() && alone.read > size_of(DType::fp32) * (2.2 * alone.elements))
    store(**stream, torch.fused);
  return torch.fused;
}

}  // namespace

void realize(const Value& value) {
  if (!value || value.buffer->address) return;
  Value whole = value;
  whole.shape = {std::llround(value.buffer->size / size_of(value.dtype))};
  store(*value.buffer, kernel_for(whole));
}

void reduce_fused(const Value& value, const Value& result) {
  FusedKernel& kernel = kernel_for(value);
  kernel.touched.push_back(result.buffer);
  store(*result.buffer, kernel);
}

void launch_fused(Torch& torch) {
  const FusedKernel kernel = std::exchange(torch.fused, {});
  if (kernel.elements == 0) return;
  // It may hold parts of several modules, none of which need be the one that is running.
  const auto apart = torch.trace.open_outer_module("across modules");
  launch_streaming(torch, "triton_fused", kernel.elements, kernel.read, kernel.written,
                   kernel.operations);
}

void launch_streaming(Torch& torch, std::string_view name, double elements, Bytes read,
                      Bytes written, const OperationCounts& operations) {
  using enum AtenOperator::Arithmetic;
  launch_fused(torch);
  if (!torch.trace.is_on) return;
  // As the recorder lists an Inductor kernel's work.
  const std::string work =
      fmt::format("[{:.0f}, {:.0f}, {:.0f}, 1, {}, {}, {}, {}, {}]", read.value, written.value,
                  elements, operations[plain], operations[exponential], operations[erf],
                  operations[random], operations[normalisation]);
  const auto scope = torch.trace.open(name, {scalar_operand(work, "ScalarList")});
  torch.trace.launch(name);
}

}  // namespace stepcast::eager
