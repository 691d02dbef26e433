// The miniature's operators that call a library, or have kernels of their own.

#include "sim/import/eager/kernels.hpp"
#include "sim/import/eager/operators.hpp"

namespace stepcast::eager {
namespace {

Value flipped(Value matrix) {
  if (!matrix) return matrix;
  const std::size_t last = matrix.shape.size() - 1;
  std::swap(matrix.shape[last - 1], matrix.shape[last]);
  std::swap(matrix.strides[last - 1], matrix.strides[last]);
  return matrix;
}

// cuBLAS takes a matrix or its transpose, and no other layout.
Value for_gemm(const Value& matrix) {
  const bool is_ready = matrix.strides.back() == 1 || flipped(matrix).strides.back() == 1;
  return is_ready && !contains(matrix.strides, 0) ? matrix.detached() : contiguous_copy(matrix);
}

// Scaled by its largest magnitude, as torchao does it.
Value scaled_to_fp8(const Value& x) {
  if (Torch& torch = torch_of(x); torch.has_fused_casts) {
    realize(x);
    const Bytes narrow = size_of(DType::fp8) * x.elements();
    launch_streaming(torch, "fused::cast_transpose", x.elements(), narrow * 2, narrow * 2);
    return empty(torch, x.shape, DType::fp8);
  }
  const Value scale = sum_to(elementwise("aten::abs", {x}), {}, "aten::amax");
  small_kernels(torch_of(x), 4, 1);
  const Value scaled = elementwise("aten::mul", {copy_as(x, DType::fp32), scale});
  return copy_as(elementwise("aten::clamp", {scaled}), DType::fp8);
}

// Both of an fp8 GEMM's operands need k along their rows.
Value multiply(const Value& a, const Value& b, const Value& bias = {}) {
  if (a.dtype != DType::fp8) return gemm(a, b, bias);
  const auto along_k = [](const Value& rows) {
    return rows.strides.back() == 1 || torch_of(rows).has_fused_casts ? rows
                                                                      : contiguous_copy(rows);
  };
  const Value product = gemm(along_k(a), flipped(along_k(flipped(b))));
  return bias ? elementwise("aten::add", {product, bias}) : product;
}

// Of the input and of the weights. The input is gathered again beside the first GEMM, and its
// gradient is summed beside the second.
std::pair<Value, Value> split_gradients(const TensorSplit& split, const Value& gradient,
                                        const Value& weights, const Value& own_rows) {
  TraceWriter& trace = torch_of(gradient).trace;
  Pending gathering;
  Pending summing;
  const Value rows = split.gathered(own_rows, gathering);
  if (!split.overlaps) trace.wait_for(gathering);
  const Value partial = multiply(gradient, weights);
  const Value of_input = split.summed(partial, summing);
  trace.wait_for(split.overlaps ? gathering : summing);
  const Value of_weights = multiply(flipped(gradient), rows);
  trace.wait_for(summing);
  return {of_input, of_weights};
}

Value grouped_gemm(const Value& a, const Value& b, std::int64_t groups, const Shape& shape) {
  Torch& torch = torch_of(a);
  const auto scope = open_operator(torch, "aten::_grouped_mm", {a, b}, {{"int", {{groups}}}});
  torch.trace.launch("prepare_grouped_gemm_data", 1, 8);
  torch.trace.launch(torch.uses_tf32 ? "cutlass_grouped_gemm_tf32" : "cutlass_grouped_gemm");
  return empty(torch, shape, a.dtype);
}

Value norm(const char* name, const char* backward_name, const Value& input, const Value& weight,
           const Value& bias) {
  const Value x = contiguous(input);
  Values operands{x};
  if (weight) operands.push_back(weight);
  return tracked(
      "NativeLayerNormBackward0", {x, weight, bias},
      by_rows(name, "vectorized_layer_norm_kernel", 128, operands),
      [=, kept = saved(x), trains = weight.node != nullptr](Values& gradients) {
        Torch& torch = torch_of(kept);
        const Values both{
            gradients[0].is_contiguous() ? gradients[0] : contiguous_copy(gradients[0]), kept};
        Values results{
            by_rows(backward_name, "layer_norm_grad_input_kernel_vectorized", 128, both), {}, {}};
        if (!trains) return results;
        const Shape row{kept.shape.back()};
        if (torch.is_compiled) {
          results[1] = results[2] = sum_to(elementwise("aten::mul", both), row);
          return results;
        }
        const auto scope = open_operator(torch, backward_name, both);
        torch.trace.launch("GammaBetaBackwardCUDAKernelTemplate", real(row[0]) / 32, 1024);
        results[1] = results[2] = empty(torch, row, kept.dtype);
        return results;
      });
}

// Each sorts the indices, and then adds up the gradients of equal ones.
void sort_indices(Torch& torch, double count) {
  for (int pass = 0; pass < 4; ++pass)
    torch.trace.launch("DeviceRadixSortOnesweepKernel", count / 4096, 384);
  for (int helper = 0; helper < 4; ++helper)
    torch.trace.launch("DeviceScanKernel", count / 1024, 128);
}

Value gathered(std::string_view name, const Value& x, Shape shape) {
  Torch& torch = torch_of(x);
  if (torch.is_compiled) {
    realize(x);
    Value result = formula(torch, std::move(shape), x.dtype);
    result.buffer->inputs = {x.buffer};
    return result;
  }
  const auto scope = open_operator(torch, name, {x});
  torch.trace.add_small_operators(4);
  Value result = empty(torch, std::move(shape), x.dtype);
  torch.trace.launch("vectorized_gather_kernel", result.buffer->size.value / (16 * 256), 256);
  return result;
}

}  // namespace

Value linear(const Value& x, const Value& weight, const Value& bias, const LinearOptions& options) {
  Torch& torch = torch_of(x);
  TraceWriter::Position start = torch.trace.position();
  const bool was_on = torch.trace.is_on;
  torch.trace.is_on = was_on && !torch.is_compiled;
  const auto scope = torch.trace.open("aten::linear");
  torch.trace.add_small_operators(torch.autocast ? 5 : 4);
  torch.trace.is_on = was_on;

  const Value b = narrowed(bias);
  const Value w = narrowed(weight);
  const std::int64_t width = x.shape.back();
  const Value rows = view(narrowed(x), {std::llround(x.elements()) / width, width});
  const auto operand = [in_fp8 = options.in_fp8](const Value& value) {
    return in_fp8 ? scaled_to_fp8(value.detached()) : for_gemm(value);
  };
  const TensorSplit split = options.enters.value_or(TensorSplit{});
  const Value own_rows = operand(rows);
  Pending gathering;
  const Value a = split.gathered(own_rows, gathering);
  torch.trace.wait_for(gathering);
  const Value columns = options.in_fp8 ? operand(w) : w;
  if (torch.is_compiled) {
    realize(a);
    launch_fused(torch);
    start = torch.trace.position();
  }

  const Values kept{rows.node ? saved(columns) : Value{}, w.node ? saved(own_rows) : Value{}};
  const Value product = tracked(
      "MmBackward0", {rows, w, b},
      kept_or(torch, /*is_gemm=*/true, [&] { return multiply(a, flipped(columns.detached()), b); }),
      [kept, operand, split, has_bias = b.node != nullptr, &torch](Values& gradients) {
        const Value gradient = operand(gradients[0]);
        if (!torch.is_compiled) torch.trace.add_small_operators(14);
        Values results{{}, {}, has_bias ? gradients[0] : Value{}};
        if (split.group.ranks > 1) {
          std::tie(results[0], results[1]) = split_gradients(split, gradient, kept[0], kept[1]);
          return results;
        }
        if (kept[1]) results[1] = multiply(flipped(gradient), kept[1]);
        if (kept[0]) results[0] = multiply(gradient, kept[0]);
        return results;
      });
  if (kept[0] || kept[1]) torch.last_save = start;  // it saves before it multiplies
  Shape shape = x.shape;
  shape[shape.size() - 2] *= a.shape[0] / rows.shape[0];
  shape.back() = weight.shape.front();
  return view(product, shape);
}

Value bmm(const Value& a, const Value& b) {
  const Values inputs{narrowed(a), narrowed(b)};
  const Values kept{saved(for_gemm(inputs[0])), saved(for_gemm(inputs[1]))};
  return tracked("BmmBackward0", inputs, gemm(kept[0], kept[1]), [kept](Values& gradients) {
    const Value gradient = for_gemm(gradients[0]);
    return Values{gemm(gradient, flipped(kept[1])), gemm(flipped(kept[0]), gradient)};
  });
}

Value grouped_linear(const Value& input, const Value& weights) {
  const Value x = to(input, weights.dtype);
  const std::int64_t groups = weights.shape[0];
  const Values kept{saved(weights), weights.node ? saved(x) : Value{}};
  return tracked("GroupedMmBackward0", {x, weights},
                 grouped_gemm(x, flipped(weights), groups, {x.shape[0], weights.shape[1]}),
                 [kept, groups, shape = x.shape](Values& gradients) {
                   const Value of_weights =
                       kept[1] ? grouped_gemm(flipped(gradients[0]), kept[1], groups, kept[0].shape)
                               : Value{};
                   return Values{grouped_gemm(gradients[0], kept[0], groups, shape), of_weights};
                 });
}

Value layer_norm(const Value& x, const Value& weight, const Value& bias) {
  return norm("aten::native_layer_norm", "aten::native_layer_norm_backward", widened(x), weight,
              bias);
}

Value rms_norm(const Value& x, const Value& weight) {
  return norm("aten::_fused_rms_norm", "aten::_fused_rms_norm_backward", widened(x), weight, {});
}

Value softmax(const Value& input, bool is_logarithm) {
  const Value x = widened(input);
  const bool is_long = x.shape.back() > 8192;
  const Value result = by_rows(is_logarithm ? "aten::_log_softmax" : "aten::_softmax",
                               is_long ? "cunn_SoftMaxForward" : "softmax_warp_forward", 1024, {x});
  return tracked("SoftmaxBackward0", {x}, result, [=, kept = saved(result)](Values& gradients) {
    return Values{by_rows(
        is_logarithm ? "aten::_log_softmax_backward_data" : "aten::_softmax_backward_data",
        is_long ? "cunn_SoftMaxBackward" : "softmax_warp_backward", 512, {gradients[0], kept})};
  });
}

Value cross_entropy(const Value& logits, const Value& labels) {
  Torch& torch = torch_of(logits);
  const Value likelihoods = softmax(logits, /*is_logarithm=*/true);
  const auto launch = [&torch, labels](const char* name) {
    const auto scope = open_operator(torch, name, {labels});
    torch.trace.launch("nll_loss_reduce_cuda_kernel_2d", 1, 256);
  };
  launch("aten::nll_loss_forward");
  return tracked("NllLossBackward0", {likelihoods}, empty(torch, {}, DType::fp32),
                 [launch, &torch, kept = saved(likelihoods)](Values& /*gradients*/) {
                   Value gradient = zeros(torch, kept.shape, kept.dtype);
                   launch("aten::nll_loss_backward");
                   return Values{std::move(gradient)};
                 });
}

Value chunked_cross_entropy(const Value& hidden, const Value& head) {
  Torch& torch = torch_of(hidden);
  const Values inputs{narrowed(hidden), narrowed(head)};
  for (const Value& input : inputs) realize(input);
  const Uncompiled eager(torch);
  const Value weights = inputs[1].detached();
  const std::int64_t width = hidden.shape.back();
  const std::int64_t tokens = std::llround(hidden.elements()) / width;
  const Value of_head = zeros(torch, head.shape, weights.dtype);
  Value of_logits;
  for (std::int64_t done = 0; done < tokens; done += loss_chunk) {
    Value rows = view(inputs[0].detached(), {tokens, width});
    rows.shape[0] = std::min(loss_chunk, tokens - done);
    const Value logits = gemm(rows, flipped(weights));
    launch_streaming(torch, "triton_fused", logits.elements(), logits.buffer->size * 2,
                     logits.buffer->size);
    of_logits = empty(torch, logits.shape, logits.dtype);
    gemm(of_logits, weights);
    gemm(flipped(of_logits), rows);
  }
  return tracked("HeadLossBackward", inputs, empty(torch, {}, DType::fp32),
                 [of_head, of_hidden = empty(torch, hidden.shape, weights.dtype)](Values&) {
                   return Values{elementwise("aten::mul", {of_hidden}),
                                 elementwise("aten::mul", {of_head})};
                 });
}

Value embedding(const Value& weight, const Value& indices) {
  Shape shape = indices.shape;
  shape.push_back(weight.shape.back());
  return tracked("EmbeddingBackward0", {weight}, gathered("aten::gather", weight, shape),
                 [table = weight.shape](Values& gradients) {
                   Torch& torch = torch_of(gradients[0]);
                   const double tokens = gradients[0].elements() / real(table.back());
                   const Value result = zeros(torch, table, gradients[0].dtype);
                   realize(result);
                   const auto scope =
                       open_operator(torch, "aten::embedding_dense_backward", gradients);
                   sort_indices(torch, tokens);
                   for (const char* kernel : {"compute_grad_weight", "sum_and_scatter"})
                     torch.trace.launch(kernel, gradients[0].elements() / 1024, 1024);
                   return Values{result};
                 });
}

Value rows_of(const Value& x, std::int64_t rows) {
  return tracked("IndexBackward0", {x}, gathered("aten::index", x, {rows, x.shape.back()}),
                 [shape = x.shape](Values& gradients) {
                   Torch& torch = torch_of(gradients[0]);
                   const Value gradient =
                       gradients[0].is_contiguous() ? gradients[0] : contiguous_copy(gradients[0]);
                   const Value result = zeros(torch, shape, gradient.dtype);
                   small_kernels(torch, 6, real(gradient.shape[0]));
                   const auto scope =
                       open_operator(torch, "aten::_index_put_impl_", {result, gradient});
                   sort_indices(torch, real(gradient.shape[0]));
                   torch.trace.launch("indexing_backward_kernel", gradient.elements() / 512, 128);
                   return Values{result};
                 });
}

}  // namespace stepcast::eager
