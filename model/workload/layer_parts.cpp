#include "model/workload/layer_parts.hpp"

#include <ranges>

#include "model/ops/column_sum.hpp"
#include "model/ops/gemm.hpp"
#include "model/ops/row_wise.hpp"
#include "model/ranges.hpp"

namespace stepcast {

Forward in_turn(std::vector<Forward> passes) {
  const Activation output = passes.back().output;
  auto add_backward = [passes = std::move(passes)](TensorId dy) {
    Gradient gradient = dy;
    for (const Forward& pass : std::views::reverse(passes)) {
      if (gradient) gradient = pass.add_backward(*gradient);
    }
    return gradient;
  };
  return {.output = output, .add_backward = std::move(add_backward)};
}

// Braces keep the weight before the bias among the trainable tensors.
Projection::Projection(StepBuilder& builder, const std::string& name, std::int64_t outputs,
                       bool bias, Activation x)
    : Projection{
          builder, name,
          builder.trainable(name + ".weight", outputs, builder.width(x.buffer), Fill::random),
          bias ? std::optional(builder.trainable(name + ".bias", 1, outputs, Fill::zeros))
               : std::nullopt,
          x} {}

Projection::Projection(StepBuilder& builder, std::string name, Trainable weight,
                       std::optional<Trainable> bias, Activation x)
    : builder_(&builder),
      name_(std::move(name)),
      weight_(weight),
      bias_(bias),
      x_(x),
      y_(builder.activation(name_ + ".output", builder.step.tensors[weight.value].rows())) {
  Gemm gemm{.m = builder.rows(),
            .n = builder.width(y_),
            .k = builder.width(x.buffer),
            .transpose_b = true,
            .bias = bias.has_value()};
  std::vector reads{x.buffer, weight.value};
  if (bias) reads.push_back(bias->value);
  if (builder.takes_fp8(gemm.k, gemm.n)) {
    const Fp8Matrix input = builder.in_fp8(name_ + ".input", x.buffer, Phase::forward);
    const Fp8Matrix weights = builder.in_fp8(name_ + ".weight", weight.value, Phase::forward);
    casts_ = {input, weights};
    gemm.scales = Gemm::Scales::forward;
    reads[0] = input.rows;
    reads[1] = weights.rows;
    append(reads, {input.scale, weights.scale});
  }
  builder.emit(name_ + "/forward", Phase::forward, gemm, std::move(reads), {y_});
}

Gradient Projection::add_backward(TensorId dy, Gradient so_far) const {
  const std::int64_t rows = builder_->rows();
  const std::int64_t inputs = builder_->width(x_.buffer);
  const std::int64_t outputs = builder_->width(y_);
  Gemm for_input{.m = rows, .n = inputs, .k = outputs, .adds = so_far.has_value()};
  Gemm for_weight{.m = outputs, .n = inputs, .k = rows, .transpose_a = true};
  std::vector input_reads{dy, weight_.value};
  std::vector weight_reads{dy, x_.buffer};
  if (casts_) {
    const auto [x, weights] = *casts_;
    const Fp8Matrix gradient = builder_->in_fp8(name_ + ".output_gradient", dy, Phase::backward);
    for (Gemm* gemm : {&for_input, &for_weight}) {
      gemm->transpose_a = false;
      gemm->transpose_b = true;
      gemm->scales = Gemm::Scales::a_is_gradient;
    }
    input_reads = {gradient.rows, weights.transposed, gradient.scale, weights.scale};
    weight_reads = {gradient.transposed, x.transposed, gradient.scale, x.scale};
  }

  Gradient dx;
  if (x_.needs_gradient) {
    dx = builder_->activation(name_ + ".input_gradient", inputs);
    if (so_far) input_reads.push_back(*so_far);
    builder_->emit(name_ + "/backward.input", Phase::backward, for_input, std::move(input_reads),
                   {*dx});
  }
  builder_->emit_gradients(name_ + "/backward.weight", for_weight, std::move(weight_reads),
                           {weight_});
  if (bias_) {
    builder_->emit_gradients(name_ + "/backward.bias",
                             ColumnSum{ColumnSum::Function::bias_gradient, rows, outputs}, {dy},
                             {*bias_});
  }
  return dx;
}

Forward Projection::alone() const {
  return {.output = output(), .add_backward = [*this](TensorId dy) { return add_backward(dy); }};
}

Forward add_rmsnorm(StepBuilder& builder, const std::string& name, std::int64_t columns,
                    double epsilon, Activation x) {
  const std::int64_t width = builder.width(x.buffer);
  const std::int64_t rows = builder.rows() * (width / columns);
  const Trainable weight = builder.trainable(name + ".weight", 1, columns, Fill::ones);
  const TensorId y = builder.activation(name + ".output", width);
  const TensorId inverse_deviation = builder.statistics(name + ".inverse_deviation", rows);
  builder.emit(name + "/forward", Phase::forward,
               RowWise{RowWise::Function::rmsnorm, rows, columns, epsilon},
               {x.buffer, weight.value}, {y, inverse_deviation});

  const auto add_backward = [=, &builder](TensorId dy) {
    Gradient dx;
    if (x.needs_gradient) {
      dx = builder.activation(name + ".input_gradient", width);
      builder.emit(name + "/backward.input", Phase::backward,
                   RowWise{RowWise::Function::rmsnorm_backward, rows, columns},
                   {dy, x.buffer, weight.value, inverse_deviation}, {*dx});
    }
    builder.emit_gradients(name + "/backward.weight",
                           ColumnSum{ColumnSum::Function::rmsnorm_gradient, rows, columns},
                           {dy, x.buffer, inverse_deviation}, {weight});
    return dx;
  };
  return {.output = {.buffer = y, .needs_gradient = true}, .add_backward = add_backward};
}

TensorId add_same_shape(StepBuilder& builder, const std::string& layer, Phase phase,
                        const Work& work, std::vector<TensorId> reads) {
  const bool forward = phase == Phase::forward;
  const TensorId result = builder.activation(layer + (forward ? ".output" : ".input_gradient"),
                                             builder.width(reads.front()));
  builder.emit(layer + (forward ? "/forward" : "/backward"), phase, work, std::move(reads),
               {result});
  return result;
}

TensorId add_elementwise(StepBuilder& builder, const std::string& layer, Phase phase,
                         Elementwise::Function function, std::vector<TensorId> reads) {
  const Elementwise work{function, builder.rows() * builder.width(reads.front())};
  return add_same_shape(builder, layer, phase, work, std::move(reads));
}

}  // namespace stepcast
