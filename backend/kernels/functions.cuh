#pragma once

// What is done to single values. Generated kernels hold this text too, so it includes nothing.

namespace stepcast {

constexpr int warp_size = 32;
constexpr float log2_e = 1.44269504F;

struct Sum {
  static constexpr float identity = 0;
  __device__ float operator()(float a, float b) const { return a + b; }
};

struct Max {
  static constexpr float identity = -0x1.FFFFFEp127F;  // the lowest float
  __device__ float operator()(float a, float b) const { return fmaxf(a, b); }
};

// Over each run of so many lanes.
template <class Combine, int Lanes = warp_size>
__device__ float warp_reduce(float value) {
  for (int distance = Lanes / 2; distance > 0; distance /= 2) {
    value = Combine{}(value, __shfl_xor_sync(~0U, value, distance));
  }
  return value;
}

__device__ inline unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

// exp2f takes three more instructions, to keep results so small that they add nothing to a sum.
__device__ inline float two_to_the(float exponent) {
  float power = 0;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(exponent));
  return power;
}

__device__ inline float exponential(float x) { return two_to_the(x * log2_e); }

// Without the steps that keep a tiny result either.
__device__ inline float inverse_of(float x) {
  float inverse = 0;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(x));
  return inverse;
}

// Written so that a NaN passes through, as it does in PyTorch.
struct Relu {
  __device__ float operator()(float x) const { return x < 0 ? 0 : x; }
};

struct ReluBackward {
  __device__ float operator()(float dy, float y) const { return y <= 0 ? 0 : dy; }
};

__device__ inline float normal_distribution(float x) { return 0.5F * (1 + erff(x * 0.70710678F)); }
__device__ inline float normal_density(float x) { return 0.39894228F * __expf(-0.5F * x * x); }

struct Gelu {
  __device__ float operator()(float x) const { return x * normal_distribution(x); }
};

struct GeluBackward {
  __device__ float operator()(float dy, float x) const {
    return dy * (normal_distribution(x) + x * normal_density(x));
  }
};

__device__ inline float sigmoid(float x) { return inverse_of(1 + exponential(-x)); }

// (1 + tanh(u)) / 2 is sigmoid(2u), which takes one exponential.
constexpr float gelu_linear = 1.5957691F;
constexpr float gelu_cubic = 0.044715F * gelu_linear;

__device__ inline float gelu_gate(float x) {
  return inverse_of(1 + two_to_the(x * (-log2_e * gelu_linear - log2_e * gelu_cubic * (x * x))));
}

struct GeluTanh {
  __device__ float operator()(float x) const { return x * gelu_gate(x); }
};

struct GeluTanhBackward {
  __device__ float operator()(float dy, float x) const {
    const float gate = gelu_gate(x);
    return dy * gate * (1 + (x - x * gate) * (gelu_linear + 3 * gelu_cubic * (x * x)));
  }
};

struct Silu {
  __device__ float operator()(float x) const { return x * sigmoid(x); }
};

struct SiluBackward {
  __device__ float operator()(float dy, float x) const {
    const float gate = sigmoid(x);
    return dy * gate * (1 + x * (1 - gate));
  }
};

struct Multiply {
  __device__ float operator()(float a, float b) const { return a * b; }
};

struct Add {
  __device__ float operator()(float a, float b) const { return a + b; }
};

// A cast to fp8 leaves room for values that are this many times the expected magnitude, and clips
// any beyond. An expectation falls by no more than the decay in a step.
constexpr float fp8_headroom = 4;
constexpr float fp8_decay = 0.5F;
constexpr float fp8_least_expected = 1e-20F;
constexpr int largest_fp8 = 448;
constexpr int largest_e5m2 = 57344;

__device__ inline float fp8_factor(float expected, int largest) {
  return expected * (fp8_headroom / largest);
}

struct Cast {
  __device__ float operator()(float x) const { return x; }
};

struct Increment {
  __device__ float operator()(float x) const { return x + 1; }
};

struct FlagNan {
  __device__ float operator()(float x, float flag) const { return isfinite(x) ? flag : 1; }
};

}  // namespace stepcast
