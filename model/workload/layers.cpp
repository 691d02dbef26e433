// Each layer as the kernels that eager PyTorch would launch for it, forward and backward.

#include "model/workload/layers.hpp"

#include <ranges>

#include "model/ops/column_sum.hpp"
#include "model/ops/elementwise.hpp"
#include "model/ops/row_wise.hpp"
#include "model/ops/strided_copy.hpp"
#include "model/workload/recomputation.hpp"
#include "model/workload/transformer_layers.hpp"

namespace stepcast {
namespace {

Forward add_layernorm(StepBuilder& builder, const std::string& name, double epsilon, Activation x) {
  const std::int64_t rows = builder.rows();
  const std::int64_t width = builder.width(x.buffer);
  const Trainable weight = builder.trainable(name + ".weight", 1, width, Fill::ones);
  const Trainable bias = builder.trainable(name + ".bias", 1, width, Fill::zeros);
  const TensorId y = builder.activation(name + ".output", width);
  const TensorId mean = builder.statistics(name + ".mean", rows);
  const TensorId inverse_deviation = builder.statistics(name + ".inverse_deviation", rows);
  builder.emit(name + "/forward", Phase::forward,
               RowWise{RowWise::Function::layernorm, rows, width, epsilon},
               {x.buffer, weight.value, bias.value}, {y, mean, inverse_deviation});

  const auto add_backward = [=, &builder](TensorId dy) {
    Gradient dx;
    if (x.needs_gradient) {
      dx = builder.activation(name + ".input_gradient", width);
      builder.emit(name + "/backward.input", Phase::backward,
                   RowWise{RowWise::Function::layernorm_backward, rows, width},
                   {dy, x.buffer, weight.value, mean, inverse_deviation}, {*dx});
    }
    builder.emit_gradients(name + "/backward.weight",
                           ColumnSum{ColumnSum::Function::layernorm_gradients, rows, width},
                           {dy, x.buffer, mean, inverse_deviation}, {weight, bias});
    return dx;
  };
  return {.output = {.buffer = y, .needs_gradient = true}, .add_backward = add_backward};
}

Forward add_nonlinearity(StepBuilder& builder, const std::string& name,
                         Elementwise::Function function, Elementwise::Function slope,
                         Activation x) {
  const TensorId y = add_elementwise(builder, name, Phase::forward, function, {x.buffer});
  // ReLU's slope follows from its output, which lets its input go early.
  const TensorId kept = function == Elementwise::Function::relu ? y : x.buffer;
  const auto add_backward = [=, &builder](TensorId dy) -> Gradient {
    if (!x.needs_gradient) return std::nullopt;
    return add_elementwise(builder, name, Phase::backward, slope, {dy, kept});
  };
  return {.output = {.buffer = y, .needs_gradient = x.needs_gradient},
          .add_backward = add_backward};
}

Forward add_opaque(StepBuilder& builder, const std::string& name, Activation x) {
  const StridedCopy copy{builder.rows() * builder.width(x.buffer)};
  const TensorId y = add_same_shape(builder, name, Phase::forward, copy, {x.buffer});
  const auto add_backward = [=, &builder](TensorId dy) -> Gradient {
    if (!x.needs_gradient) return std::nullopt;
    return add_same_shape(builder, name, Phase::backward, copy, {dy});
  };
  return {.output = {.buffer = y, .needs_gradient = x.needs_gradient},
          .add_backward = add_backward};
}

// One forward pass through a model.
class Walk {
 public:
  Walk(StepBuilder& builder, std::int64_t vocabulary)
      : builder_(builder), vocabulary_(vocabulary) {}

  Forward add_rounds(const std::vector<Layer>& layers, std::int64_t rounds, Activation x) {
    std::vector<Forward> passes;
    for (std::int64_t round = 0; round < rounds; ++round) {
      for (const Layer& layer : layers) x = passes.emplace_back(add_layer(layer, x)).output;
    }
    return in_turn(std::move(passes));
  }

 private:
  Forward add_layer(const Layer& layer, Activation x) {
    using enum Layer::Kind;
    if (layer.kind == repeat) return add_rounds(layer.layers, layer.count, x);
    if (layer.kind == residual) return add_residual(layer.layers, x);
    if (layer.kind == recompute) return add_recomputed(layer.layers, x);

    const std::string name = builder_.next_layer_name(layer.kind);
    using Function = Elementwise::Function;
    const auto bend = [&](Function function, Function slope) {
      return add_nonlinearity(builder_, name, function, slope, x);
    };
    switch (layer.kind) {
      case linear: return Projection(builder_, name, layer.count, layer.bias, x).alone();
      case layernorm: return add_layernorm(builder_, name, layer.epsilon, x);
      case rmsnorm: return add_rmsnorm(builder_, name, builder_.width(x.buffer), layer.epsilon, x);
      case relu: return bend(Function::relu, Function::relu_backward);
      case gelu: return bend(Function::gelu, Function::gelu_backward);
      case gelu_tanh: return bend(Function::gelu_tanh, Function::gelu_tanh_backward);
      case silu: return bend(Function::silu, Function::silu_backward);
      case swiglu: return add_swiglu(builder_, name, layer, x);
      case attention: return add_attention(builder_, name, layer, x);
      case positions: return add_positions(builder_, name, layer.count, x);
      case embedding:
        embedding_ = table_of_tokens(name, layer.count);
        return add_embedding(builder_, name, embedding_, x);
      case head: {
        const Trainable table =
            layer.tied ? embedding_ : table_of_tokens(name, builder_.width(x.buffer));
        return Projection(builder_, name, table, std::nullopt, x).alone();
      }
      default: return add_opaque(builder_, name, x);
    }
  }

  Trainable table_of_tokens(const std::string& layer, std::int64_t width) {
    const std::int64_t rows = padded_vocabulary(vocabulary_);
    return builder_.trainable(layer + ".weight", rows, width, Fill::random, rows - vocabulary_);
  }

  // y = x + layers(x)
  Forward add_residual(const std::vector<Layer>& layers, Activation x) {
    using enum Elementwise::Function;
    const Forward body = add_rounds(layers, 1, x);
    const std::string name = builder_.next_layer_name(Layer::Kind::residual);
    const TensorId y =
        add_elementwise(builder_, name, Phase::forward, add, {x.buffer, body.output.buffer});

    const auto add_backward = [=, &builder = builder_](TensorId dy) -> Gradient {
      const Gradient through_body = body.add_backward(dy);
      if (!through_body) return std::nullopt;
      return add_elementwise(builder, name, Phase::backward, add, {dy, *through_body});
    };
    return {.output = {.buffer = y, .needs_gradient = body.output.needs_gradient},
            .add_backward = add_backward};
  }

  Forward add_recomputed(const std::vector<Layer>& layers, Activation x) {
    const std::size_t first = builder_.step.operations.size();
    ++recomputed_depth_;
    Forward body = add_rounds(layers, 1, x);
    return recomputed(builder_, first, --recomputed_depth_, std::move(body));
  }

  StepBuilder& builder_;
  std::int64_t vocabulary_;
  Trainable embedding_;
  int recomputed_depth_ = 0;
};

// The last layer that sets the width of the output; null if all keep their input's.
const Layer* last_to_set_width(const std::vector<Layer>& layers) {
  using enum Layer::Kind;
  for (const Layer& layer : std::views::reverse(layers)) {
    if (layer.kind == linear || layer.kind == swiglu || layer.kind == head) return &layer;
    if (layer.kind == residual) continue;
    if (const Layer* inner = last_to_set_width(layer.layers)) return inner;
  }
  return nullptr;
}

}  // namespace

Forward add_layers(StepBuilder& builder, const std::vector<Layer>& layers, Activation input,
                   std::int64_t vocabulary) {
  return Walk(builder, vocabulary).add_rounds(layers, 1, input);
}

std::int64_t output_padding(const std::vector<Layer>& layers, std::int64_t vocabulary) {
  const Layer* last = last_to_set_width(layers);
  const bool is_head = last != nullptr && last->kind == Layer::Kind::head;
  return is_head ? padded_vocabulary(vocabulary) - vocabulary : 0;
}

}  // namespace stepcast
