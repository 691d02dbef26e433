// The optimizers, as epilogues of the GEMM that gives the gradient. A pack has four elements.

namespace stepcast {

// The state is next read a step later, so it is the first that L2 gives up.
__device__ Values fetch_state(const Row& row, const float* state) {
  const float4 four =
      row.exists() ? __ldcs(reinterpret_cast<const float4*>(state) + row.index) : float4{};
  return {four.x, four.y, four.z, four.w};
}

__device__ void store_state(const Row& row, float* state, const Values& values) {
  if (row.exists())
    __stcs(reinterpret_cast<float4*>(state) + row.index,
           {values[0], values[1], values[2], values[3]});
}

__device__ void update_by_sgd(const Tile& tile, float rate, float* weights, T* copy) {
  tile.for_each_pack([&](const Row& row) { return fetch_state(row, weights); },
                     [&](const Row& row, const Values& gradient, Values w) {
                       for (int i = 0; i < held; ++i) w[i] -= rate * gradient[i];
                       store_state(row, weights, w);
                       store(row, copy, w);
                     });
}

__device__ void update_by_adamw(const Tile& tile, AdamWStep step, float* weights, float* means,
                                float* variances, T* copy) {
  struct State {
    Values weight;
    Values mean;
    Values variance;
  };
  tile.for_each_pack(
      [&](const Row& row) {
        return State{fetch_state(row, weights), fetch_state(row, means),
                     fetch_state(row, variances)};
      },
      [&](const Row& row, const Values& gradient, State state) {
        for (int i = 0; i < held; ++i)
          step(gradient[i], state.weight[i], state.mean[i], state.variance[i]);
        store_state(row, weights, state.weight);
        store_state(row, means, state.mean);
        store_state(row, variances, state.variance);
        store(row, copy, state.weight);
      });
}

}  // namespace stepcast
