// The optimizers: over one tensor, and over many at once.

#include "model/ops/update.hpp"

#ifdef __CUDACC__

#include "backend/kernels/adamw.cuh"
#include "backend/kernels/block_timer.cuh"
#include "backend/kernels/pack.cuh"
#include "model/ops/multi_update.hpp"

namespace stepcast {
namespace {

// Most of the traffic is fp32, whatever the gradient's type.
constexpr int pack = full_pack<float>;

template <class T>
constexpr bool has_rounded_copy = !std::is_same_v<T, float>;

template <class T>
struct Gradient {
  const T* values;
  const float* factor;  // null if it is not clipped

  __device__ Gradient(const void* first, const void* last)
      : values(static_cast<const T*>(first)), factor(static_cast<const float*>(last)) {}

  template <int N>
  __device__ Floats<N> at(std::int64_t offset) const {
    const float scale = factor != nullptr ? *factor : 1;
    Floats<N> pack = load<N>(values + offset);
    for (int i = 0; i < N; ++i) pack[i] *= scale;
    return pack;
  }
};

// Each rule takes one tensor's operands, and is then called for each of its packs. T stores what
// the layers read, and G the gradient.
template <class T, class G>
struct Sgd {
  float rate;
  Gradient<G> gradient;
  float* weights;
  T* copy;

  __device__ Sgd(float learning_rate, const TensorEntry& tensor)
      : rate(learning_rate),
        gradient(tensor.reads[0], tensor.reads[2]),
        weights(static_cast<float*>(tensor.writes[0])),
        copy(static_cast<T*>(tensor.writes[1])) {}

  template <int N>
  __device__ void operator()(std::int64_t at, Width<N>) const {
    const Floats<N> g = gradient.template at<N>(at);
    Floats<N> w = load<N>(weights + at);
    for (int i = 0; i < N; ++i) w[i] -= rate * g[i];
    store(weights + at, w);
    if constexpr (has_rounded_copy<T>) store(copy + at, w);
  }
};

template <class T, class G>
struct AdamW {
  float rate;
  Gradient<G> gradient;
  const float* step;
  float* weights;
  float* means;
  float* variances;
  T* copy;

  __device__ AdamW(float learning_rate, const TensorEntry& tensor)
      : rate(learning_rate),
        gradient(tensor.reads[0], tensor.reads[5]),
        step(static_cast<const float*>(tensor.reads[4])),
        weights(static_cast<float*>(tensor.writes[0])),
        means(static_cast<float*>(tensor.writes[1])),
        variances(static_cast<float*>(tensor.writes[2])),
        copy(static_cast<T*>(tensor.writes[3])) {}

  template <int N>
  __device__ void operator()(std::int64_t at, Width<N>) const {
    const float steps = *step;
    const Floats<N> g = gradient.template at<N>(at);
    Floats<N> w = load<N>(weights + at);
    Floats<N> m = load<N>(means + at);
    Floats<N> v = load<N>(variances + at);
    const AdamWStep update(rate, steps);
    for (int i = 0; i < N; ++i) update(g[i], w[i], m[i], v[i]);
    store(weights + at, w);
    store(means + at, m);
    store(variances + at, v);
    if constexpr (has_rounded_copy<T>) store(copy + at, w);
  }
};

template <class Rule>
__global__ void update(float rate, TensorEntry tensor, std::int64_t elements) {
  for_each_pack<pack>(elements, Rule(rate, tensor));
}

template <class Rule>
__global__ void update_all(float rate, TensorTable table) {
  const BlockTimer timer(table.records);
  const Chunk chunk = table.chunks[blockIdx.x];
  for_each_pack_in<pack>(chunk.start + threadIdx.x * pack, chunk.start + chunk.elements,
                         block_size * pack, Rule(rate, table.tensors[chunk.tensor]));
}

template <class T, class G, class Use>
void with_rule_for(Optimizer optimizer, Use use) {
  if (optimizer == Optimizer::sgd) {
    use.template operator()<Sgd<T, G>>();
  } else {
    use.template operator()<AdamW<T, G>>();
  }
}

// Calls use.operator()<Rule>().
template <class Work, class Use>
void with_rule(const Work& work, DType dtype, Use use) {
  with_storage(dtype, [&]<class T>() {
    if (work.fp32_gradient) {
      with_rule_for<T, float>(work.optimizer, use);
    } else {
      with_rule_for<T, T>(work.optimizer, use);
    }
  });
}

}  // namespace

void launch(const Update& work, const KernelCall& call) {
  TensorEntry tensor{};
  std::copy(call.reads.begin(), call.reads.end(), tensor.reads);
  std::copy(call.writes.begin(), call.writes.end(), tensor.writes);
  with_rule(work, call.dtype, [&]<class Rule>() {
    update<Rule><<<blocks_for(work.elements, pack), block_size, 0, call.stream>>>(
        static_cast<float>(work.learning_rate), tensor, work.elements);
  });
}

void launch(const MultiUpdate& work, const KernelCall& call, const TensorTable& table) {
  with_rule(work, call.dtype, [&]<class Rule>() {
    update_all<Rule><<<table.blocks, block_size, 0, call.stream>>>(
        static_cast<float>(work.learning_rate), table);
  });
}

}  // namespace stepcast

#else

#include "backend/kernels/reference.hpp"

namespace stepcast::reference {

Matrices compute(const Update& work, const Matrices& reads) {
  const bool is_clipped = reads.size() > (work.optimizer == Optimizer::sgd ? 2 : 5);
  const Matrix gradient = reads[0] * (is_clipped ? reads.back()(0, 0) : 1);
  const Matrix& weights = reads[1];
  const double rate = work.learning_rate;
  if (work.optimizer == Optimizer::sgd) return {weights - rate * gradient};

  const double step = reads[4](0, 0);
  const Matrix mean = adamw::beta1 * reads[2] + (1 - adamw::beta1) * gradient;
  const Matrix variance = adamw::beta2 * reads[3] + (1 - adamw::beta2) * gradient.square();
  const Matrix direction =
      mean / (1 - std::pow(adamw::beta1, step)) /
      ((variance / (1 - std::pow(adamw::beta2, step))).sqrt() + adamw::epsilon);
  return {weights - rate * (direction + adamw::weight_decay * weights), mean, variance};
}

}  // namespace stepcast::reference

#endif
