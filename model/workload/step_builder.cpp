#include "model/workload/step_builder.hpp"

#include <fmt/format.h>

#include "model/ops/elementwise.hpp"
#include "model/ops/embedding.hpp"
#include "model/ops/fp8_transpose.hpp"
#include "model/ops/gemm.hpp"

namespace stepcast {
namespace {

// A GEMM and an embedding's scatter can write fp32, and add to their result in place. Returns
// whether the work is one of those.
bool write_in_place(Work& work, bool adds, bool fp32_result) {
  const auto set_up = [&](auto changed) {
    changed.adds = adds;
    changed.fp32_result = fp32_result;
    work = changed;
    return true;
  };
  if (const auto* gemm = work.get_if<Gemm>()) return set_up(*gemm);
  const auto* scatter = work.get_if<Embedding>();
  return scatter != nullptr && scatter->function == Embedding::Function::tokens_backward &&
         set_up(*scatter);
}

}  // namespace

StepBuilder::StepBuilder(std::int64_t batch, Precision precision, std::int64_t sequence,
                         bool accumulates)
    : batch_(batch),
      sequence_(sequence),
      dtype_(dtype_of(precision)),
      has_master_weights_(is_16_bit(precision)),
      widens_gradients_(accumulates && is_16_bit(precision)),
      uses_fp8_(precision == Precision::fp8) {}

void StepBuilder::start_pass(std::string prefix) {
  prefix_ = std::move(prefix);
  layers_ = 0;
  casts_.clear();
}

std::string StepBuilder::next_layer_name(Layer::Kind kind) {
  return fmt::format("layers.{}.{}", layers_++, enum_name(kind));
}

TensorId StepBuilder::add(Tensor buffer) {
  buffer.name.insert(0, prefix_);
  step.tensors.push_back(std::move(buffer));
  return static_cast<TensorId>(step.tensors.size() - 1);
}

TensorId StepBuilder::activation(std::string name, std::int64_t width) {
  return add({.name = std::move(name),
              .dtype = dtype_,
              .shape = sequence_ > 1 ? Shape{batch_, sequence_, width} : Shape{batch_, width},
              .role = Role::activation});
}

TensorId StepBuilder::statistics(std::string name, std::int64_t rows, std::int64_t columns) {
  return add({.name = std::move(name),
              .dtype = DType::fp32,
              .shape = {rows, columns},
              .role = Role::activation});
}

Trainable StepBuilder::trainable(const std::string& name, std::int64_t rows, std::int64_t columns,
                                 Fill fill, std::int64_t padding) {
  if (const auto known = trainables_.find(name); known != trainables_.end()) return known->second;
  const auto add_tensor = [&](const char* suffix, DType dtype, Role role, Fill content) {
    return add({.name = name + suffix,
                .dtype = dtype,
                .shape = {rows, columns},
                .role = role,
                .fill = content,
                .padding = padding});
  };

  const DType of_gradient = widens_gradients_ ? DType::fp32 : dtype_;
  Trainable tensor{.gradient = add_tensor(".gradient", of_gradient, Role::gradient, Fill::zeros)};
  if (has_master_weights_) {
    // bf16 has 8 bits of precision and fp16 has 11, which would round most updates away.
    tensor.weights = add_tensor(".master", DType::fp32, Role::optimizer_state, fill);
    tensor.value = add_tensor("", dtype_, Role::weight, Fill::zeros);
    emit(name + "/cast", Phase::setup, Elementwise{Elementwise::Function::cast, rows * columns},
         {tensor.weights}, {tensor.value});
  } else {
    tensor.weights = tensor.value = add_tensor("", dtype_, Role::weight, fill);
  }
  trainables_.emplace(name, tensor);
  return step.trainables.emplace_back(tensor);
}

bool StepBuilder::takes_fp8(std::int64_t inputs, std::int64_t outputs) const {
  return uses_fp8_ && rows() % fp8_multiple == 0 && inputs % fp8_multiple == 0 &&
         outputs % fp8_multiple == 0;
}

Fp8Matrix StepBuilder::in_fp8(const std::string& site, TensorId matrix, Phase phase) {
  if (const auto known = casts_.find(matrix); known != casts_.end()) return known->second;
  const bool is_gradient = phase == Phase::backward;
  const std::int64_t height = step.tensors[matrix].rows();
  const std::int64_t columns = width(matrix);
  const auto add_cast = [&](const char* suffix, Shape shape) {
    return add({.name = site + suffix,
                .dtype = is_gradient ? DType::e5m2 : DType::fp8,
                .shape = std::move(shape),
                .role = Role::activation});
  };
  if (!scales_.contains(site))
    scales_[site] = add({.name = site + ".scale",
                         .shape = {1, 2},
                         .role = Role::optimizer_state,
                         .fill = Fill::ones});

  const Fp8Matrix cast{add_cast(".fp8", {height, columns}),
                       add_cast(".fp8.transposed", {columns, height}), scales_[site]};
  using Function = Elementwise::Function;
  emit(site + "/quantise", phase,
       Elementwise{is_gradient ? Function::to_e5m2 : Function::to_fp8, height * columns},
       {matrix, cast.scale}, {cast.rows});
  emit(site + "/transpose", phase, Fp8Transpose{height, columns, is_gradient},
       {cast.rows, cast.scale}, {cast.transposed, cast.scale})
      .op.dtype = DType::fp8;
  return casts_[matrix] = cast;
}

Operation& StepBuilder::emit(const std::string& name, Phase phase, const Work& work,
                             std::vector<TensorId> reads, std::vector<TensorId> writes) {
  auto& operations = phase == Phase::setup ? step.setup : step.operations;
  const auto* gemm = work.get_if<Gemm>();
  const bool is_fp8 = gemm != nullptr && gemm->scales != Gemm::Scales::none;
  return operations.emplace_back(
      Operation{.name = prefix_ + name,
                .phase = phase,
                .op = {.work = work, .dtype = is_fp8 ? DType::fp8 : dtype_},
                .reads = std::move(reads),
                .writes = std::move(writes)});
}

void StepBuilder::emit_gradients(const std::string& name, Work work, std::vector<TensorId> reads,
                                 const std::vector<Trainable>& tensors) {
  std::vector<TensorId> gradients;
  gradients.reserve(tensors.size());
  for (const Trainable& tensor : tensors) gradients.push_back(tensor.gradient);
  const bool is_first = begun_.insert(gradients.front()).second;
  if (write_in_place(work, !is_first, widens_gradients_) || (is_first && !widens_gradients_)) {
    if (!is_first) reads.push_back(gradients.front());
    emit(name, Phase::backward, work, std::move(reads), gradients);
    return;
  }

  // Any other kernel writes this batch's share, and a second one takes that to the gradient.
  std::vector<TensorId> shares;
  for (const TensorId gradient : gradients) {
    Tensor share = step.tensors[gradient];
    share.name += ".share";
    share.dtype = dtype_;
    share.role = Role::activation;
    shares.push_back(add(std::move(share)));
  }
  emit(name, Phase::backward, work, std::move(reads), shares);
  using Function = Elementwise::Function;
  const Function sum = widens_gradients_ ? Function::accumulate : Function::add;
  for (std::size_t i = 0; i < shares.size(); ++i) {
    const Tensor& gradient = step.tensors[gradients[i]];
    emit(gradient.name + "/accumulate", Phase::backward,
         Elementwise{is_first ? Function::widen : sum, gradient.elements()},
         is_first ? std::vector{shares[i]} : std::vector{gradients[i], shares[i]}, {gradients[i]});
  }
}

}  // namespace stepcast
