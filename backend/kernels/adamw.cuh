#pragma once

// Generated kernels hold this text too, with the constants before it.

#include "backend/kernels/functions.cuh"
#include "model/ops/update.hpp"

namespace stepcast {

// What one step of AdamW does to each weight.
struct AdamWStep {
  float step_size;
  float variance_scale;
  float kept;  // of a weight, by the decay

  // The moments start at zero, and after t steps have reached 1 − betaᵗ of their size.
  __device__ AdamWStep(float rate, float steps)
      : step_size(rate * inverse_of(-expm1f(steps * log1pf(float{adamw::beta1 - 1})))),
        variance_scale(inverse_of(-expm1f(steps * log1pf(float{adamw::beta2 - 1})))),
        kept(1 - rate * float{adamw::weight_decay}) {}

  __device__ void operator()(float gradient, float& weight, float& mean, float& variance) const {
    mean += float{1 - adamw::beta1} * (gradient - mean);
    variance += float{1 - adamw::beta2} * (gradient * gradient - variance);
    float deviation = 0;
    asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(deviation) : "f"(variance * variance_scale));
    weight = weight * kept - step_size * mean * inverse_of(deviation + float{adamw::epsilon});
  }
};

}  // namespace stepcast
