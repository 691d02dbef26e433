#include "model/cost/cost.hpp"

#include "model/cost/attention.hpp"
#include "model/cost/block_schedule.hpp"
#include "model/cost/formulas.hpp"
#include "model/cost/product.hpp"
#include "model/cost/streaming.hpp"
#include "model/overloaded.hpp"

namespace stepcast {

namespace {

// Calibration repeats each kernel, which leaves its code in the SMs' caches and its operands in the
// nearer half of L2. Both shares were fitted to H200 timings of random steps.
Gpu after_other_kernels(Gpu gpu) {
  constexpr double far_data = 0.85;
  constexpr double cold_code = 1.1;
  for (Bandwidth* rate : {&gpu.l2_bandwidth, &gpu.tile_store_bandwidth}) *rate = *rate * far_data;
  for (Seconds* time : {&gpu.gemm_startup, &gpu.tf32_startup, &gpu.split_startup})
    *time = *time * cold_code;
  return gpu;
}

}  // namespace

Cost cost_of(const Op& op, const Gpu& gpu, const Conditions& conditions) {
  if (conditions.follows_others)
    return cost_of(op, after_other_kernels(gpu), {conditions.misses, conditions.load});
  const auto of_product = [&](const auto& work) {
    return product_cost(product_of(work, op.dtype), gpu, conditions);
  };
  const Overloaded cost_work{
      [&](const Gemm& work) { return of_product(work); },
      [&](const Convolution& work) { return of_product(work); },
      [&](const Attention& work) {
        return op.implementation == Implementation::stepcast
                   ? own_attention_cost(work, op.dtype, gpu, conditions)
                   : library_attention_cost(work, op.dtype, gpu, conditions);
      },
      [&](const MultiSum&) { return uneven_cost(op, gpu, conditions); },
      [&](const MultiUpdate&) { return uneven_cost(op, gpu, conditions); },
      [&](const BatchNorm& work) {
        const auto [statistics, normalise] = kernels_of(work, op, gpu);
        // The second pass reads what the first has just read.
        return in_sequence(streaming_cost(statistics, gpu, conditions),
                           streaming_cost(normalise, gpu, {}));
      },
      [&](const auto& work) { return streaming_cost(kernel_of(work, op, gpu), gpu, conditions); }};
  return std::visit(cost_work, op.work);
}

}  // namespace stepcast
