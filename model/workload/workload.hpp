#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/dtype.hpp"
#include "model/kernel_options.hpp"
#include "model/workload/language_model.hpp"
#include "model/workload/parallel.hpp"

namespace stepcast {

// Self-attention over each sample's tokens, with its projections in and out.
struct AttentionShape {
  enum class Bias { none, all, qkv };

  std::int64_t heads{};
  std::int64_t kv_heads{};
  std::int64_t head_size{};
  bool causal = true;
  std::int64_t window = 0;  // if causal, the tokens that each one sees; 0: all before it
  double rotary = 0;        // the base of the angles; 0: no rotation
  Bias bias = Bias::all;
  bool qk_norm = false;  // an RMS norm of each head of the queries and the keys

  bool operator==(const AttentionShape&) const = default;
};

struct Layer {
  enum class Kind {
    linear,  // to `count` outputs
    layernorm,
    relu,
    gelu,
    opaque,    // passes its input on, through a kernel that no compiler can see into
    residual,  // adds its input to the output of its `layers`
    repeat,    // `count` rounds of its `layers`
    rmsnorm,
    gelu_tanh,
    silu,
    swiglu,     // silu(linear) × linear, each to `count` outputs
    recompute,  // keeps only its input, and runs its `layers` again for their backward pass
    attention,
    embedding,  // `count` features for each token
    positions,  // adds a learned row for each of up to `count` places in a sample
    head,       // a logit for each token of the vocabulary
  };

  Kind kind{};
  std::int64_t count{};
  std::vector<Layer> layers;
  bool bias = true;                // of linear and swiglu
  bool tied = false;               // a head's weights are the embedding's
  double epsilon = usual_epsilon;  // of a norm, and of attention's
  AttentionShape attention;

  bool operator==(const Layer&) const = default;
};

// GEMMs are fastest on sizes that whole tiles cover. The tokens added never occur in the data.
constexpr std::int64_t padded_vocabulary(std::int64_t tokens) {
  return divide_up(tokens, 128) * 128;
}

// In fp8, the linear layers multiply in that, and all else is bf16.
enum class Precision { fp32, tf32, bf16, fp16, fp8 };

constexpr DType dtype_of(Precision precision) {
  constexpr std::array dtypes{DType::fp32, DType::tf32, DType::bf16, DType::fp16, DType::bf16};
  return dtypes.at(static_cast<std::size_t>(precision));
}

constexpr bool is_16_bit(Precision precision) { return precision >= Precision::bf16; }

enum class Loss { mse, cross_entropy };

enum class NanCheck { none, blocking, thread };

// How each gradient's sum of squares is taken.
enum class GradStats { none, loop, multi_tensor };

// What the host does around the kernels.
struct Pipeline {
  Seconds prepare;           // CPU time to make one batch
  Seconds dispatch;          // a framework's CPU time before each launch
  bool pinned = false;       // false: the batch's copy blocks, as tensor.to(device) does
  bool copy_stream = false;  // fetch the next batch while this one computes
  int log_loss_every = 1;    // steps between reads of the loss; 0: never
  NanCheck nan_check = NanCheck::none;
  GradStats grad_stats = GradStats::none;

  bool operator==(const Pipeline&) const = default;
};

enum class Fusion { off, on, strict };  // strict: a break in a chain is an error

enum class AttentionKernel { fused, materialised };  // materialised: it stores the scores

// How the step's operations become kernels and launches.
struct Kernels {
  Fusion fuse = Fusion::off;
  bool epilogues = false;  // with `fuse`, large GEMMs take in the kernel that reads their product
  bool graph = false;
  bool multi_tensor = false;  // one kernel for each loop over tensors
  SumKernel sums = SumKernel::tuned;
  AttentionKernel attention = AttentionKernel::fused;
  bool packed_qkv = false;  // one weight and one GEMM for all three, also where q and k are rotated

  bool operator==(const Kernels&) const = default;
};

// A step that shows one idea, in place of training.
struct Experiment {
  enum class Kind {
    add,            // two tensors of `size` elements
    gemm,           // of two `size` × `size` matrices
    tiny_kernels,   // a chain of `count` ReLUs over `size` elements
    strided_read,   // copies `size` elements that lie `stride` apart
    norm_relu_add,  // x + relu(layernorm(x)), over `count` rows of `size`
    sums,           // of `count` tensors, with `size` elements on average
    overlap,        // the two kernels of `beside`, each on a stream of its own
  };

  // One of those two.
  struct Kernel {
    enum class Kind {
      gemm,  // of two `size` × `size` matrices
      add,   // two tensors of `size` elements
      hold,  // `size` SMs, for the experiment's `hold_time`
    };

    Kind kind{};
    std::int64_t size = 1;

    bool operator==(const Kernel&) const = default;
  };

  Kind kind{};
  std::int64_t size = 1;
  std::int64_t count = 1;
  std::int64_t stride = 1;
  double skew = 0;        // sums: the n-th largest tensor has 1 / n^skew of the largest's elements
  bool backward = false;  // norm_relu_add: the backward pass as well
  bool on_cpu = false;    // add and GEMM
  bool transfer = false;  // add and GEMM: copy the operands to the GPU, and the result back

  std::array<Kernel, 2> beside{};  // overlap: in the order of their launches
  Seconds hold_time;

  bool operator==(const Experiment&) const = default;
};

// Whose operators a model becomes. `pytorch` is lean modules, as torchtitan and nanoGPT have them.
enum class FrameworkName { transformers, pytorch, megatron, stepcast };

// A config's model, with the settings that only PyTorch's frameworks have.
struct PyTorchModel {
  FrameworkName framework{};
  LanguageModel model;
  bool has_bf16_weights = false;  // else they are fp32, under autocast
  std::int64_t lora_rank = 0;     // of adapters on every linear layer but the head
  bool has_optimizer = true;
  bool prefers_flash2 = false;
  bool has_chunked_loss = false;
  bool is_selective = false;  // of recomputation: it follows the framework's own policy
  Parallel parallel;

  bool operator==(const PyTorchModel&) const = default;
};

// A training step, as a user describes it.
struct Workload {
  std::int64_t batch{};
  std::int64_t sequence = 1;  // rows, or tokens, in each sample
  // A row of the input is so many features, or else one token of a vocabulary.
  std::int64_t features{};
  std::int64_t vocabulary{};
  std::vector<Layer> layers;
  Precision precision = Precision::bf16;
  Loss loss = Loss::mse;
  Optimizer optimizer = Optimizer::sgd;
  std::optional<double> learning_rate;  // none: one that suits the model
  std::optional<double> clip;           // the largest norm of all gradients together
  std::int64_t accumulate = 1;          // batches whose gradients one step takes the mean of
  bool recompute = false;               // each round of an outermost repeat is a recompute layer
  std::int64_t seed = 1;
  Pipeline pipeline;
  Kernels kernels;
  std::optional<Experiment> experiment;  // with one, there is no batch, layer, loss or optimizer
  std::optional<PyTorchModel> pytorch;   // with one, the layers are not the model's
  std::vector<std::string> notes;        // that every report repeats, such as what it leaves out

  FrameworkName framework() const { return pytorch ? pytorch->framework : FrameworkName::stepcast; }
  DType gemm_dtype() const {
    return precision == Precision::fp8 ? DType::fp8 : dtype_of(precision);
  }
  bool has_tokens() const { return vocabulary > 0 || sequence > 1; }
  // Copies of the model, each with batches of its own.
  std::int64_t replicas_on(int gpus) const {
    return pytorch ? gpus / pytorch->parallel.gpus_of_replica() : 1;
  }
  std::int64_t rows_in_step() const { return accumulate * batch * sequence; }
  bool operator==(const Workload&) const = default;
};

enum class Recompute { none, selective, full };

// As the key "recompute" takes it.
constexpr std::string_view setting_for(Recompute recompute) {
  return word_for(recompute, {"false", "selective", "true"});
}

inline Recompute recompute_of(const Workload& workload) {
  if (!workload.recompute) return Recompute::none;
  return workload.pytorch && workload.pytorch->is_selective ? Recompute::selective
                                                            : Recompute::full;
}

}  // namespace stepcast

template <>
constexpr magic_enum::customize::customize_t magic_enum::customize::enum_name(
    stepcast::AttentionShape::Bias value) noexcept {
  switch (value) {
    case stepcast::AttentionShape::Bias::none: return "false";
    case stepcast::AttentionShape::Bias::all: return "true";
    default: return default_tag;
  }
}

template <>
constexpr magic_enum::customize::customize_t magic_enum::customize::enum_name(
    stepcast::Fusion value) noexcept {
  switch (value) {
    case stepcast::Fusion::off: return "false";
    case stepcast::Fusion::on: return "true";
    default: return default_tag;
  }
}

template <>
constexpr magic_enum::customize::customize_t magic_enum::customize::enum_name(
    stepcast::Experiment::Kind value) noexcept {
  switch (value) {
    case stepcast::Experiment::Kind::gemm: return "product";
    default: return default_tag;
  }
}
