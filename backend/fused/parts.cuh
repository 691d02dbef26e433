// The parts of a generated kernel, each named as in model/op.hpp. Each takes the row, its reads,
// its results, and then any constants. Those that sum over rows add to their results.

namespace stepcast {

using In = const Values&;

__device__ Values standardised(In x, float mean, float inverse_deviation) {
  return each([=](float value) { return (value - mean) * inverse_deviation; }, x);
}

__device__ Values times(In a, In b) { return each(Multiply{}, a, b); }

__device__ void relu(Row&, In x, Values& y) { y = each(Relu{}, x); }
__device__ void gelu(Row&, In x, Values& y) { y = each(Gelu{}, x); }
__device__ void add(Row&, In a, In b, Values& sum) { sum = each(Add{}, a, b); }
__device__ void silu(Row&, In x, Values& y) { y = each(Silu{}, x); }
__device__ void gelu_tanh(Row&, In x, Values& y) { y = each(GeluTanh{}, x); }
__device__ void multiply(Row&, In a, In b, Values& product) { product = times(a, b); }
__device__ void silu_backward(Row&, In dy, In x, Values& dx) { dx = each(SiluBackward{}, dy, x); }
__device__ void gelu_tanh_backward(Row&, In dy, In x, Values& dx) {
  dx = each(GeluTanhBackward{}, dy, x);
}
__device__ void relu_backward(Row&, In dy, In y, Values& dx) { dx = each(ReluBackward{}, dy, y); }
__device__ void gelu_backward(Row&, In dy, In x, Values& dx) { dx = each(GeluBackward{}, dy, x); }

// Templates, since GPUs before Ada have no such instructions. Values beyond the range are clipped.
template <int Largest>
__device__ void quantise(In x, float expected, Narrow& y) {
  const float inverse = 1 / fp8_factor(expected, Largest);
  for (int i = 0; i + 1 < held; i += 2) {
    unsigned short& pair = y.of[i / pack].of[i % pack / 2];
    if constexpr (Largest == largest_fp8) {
      asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;"
          : "=h"(pair)
          : "f"(x[i + 1] * inverse), "f"(x[i] * inverse));
    } else {
      asm("cvt.rn.satfinite.e5m2x2.f32 %0, %1, %2;"
          : "=h"(pair)
          : "f"(x[i + 1] * inverse), "f"(x[i] * inverse));
    }
  }
}

template <int Largest = largest_fp8>
__device__ void to_fp8(Row&, In x, float expected, Narrow& y) {
  quantise<Largest>(x, expected, y);
}

template <int Largest = largest_e5m2>
__device__ void to_e5m2(Row&, In x, float expected, Narrow& y) {
  quantise<Largest>(x, expected, y);
}

__device__ void normalise(Row&, In x, In weight, In bias, float mean, float inverse_deviation,
                          Values& y) {
  y = each([](float n, float w, float b) { return fmaf(n, w, b); },
           standardised(x, mean, inverse_deviation), weight, bias);
}

__device__ void layernorm(Row& row, In x, In weight, In bias, Values& y, float& mean,
                          float& inverse_deviation, float epsilon) {
  mean = along_row<Sum>(row, x) * (1.0F / columns);
  const Values centred = standardised(x, mean, 1);
  inverse_deviation =
      rsqrtf(along_row<Sum>(row, times(centred, centred)) * (1.0F / columns) + epsilon);
  normalise(row, x, weight, bias, mean, inverse_deviation, y);
}

// With g = dy × weight and n the normalised x: dx = (g − mean(g) − n × mean(g × n)) / deviation.
__device__ void layernorm_backward(Row& row, In dy, In x, In weight, float mean,
                                   float inverse_deviation, Values& dx) {
  const Values g = times(dy, weight);
  const Values n = standardised(x, mean, inverse_deviation);
  const float2 sums = along_row<Sum>(row, g, times(g, n));
  const float mean_g = sums.x * (1.0F / columns);
  const float mean_gn = sums.y * (1.0F / columns);
  dx = each([=](float g, float n) { return (g - mean_g - n * mean_gn) * inverse_deviation; }, g, n);
}

__device__ void rescale(Row&, In x, In weight, float inverse_deviation, Values& y) {
  y = times(standardised(x, 0, inverse_deviation), weight);
}

__device__ void rmsnorm(Row& row, In x, In weight, Values& y, float& inverse_deviation,
                        float epsilon) {
  inverse_deviation = rsqrtf(along_row<Sum>(row, times(x, x)) * (1.0F / columns) + epsilon);
  rescale(row, x, weight, inverse_deviation, y);
}

__device__ void rmsnorm_backward(Row& row, In dy, In x, In weight, float inverse_deviation,
                                 Values& dx) {
  const Values g = times(dy, weight);
  const Values n = standardised(x, 0, inverse_deviation);
  const float mean_gn = along_row<Sum>(row, times(g, n)) * (1.0F / columns);
  dx = each([=](float g, float n) { return (g - n * mean_gn) * inverse_deviation; }, g, n);
}

__device__ void bias_gradient(Row& row, In dy, Values& dbias) {
  if (row.exists()) dbias = each(Add{}, dbias, dy);
}

__device__ void layernorm_gradients(Row& row, In dy, In x, float mean, float inverse_deviation,
                                    Values& dweight, Values& dbias) {
  bias_gradient(row, times(dy, standardised(x, mean, inverse_deviation)), dweight);
  bias_gradient(row, dy, dbias);
}

__device__ void rmsnorm_gradient(Row& row, In dy, In x, float inverse_deviation, Values& dweight) {
  bias_gradient(row, times(dy, standardised(x, 0, inverse_deviation)), dweight);
}

__device__ void mse(Row& row, In y, In targets, float& loss, float share) {
  const Values error = each([](float got, float wanted) { return got - wanted; }, y, targets);
  loss += over_thread<Sum>(row, times(error, error)) * (share / row.elements);
}

__device__ void mse_backward(Row& row, In y, In targets, Values& dy, float share) {
  const float scale = 2 * share / row.elements;
  dy = each([=](float got, float wanted) { return (got - wanted) * scale; }, y, targets);
}

__device__ Values one_hot(int label) {
  Values values;
#pragma unroll
  for (int i = 0; i < held; ++i) values[i] = column_of(i) == label ? 1 : 0;
  return values;
}

__device__ Values exp_less(In x, float offset) {
  return each([=](float value) { return __expf(value - offset); }, x);
}

// Padding becomes the lowest float, so its share of the softmax, and its gradient, are zero.
__device__ Values without_padding(In padded, int padding) {
  Values logits;
#pragma unroll
  for (int i = 0; i < held; ++i)
    logits[i] = padding == 0 || column_of(i) < columns - padding ? padded[i] : Max::identity;
  return logits;
}

__device__ void cross_entropy(Row& row, In padded, int label, float& loss, float& log_sum_exp,
                              float share, int padding) {
  const Values logits = without_padding(padded, padding);
  const float largest = along_row<Max>(row, logits);
  const float2 sums = along_row<Sum>(row, exp_less(logits, largest), times(logits, one_hot(label)));
  log_sum_exp = largest + logf(sums.x);
  if (row.exists() && threadIdx.x == 0)
    loss += (log_sum_exp - sums.y) * (share * columns / row.elements);
}

__device__ void cross_entropy_backward(Row& row, In padded, int label, float log_sum_exp,
                                       Values& dlogits, float share, int padding) {
  const float scale = share * columns / row.elements;
  dlogits = each([=](float softmax, float hot) { return (softmax - hot) * scale; },
                 exp_less(without_padding(padded, padding), log_sum_exp), one_hot(label));
}

}  // namespace stepcast
