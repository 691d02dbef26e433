#include "sim/import/eager/torch.hpp"

#include <numeric>

#include "sim/import/eager/kernels.hpp"

namespace stepcast::eager {
namespace {

// A gradient takes its input's shape and type on its way there.
Value fitted_to(const Value& input, Value gradient) {
  if (gradient.shape != input.shape) gradient = sum_to(gradient, input.shape);
  return gradient.dtype != input.dtype ? copy_as(gradient, input.dtype) : gradient;
}

// A parameter keeps its first gradient, if that is laid out as the parameter is.
void store_gradient(GradNode& parameter) {
  const Value gradient = std::move(parameter.gradients.front());
  parameter.gradients.front() = {};
  Torch& torch = torch_of(gradient);
  realize(gradient);
  const Uncompiled at_once(torch);
  const auto outer =
      torch.trace.open("autograd::engine::evaluate_function: torch::autograd::AccumulateGrad");
  const auto inner = torch.trace.open("torch::autograd::AccumulateGrad");
  torch.trace.add_small_operators(2);
  if (parameter.is_summed_by_gemm && parameter.gradient) {
    // What its GEMM moves beyond a plain one's result.
    const Bytes sum = parameter.gradient.buffer->size;
    launch_streaming(torch, "fused::gradient_epilogue", gradient.elements(), sum,
                     sum - gradient.buffer->size);
  } else if (parameter.gradient) {
    in_place("aten::add_", parameter.gradient, {gradient});
  } else {
    parameter.gradient = gradient.is_contiguous() ? gradient : contiguous_copy(gradient);
    label(parameter.gradient, MemoryPart::gradients);
  }
  if (torch.after_gradient) torch.after_gradient(parameter);
}

void accumulate(Value& sum, Value gradient) {
  if (!sum) {
    sum = std::move(gradient);
  } else if (sum.buffer.use_count() == 1 && !torch_of(sum).is_compiled) {
    in_place("aten::add_", sum, {gradient});
  } else {
    sum = elementwise("aten::add", {sum, gradient});
  }
}

void evaluate(GradNode& node, Torch& torch) {
  {
    const auto module = torch.trace.reopen_module(node.module);
    // A compiled graph's nodes are one, and checkpointing's open their own scopes.
    const bool was_on = torch.trace.is_on;
    torch.trace.is_on = was_on && !torch.is_compiled && !node.name.empty();
    const auto scope =
        torch.trace.open("autograd::engine::evaluate_function: " + std::string(node.name));
    torch.trace.add_small_operators(1);
    torch.trace.is_on = was_on;

    Values gradients = node.backward(node.gradients);
    node.gradients.clear();
    for (std::size_t i = 0; i < gradients.size(); ++i) {
      if (node.inputs[i].node && gradients[i])
        gradients[i] = fitted_to(node.inputs[i], std::move(gradients[i]));
    }
    node.backward = nullptr;
    for (std::size_t i = 0; i < gradients.size(); ++i) {
      const Value& input = node.inputs[i];
      if (input.node && gradients[i])
        accumulate(input.node->gradients[input.slot], std::move(gradients[i]));
    }
  }
  for (const Value& input : node.inputs) {
    GradNode* next = input.node.get();
    if (next != nullptr && next->is_parameter && --next->uses == 0 && next->gradients.front())
      store_gradient(*next);
  }
}

}  // namespace

Buffer::~Buffer() {
  if (address) torch.allocator.release(*address);
}

void Buffer::allocate(MemoryPart part) {
  address = torch.allocator.allocate(size, part, torch.trace.kernel_at_hand());
}

double Value::elements() const {
  return std::accumulate(shape.begin(), shape.end(), 1.0, [](double product, std::int64_t extent) {
    return product * real(extent);
  });
}

bool Value::is_contiguous() const {
  std::int64_t expected = 1;
  for (std::size_t i = shape.size(); i-- > 0; expected *= shape[i]) {
    if (shape[i] > 1 && strides[i] != expected) return false;
  }
  return true;
}

Shape contiguous_strides(const Shape& shape) {
  Shape strides(shape.size());
  std::exclusive_scan(shape.rbegin(), shape.rend(), strides.rbegin(), std::int64_t{1},
                      std::multiplies());
  return strides;
}

Value formula(Torch& torch, Shape shape, DType dtype, const Value* like) {
  Value value{.strides = contiguous_strides(shape), .dtype = dtype};
  if (like != nullptr && like->shape == shape && !contains(like->strides, 0) &&
      !like->is_contiguous()) {
    std::vector<std::size_t> order(shape.size());
    std::iota(order.rbegin(), order.rend(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t i) { return like->strides[i]; });
    for (std::int64_t stride = 1; const std::size_t i : order)
      value.strides[i] = std::exchange(stride, stride * shape[i]);
  }
  value.shape = std::move(shape);
  value.buffer = std::make_shared<Buffer>(torch, size_of(dtype) * value.elements());
  return value;
}

Value empty(Torch& torch, Shape shape, DType dtype, const Value* like) {
  Value value = formula(torch, std::move(shape), dtype, like);
  allocate(value, MemoryPart::activations);
  return value;
}

void allocate(const Value& value, MemoryPart part) {
  if (!value.buffer->address) value.buffer->allocate(part);
}

void release(const Value& value) {
  if (const auto address = std::exchange(value.buffer->address, {}))
    torch_of(value).allocator.release(*address);
}

void label(const Value& value, MemoryPart part) {
  if (const auto address = value.buffer->address) torch_of(value).allocator.relabel(*address, part);
}

Value parameter(Value value, bool is_trained) {
  label(value, MemoryPart::weights);
  if (is_trained)
    value.node = std::make_shared<GradNode>(GradNode{.gradients = {{}}, .is_parameter = true});
  return value;
}

void track(std::string_view name, const Values& inputs, std::span<Value> results,
           Backward backward) {
  Torch& torch = torch_of(results.front());
  for (Value& result : results) result.node = nullptr;
  if (!torch.needs_gradients ||
      std::ranges::none_of(inputs, [](const Value& input) { return input.node != nullptr; }))
    return;
  const auto node = std::make_shared<GradNode>(name, inputs, std::move(backward),
                                               Values(results.size()), torch.trace.module());
  for (Value& input : node->inputs) {
    input.buffer = nullptr;
    if (input.node && input.node->is_parameter) ++input.node->uses;
  }
  for (int slot = 0; slot < std::ssize(results); ++slot) {
    results[slot].node = node;
    results[slot].slot = slot;
  }
  torch.tape.push_back(node);
}

Value tracked(std::string_view name, const Values& inputs, Value result, Backward backward) {
  track(name, inputs, {&result, 1}, std::move(backward));
  return result;
}

Value saved(const Value& value) {
  if (value) torch_of(value).last_save = torch_of(value).trace.position();
  return value.detached();
}

void run_backward(const Value& root, Value gradient) {
  Torch& torch = torch_of(gradient);
  if (root.node) root.node->gradients[root.slot] = std::move(gradient);
  const bool needed_gradients = std::exchange(torch.needs_gradients, false);
  for (auto tape = std::exchange(torch.tape, {}); !tape.empty(); tape.pop_back()) {
    GradNode& node = *tape.back();
    if (std::ranges::any_of(node.gradients, &Value::operator bool)) evaluate(node, torch);
    node.backward = nullptr;
    node.inputs.clear();
  }
  torch.needs_gradients = needed_gradients;
}

Value with_backward_hook(const Value& x, std::function<void()> action) {
  realize(x);
  return tracked("BackwardHookFunctionBackward", {needing_gradient(x)}, x,
                 [action = std::move(action)](Values& gradients) {
                   realize(gradients[0]);
                   action();
                   return std::move(gradients);
                 });
}

Value needing_gradient(Value x) {
  if (!x.node) x.node = std::make_shared<GradNode>(GradNode{.gradients = {{}}});
  return x;
}

Value checkpointed(const std::function<Value(const Value&)>& layer, const Value& input,
                   Rerun rerun) {
  Torch& torch = torch_of(input);
  realize(input);
  const auto results = rerun == Rerun::selective ? std::make_shared<KeptResults>() : nullptr;
  const bool needed_gradients = std::exchange(torch.needs_gradients, false);
  torch.kept = results.get();
  Value result = layer(input);
  torch.kept = nullptr;
  torch.needs_gradients = needed_gradients;

  // The layer's weights need gradients even where its input does not.
  return tracked(
      "", {needing_gradient(input)}, std::move(result),
      [=, kept = input.detached(), autocast = torch.autocast, &torch](Values& gradients) mutable {
        kept = needing_gradient(kept);
        if (results) *results = {true, 0, std::move(results->values)};
        Value again;
        {
          const auto scope =
              torch.trace.open("autograd::engine::evaluate_function: CheckpointBackward");
          torch.needs_gradients = true;
          torch.autocast = autocast;
          torch.kept = results.get();
          again = layer(kept);
          torch.kept = nullptr;
          torch.autocast.reset();
          torch.casts.clear();
          if (rerun != Rerun::all) torch.trace.go_back_to(torch.last_save);
        }
        again.buffer = kept.buffer = nullptr;
        run_backward(again, std::move(gradients.front()));
        torch.needs_gradients = false;
        return std::move(kept.node->gradients);
      });
}

Value kept_or(Torch& torch, bool is_gemm, const std::function<Value()>& compute) {
  KeptResults* kept = torch.kept;
  if (kept == nullptr || (is_gemm && ++kept->gemms % 2 == 0)) return compute();
  if (!kept->is_second_run) return kept->values.emplace_back(compute());
  Value result = std::move(kept->values.front());
  kept->values.pop_front();
  return result;
}

Uncompiled::Uncompiled(Torch& torch) : torch_(torch), was_compiled_(torch.is_compiled) {
  launch_fused(torch);
  torch.is_compiled = false;
}

}  // namespace stepcast::eager
