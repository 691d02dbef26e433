#include "model/workload/training_step.hpp"

#include <fmt/format.h>

#include <span>

#include "model/ops/clip.hpp"
#include "model/ops/elementwise.hpp"
#include "model/ops/reduction.hpp"
#include "model/ops/row_wise.hpp"
#include "model/ops/update.hpp"
#include "model/workload/experiment.hpp"
#include "model/workload/layers.hpp"
#include "model/workload/step_builder.hpp"

namespace stepcast {
namespace {

std::vector<Layer> with_recomputed_rounds(std::vector<Layer> layers) {
  for (Layer& layer : layers) {
    if (layer.kind == Layer::Kind::repeat) {
      layer.layers = {Layer{.kind = Layer::Kind::recompute, .layers = layer.layers}};
    } else {
      layer.layers = with_recomputed_rounds(std::move(layer.layers));
    }
  }
  return layers;
}

// Adds the loss of the last batch, and its backward pass if anything can use it. Returns the loss.
TensorId add_loss(StepBuilder& builder, const Workload& workload, const Forward& model) {
  using enum RowWise::Function;
  TrainingStep& step = builder.step;
  const bool is_mse = workload.loss == Loss::mse;
  step.outputs = builder.width(model.output.buffer);
  const TensorId targets = builder.add({.name = "batch.targets",
                                        .dtype = is_mse ? builder.dtype() : DType::int32,
                                        .shape = {builder.rows(), is_mse ? step.outputs : 1},
                                        .role = Role::batch});
  step.batches.back().targets = targets;
  const TensorId loss = builder.add({.name = "loss", .dtype = DType::fp32, .role = Role::result});

  const std::string name = fmt::format("loss.{}", enum_name(workload.loss));
  RowWise work{.function = is_mse ? mse : cross_entropy,
               .rows = builder.rows(),
               .columns = step.outputs,
               .share = 1 / real(workload.accumulate),
               .padding = is_mse ? 0 : output_padding(workload.layers, workload.vocabulary)};
  std::vector<TensorId> reads{model.output.buffer, targets};
  std::vector<TensorId> writes{loss};
  if (!is_mse) writes.push_back(builder.statistics(name + ".log_sum_exp", work.rows));
  builder.emit(name + "/forward", Phase::loss, work, reads, writes);
  if (!model.output.needs_gradient) return loss;

  if (!is_mse) reads.push_back(writes.back());
  work.function = is_mse ? mse_backward : cross_entropy_backward;
  const TensorId gradient = builder.activation(name + ".gradient", step.outputs);
  builder.emit(name + "/backward", Phase::backward, work, reads, {gradient});
  model.add_backward(gradient);
  return loss;
}

// One batch, forward and backward. Returns its share of the step's loss.
TensorId add_pass(StepBuilder& builder, const Workload& workload,
                  const std::vector<Layer>& layers) {
  const bool has_tokens = workload.vocabulary > 0;
  const TensorId inputs =
      builder.add({.name = "batch.inputs",
                   .dtype = has_tokens ? DType::int32 : builder.dtype(),
                   .shape = {builder.rows(), has_tokens ? 1 : workload.features},
                   .role = Role::batch});
  builder.step.batches.push_back({.inputs = inputs});
  return add_loss(builder, workload,
                  add_layers(builder, layers, {.buffer = inputs}, workload.vocabulary));
}

// Has the operations from `first` on stand for every pass before the last. Each of those passes
// still has a batch to fetch, and buffers that take memory.
void fold_passes(StepBuilder& builder, std::size_t first, std::int64_t last_pass) {
  TrainingStep& step = builder.step;
  for (Operation& operation : std::span(step.operations).subspan(first))
    operation.count = static_cast<int>(last_pass - typical_pass);
  const Batch batch = step.batches.front();
  for (std::int64_t pass = typical_pass + 1; pass < last_pass; ++pass) {
    builder.start_pass(fmt::format("pass.{}.", pass));
    step.batches.push_back({.inputs = builder.add(step.tensors[batch.inputs]),
                            .targets = builder.add(step.tensors[batch.targets])});
    builder.add(step.tensors[step.loss]);
  }
}

// What gradient clipping and logging start from. The sums stay on the GPU.
std::vector<TensorId> add_sums_of_squares(StepBuilder& builder, Phase phase) {
  std::vector<TensorId> sums;
  for (const Trainable& tensor : builder.step.trainables) {
    const Tensor gradient = builder.step.tensors[tensor.gradient];
    sums.push_back(builder.add({.name = gradient.name + ".squares", .role = Role::result}));
    builder
        .emit(gradient.name + "/statistics", phase,
              Reduction{gradient.elements(), /*squares=*/true}, {tensor.gradient}, {sums.back()})
        .op.dtype = gradient.dtype;
  }
  return sums;
}

// The updates apply the factor as they read the gradients, which spares a pass over those.
TensorId add_clip(StepBuilder& builder, double largest_norm) {
  const std::vector<TensorId> sums = add_sums_of_squares(builder, Phase::optimizer);
  const TensorId factor = builder.add({.name = "clip.factor", .role = Role::result});
  builder
      .emit("clip/factor", Phase::optimizer, Clip{std::ssize(sums), largest_norm}, sums, {factor})
      .op.dtype = DType::fp32;
  return factor;
}

// Gradient descent diverges above 2 / curvature. A linear layer's curvature grows with its
// inputs, and a mean over more outputs dilutes it. AdamW moves every weight by about the rate,
// so a layer's output moves by the rate times its inputs. Language models are trained at rates that
// fall with their width alone, since norms keep their layers from compounding.
double stable_learning_rate(const TrainingStep& step, const Workload& workload) {
  double inputs = 0;
  for (const Trainable& tensor : step.trainables) {
    const Tensor& weights = step.tensors[tensor.weights];
    inputs += weights.fill == Fill::random ? real(weights.columns()) : 1;
  }
  if (workload.optimizer == Optimizer::adamw)
    return std::min(
        1e-3, workload.vocabulary > 0 ? 0.25 / real(workload.layers.front().count) : 0.5 / inputs);
  const double dilution = workload.loss == Loss::mse ? real(step.outputs) : 16;
  return std::min(0.05, 0.1 * dilution / inputs);
}

void add_optimizer(StepBuilder& builder, const Workload& workload) {
  const TrainingStep& step = builder.step;
  if (step.trainables.empty()) return;
  const double rate = workload.learning_rate.value_or(stable_learning_rate(step, workload));
  const bool is_adamw = workload.optimizer == Optimizer::adamw;
  std::optional<TensorId> factor;
  if (workload.clip) factor = add_clip(builder, *workload.clip);

  // The step count lives on the GPU, so that every step launches the very same kernels.
  TensorId count = 0;
  if (is_adamw) {
    count = builder.add({.name = "optimizer.step", .role = Role::optimizer_state});
    builder
        .emit("optimizer.step/update", Phase::optimizer,
              Elementwise{Elementwise::Function::increment, 1}, {count}, {count})
        .op.dtype = DType::fp32;
  }

  for (const Trainable& tensor : step.trainables) {
    const Tensor value = step.tensors[tensor.value];
    std::vector<TensorId> reads{tensor.gradient, tensor.weights};
    std::vector<TensorId> writes{tensor.weights};
    if (is_adamw) {
      for (const char* moment : {".mean", ".variance"}) {
        writes.push_back(builder.add(
            {.name = value.name + moment, .shape = value.shape, .role = Role::optimizer_state}));
        reads.push_back(writes.back());
      }
      reads.push_back(count);
    }
    if (factor) reads.push_back(*factor);
    if (tensor.value != tensor.weights) writes.push_back(tensor.value);
    builder.emit(value.name + "/update", Phase::optimizer,
                 Update{workload.optimizer, value.elements(), rate, builder.widens_gradients()},
                 reads, writes);
  }
}

}  // namespace

TrainingStep expand(const Workload& workload, Repeats repeats) {
  if (workload.experiment) return expand_experiment(workload, *workload.experiment);

  StepBuilder builder(workload.batch, workload.precision, workload.sequence,
                      workload.accumulate > 1);
  builder.packs_qkv = workload.kernels.packed_qkv;
  const std::vector<Layer> layers =
      workload.recompute ? with_recomputed_rounds(workload.layers) : workload.layers;
  const TensorId loss = builder.step.loss = add_pass(builder, workload, layers);
  for (std::int64_t pass = 1; pass < workload.accumulate; ++pass) {
    builder.start_pass(fmt::format("pass.{}.", pass));
    const std::size_t first = builder.step.operations.size();
    const TensorId share = add_pass(builder, workload, layers);
    builder
        .emit("loss/add", Phase::loss, Elementwise{Elementwise::Function::add, 1}, {loss, share},
              {loss})
        .op.dtype = DType::fp32;
    if (repeats == Repeats::folded && pass == typical_pass &&
        workload.accumulate > most_unfolded_passes) {
      fold_passes(builder, first, workload.accumulate - 1);
      pass = workload.accumulate - 2;
    }
  }
  builder.start_pass("");
  if (workload.pipeline.grad_stats != GradStats::none && !workload.clip)
    add_sums_of_squares(builder, Phase::log);
  add_optimizer(builder, workload);
  return std::move(builder.step);
}

}  // namespace stepcast
