#include "sim/ir/estimated_allocations.hpp"

#include <map>
#include <set>

#include "model/ops/attention.hpp"
#include "sim/ir/model_sizes.hpp"

namespace stepcast {
namespace {

// What autograd keeps of a forward kernel's tensors.
std::vector<TensorId> saved_by(const Command& command, const Program& program) {
  const Launch& launch = launch_of(command);
  const Origin& origin = program.origin_of(command);
  if (origin.family == KernelFamily::compiled) {
    std::vector<TensorId> largest =
        largest_first(launch.reads, [&](TensorId id) { return program.tensors[id].size(); });
    largest.resize(std::min<std::size_t>(largest.size(), origin.kept_inputs));
    return largest;
  }
  const std::string_view op = bare_name(origin.op);
  const auto is = [&](auto... names) {
    return ((op.find(names) != std::string_view::npos) || ...);
  };
  if (is("softmax", "tanh", "sigmoid", "exp", "clamp_min", "relu")) return launch.writes;
  std::vector<TensorId> saved = launch.reads;
  if (launch.op.work.is<Attention>()) append(saved, launch.writes);
  const bool needs_inputs =
      origin.family == KernelFamily::gemm || origin.family == KernelFamily::attention ||
      origin.family == KernelFamily::normalisation || is("gelu", "silu", "pow", "sqrt") ||
      (is("mul", "div") && launch.reads.size() > 1);
  return needs_inputs ? saved : std::vector<TensorId>();
}

// Takes the kernels in order. Each pass's backward half frees what its forward half kept, last
// first.
class MemoryEstimator {
 public:
  explicit MemoryEstimator(const Program& program)
      : program_(program), model_(model_sizes(program)) {
    allocations_.blocks = {{model_.trained + model_.frozen, MemoryPart::weights},
                           {model_.optimizer_state, MemoryPart::optimizer_state}};
    allocations_.basis = Allocations::Basis::shapes;
  }

  Allocations estimate() && {
    std::vector<const Command*> backward;
    for (const Command& command : flattened(program_.cycle)) {
      if (!is_kernel(command) || command.origin == no_id) continue;
      moment_ = std::max(moment_, program_.origin_of(command).moment);
      if (command.phase == Phase::backward) {
        backward.push_back(&command);
      } else if (command.phase != Phase::communication) {
        run_backward(std::exchange(backward, {}));
        if (command.phase != Phase::optimizer) run_forward(command);
      }
    }
    run_backward(backward);
    std::ranges::stable_sort(allocations_.turns, {}, &Allocations::Turn::moment);
    return std::move(allocations_);
  }

 private:
  int allocate(Bytes size, MemoryPart part, int owner, int moment) {
    const auto block = static_cast<int>(allocations_.blocks.size());
    allocations_.blocks.push_back({size, part, owner});
    allocations_.turns.push_back({moment, block});
    return block;
  }

  void release(int block, int moment) { allocations_.turns.push_back({moment, block, true}); }

  // A kernel's largest operand and its result are there while it runs.
  void add_temporaries(const Command& command, int moment) {
    Bytes size;
    for (const auto* ids : {&launch_of(command).reads, &launch_of(command).writes}) {
      Bytes largest;
      for (const TensorId id : *ids) {
        if (program_.tensors[id].role == Role::activation)
          largest = std::max(largest, program_.tensors[id].size());
      }
      size += largest;
    }
    release(allocate(size, MemoryPart::activations, command.origin, moment), moment);
  }

  void run_forward(const Command& command) {
    for (const TensorId id : launch_of(command).writes)
      writers_[program_.tensors[id].storage] = &command;
    add_temporaries(command, moment_);
    if (program_.gradients.empty()) return;
    const Origin& origin = program_.origin_of(command);
    if ((origin.aten->arithmetic == AtenOperator::Arithmetic::random || origin.keeps_mask) &&
        !launch_of(command).writes.empty()) {
      const Bytes mask{real(program_.tensors[launch_of(command).writes.front()].elements())};
      kept_.push_back(allocate(mask, MemoryPart::activations, command.origin, moment_));
    }
    for (const TensorId id : saved_by(command, program_)) {
      const Tensor& tensor = program_.tensors[id];
      const auto writer = writers_.find(tensor.storage);
      const bool is_written = writer != writers_.end();
      // An activation may have a weight's shape. Only autocast's copy of one is a weight.
      const bool is_weight = tensor.role != Role::activation &&
                             (!is_written || is_cast(program_.origin_of(*writer->second)));
      if ((is_weight && !is_written) || !kept_storages_.insert(tensor.storage).second) continue;
      kept_.push_back(allocate(tensor.size(),
                               is_weight ? MemoryPart::weights : MemoryPart::activations,
                               command.origin, moment_));
    }
  }

  // Checkpointing keeps only the inputs of the layers that it runs again.
  void thin_out_if_recomputed(const std::vector<const Command*>& kernels) {
    std::map<std::string_view, int> reruns;  // by operator
    for (const Command* kernel : kernels) {
      const Origin& origin = program_.origin_of(*kernel);
      if (origin.is_recomputed) ++reruns[origin.op];
    }
    if (reruns.empty()) return;
    constexpr double inputs = 0.06;  // as a share of all that the layers would keep
    for (const int id : kept_) {
      Allocations::Block& block = allocations_.blocks[id];
      if (reruns.contains(program_.origins[block.owner].op)) block.size = block.size * inputs;
    }
  }

  // What a layer's second run keeps lasts until the next layer's.
  void run_again(const Command& kernel, bool starts_layer) {
    moment_ = program_.origin_of(kernel).moment;
    if (starts_layer) release_reruns();
    std::swap(kept_, kept_again_);
    run_forward(kernel);
    std::swap(kept_, kept_again_);
  }

  void release_reruns() {
    for (const int block : std::exchange(kept_again_, {})) release(block, moment_);
  }

  void run_backward(const std::vector<const Command*>& kernels) {
    if (kernels.empty()) return;
    thin_out_if_recomputed(kernels);
    const Bytes gradients_of_each = model_.trained / real(kernels.size());
    int moment = 0;
    std::size_t left = kept_.size();
    for (std::size_t i = 0; i < kernels.size(); ++i) {
      const Origin& origin = program_.origin_of(*kernels[i]);
      moment = std::max(moment, origin.moment);
      if (origin.is_recomputed) {
        run_again(*kernels[i], i == 0 || !program_.origin_of(*kernels[i - 1]).is_recomputed);
      } else {
        add_temporaries(*kernels[i], moment);
      }
      if (!has_gradients_)
        allocate(gradients_of_each, MemoryPart::gradients, kernels[i]->origin, moment);
      while (left > kept_.size() * (kernels.size() - 1 - i) / kernels.size() +
                        (i + 1 < kernels.size() ? 1 : 0))
        release(kept_[--left], moment);
    }
    moment_ = moment;
    release_reruns();
    has_gradients_ = true;
    kept_.clear();
    kept_storages_.clear();
  }

  const Program& program_;
  ModelSizes model_;
  Allocations allocations_;
  int moment_ = 0;
  bool has_gradients_ = false;
  std::vector<int> kept_;
  std::vector<int> kept_again_;
  std::set<StorageId> kept_storages_;
  std::map<StorageId, const Command*> writers_;
};

}  // namespace

std::optional<Allocations> estimated_allocations(const Program& program) {
  if (std::ranges::none_of(program.origins, &Origin::from_shapes)) return std::nullopt;
  return MemoryEstimator(program).estimate();
}

Bytes estimated_activations(const Program& program) {
  const Allocations allocations = MemoryEstimator(program).estimate();
  Bytes alive;
  Bytes most;
  for (const Allocations::Turn& turn : allocations.turns) {
    const Allocations::Block& block = allocations.blocks[turn.block];
    if (block.part == MemoryPart::activations) alive += block.size * (turn.frees ? -1 : 1);
    most = std::max(most, alive);
  }
  return most;
}

}  // namespace stepcast
