#pragma once

// The miniature's operators, with PyTorch's names, autocast rules and backward formulas.

#include "sim/import/eager/exchanges.hpp"

namespace stepcast::eager {

// ---- Views, and copies where a view cannot do

Value view(const Value& x, Shape shape);
Value transpose(const Value& x, std::size_t first, std::size_t second);
Value contiguous(const Value& x);
Value to(const Value& x, DType dtype);
Value expand(const Value& x, Shape shape);
// Along the last dimension.
Value slice(const Value& x, std::int64_t length, std::int64_t step = 1);
Values split(const Value& x, const Shape& lengths);
Value cat(const Values& parts);

// ---- Arithmetic. A number's value changes no kernel, so none is given.

Value operator+(const Value& a, const Value& b);
Value operator-(const Value& a, const Value& b);
Value operator*(const Value& a, const Value& b);
Value operator-(const Value& x);
Value plus_number(const Value& x);
Value times_number(const Value& x);
Value pow(const Value& x);
Value rsqrt(const Value& x);
Value mean_of_rows(const Value& x);
Value sum(const Value& x, const Shape& shape);
Value masked_fill(const Value& x, const Value& mask);

enum class Function { relu, gelu, silu, tanh, sigmoid };
Value apply(Function function, const Value& x);
Value dropout(const Value& x, bool is_on);

// A library's fused kernel, and one for its backward pass, which reads `kept` and the gradient.
struct FusedOperator {
  std::string_view name;
  Shape shape;  // of its result, if that is not its first input's
  std::optional<DType> dtype;
  Values kept;
  bool keeps_result = false;
  AtenOperator::Arithmetic arithmetic = AtenOperator::Arithmetic::plain;
  double read_share = 1;  // of its inputs; a causal mask lets it skip half
};
Value fused(const FusedOperator& op, const Values& inputs);

// As autocast takes a GEMM's operands, and those of an operator that needs fp32.
Value narrowed(const Value& x);
Value widened(const Value& x);

// ---- Layers

struct LinearOptions {
  bool in_fp8 = false;
  // Of Megatron's column-parallel layer. It enters the split itself, so that the backward pass's
  // collectives run beside its GEMMs.
  std::optional<TensorSplit> enters;
};

// The weight is [outputs, inputs].
Value linear(const Value& x, const Value& weight, const Value& bias = {},
             const LinearOptions& options = {});
Value bmm(const Value& a, const Value& b);
// The weights are [groups, outputs, inputs], and the groups share out the rows.
Value grouped_linear(const Value& input, const Value& weights);

Value layer_norm(const Value& x, const Value& weight, const Value& bias);
Value rms_norm(const Value& x, const Value& weight);
Value softmax(const Value& input, bool is_logarithm = false);
Value cross_entropy(const Value& logits, const Value& labels);

// Of linear(hidden, head), a chunk of tokens at a time. Each chunk's gradients are taken at once.
Value chunked_cross_entropy(const Value& hidden, const Value& head);
Value embedding(const Value& weight, const Value& indices);
// x[indices], which has so many rows.
Value rows_of(const Value& x, std::int64_t rows);

struct AttentionOptions {
  Value mask;  // with none, it is causal
  bool has_dropout = false;
  bool prefers_flash = false;
  RankGroup ring;  // among which the sequence is shared out
};

// scaled_dot_product_attention, of [batch, heads, sequence, size].
Value attention(const Value& q, const Value& k, const Value& v, const AttentionOptions& options);

// Operators on a few numbers for each token, which only make indices or masks.
void small_kernels(Torch& torch, int count, double elements);
// .item()
void read_on_cpu(Torch& torch);

}  // namespace stepcast::eager
