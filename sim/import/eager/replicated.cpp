#include <map>

#include "sim/import/eager/data_parallel.hpp"
#include "sim/import/eager/kernels.hpp"

namespace stepcast::eager {
namespace {

// Gradients fill buckets as they appear in a step's last pass, and each full one is reduced.
// DDP copies them into its buckets and back. Megatron's lie there already, in fp32.
class Replicated : public DataParallel {
 public:
  Replicated(Torch& torch, const ModuleMaker& maker) : torch_(torch), maker_(maker) {
    torch.after_gradient = [this](const GradNode& node) { add_gradient(*weights_.at(&node)); };
  }
  ~Replicated() override { torch_.after_gradient = nullptr; }

  Module unit(Module module, std::span<const Weight> /*weights*/, bool /*stays*/) override {
    return module;
  }

  Values optimised() override {
    const bool is_sharded = maker_.pytorch.parallel.sharding == Sharding::zero1;
    for (const Weight& weight : maker_.parameters) {
      if (!weight.node) continue;
      weights_[weight.node.get()] = &weight;
      elements_[weight.is_of_experts ? 1 : 0] += weight.elements();
      if (maker_.is_megatron || has_peers()) {
        label(buffers_.emplace_back(
                  empty(torch_, weight.shape, maker_.is_megatron ? DType::fp32 : weight.dtype)),
              MemoryPart::gradients);
      }
      const Value& own = own_.emplace_back(
          maker_.is_megatron || is_sharded ? shard_of(weight, maker_) : Value(weight));
      if (!maker_.is_megatron) continue;
      weight.node->gradient = buffers_.back();
      if (own.dtype != weight.dtype) allocate(own, MemoryPart::optimizer_state);
    }
    return own_;
  }

  void begin_pass(PassPlace place) override {
    is_syncing_ = place.is_last;
    is_first_bucket_ = true;
    if (place.is_first && maker_.is_megatron)
      pass_over("fused::zero_gradients", all_elements(), {}, {4});
  }

  void end_pass() override {
    if (!is_syncing_) return;
    for (const bool is_of_experts : {false, true}) reduce_bucket(is_of_experts);
    for (const Pending pending : std::exchange(reducing_, {})) torch_.trace.wait_for(pending);
    for (const Value& bucket : buffers_) {
      if (!maker_.is_megatron) copy_into(bucket, bucket);
    }
    // The optimizer's gradients are parts of those.
    for (const Value& own : own_) {
      if (!own.node->gradient) own.node->gradient = formula(torch_, own.shape, own.dtype);
    }
  }

  void end_step() override {
    const Bytes narrow = size_of(maker_.weight_type);
    if (maker_.is_megatron)
      pass_over("fused::copy_weights", sum_of(own_, &Value::elements), {4}, narrow);
    for (const bool is_of_experts : {false, true}) {
      const double elements = elements_[is_of_experts ? 1 : 0];
      if (elements > 0)
        exchange(torch_, groups_for(is_of_experts, maker_).shards, Collective::Kind::all_gather,
                 narrow * elements);
    }
    if (has_peers()) small_kernels(torch_, 1, 1);  // so that the next step follows those
    for (const Weight& weight : maker_.parameters) {
      if (weight.node && !maker_.is_megatron) weight.node->gradient = {};
    }
  }

 private:
  bool has_peers() const {
    return maker_.groups.of_dense.shards.ranks * maker_.groups.of_dense.replicas.ranks > 1;
  }
  double all_elements() const { return elements_[0] + elements_[1]; }

  void pass_over(std::string_view name, double elements, Bytes read, Bytes written) {
    launch_streaming(torch_, name, elements, read * elements, written * elements);
  }

  void add_gradient(const Weight& weight) {
    if (!is_syncing_ || !has_peers()) return;
    if (!maker_.is_megatron) in_place("aten::mul_", weight.node->gradient);
    // Megatron sums in fp32, unless the model is in fp16.
    const bool is_wide = maker_.is_megatron && weight.dtype != DType::fp16;
    Bytes& bucket = buckets_[weight.is_of_experts ? 1 : 0];
    bucket += size_of(is_wide ? DType::fp32 : weight.dtype) * weight.elements();
    const Bytes of_ddp = is_first_bucket_ ? first_ddp_bucket : ddp_bucket;
    const Bytes full =
        maker_.pytorch.parallel.bucket.value_or(maker_.is_megatron ? megatron_bucket : of_ddp);
    if (bucket >= full && maker_.pytorch.parallel.overlap) reduce_bucket(weight.is_of_experts);
  }

  void reduce_bucket(bool is_of_experts) {
    using enum Collective::Kind;
    const Bytes bucket = std::exchange(buckets_[is_of_experts ? 1 : 0], {});
    if (bucket.value == 0) return;
    is_first_bucket_ = false;
    const auto& [shards, replicas] = groups_for(is_of_experts, maker_);
    if (maker_.is_megatron) pass_over("fused::scale_gradients", bucket.value / 4, {4}, {4});
    const bool scatters = maker_.is_megatron && shards.ranks > 1;
    reducing_.push_back(start(torch_, shards.ranks > 1 ? shards : replicas,
                              scatters ? reduce_scatter : all_reduce, bucket));
  }

  static constexpr Bytes megatron_bucket{40e6 * 4};

  Torch& torch_;
  const ModuleMaker& maker_;
  std::map<const GradNode*, const Weight*> weights_;
  Values buffers_;
  Values own_;
  // Of the dense weights, and of the experts'.
  std::array<double, 2> elements_{};
  std::array<Bytes, 2> buckets_{};
  std::vector<Pending> reducing_;
  bool is_syncing_ = true;
  bool is_first_bucket_ = true;
};

}  // namespace

std::unique_ptr<DataParallel> replicated(Torch& torch, const ModuleMaker& maker) {
  return std::make_unique<Replicated>(torch, maker);
}

}  // namespace stepcast::eager
