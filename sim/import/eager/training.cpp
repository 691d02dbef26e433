#include "sim/import/eager/training.hpp"

#include "model/machine/cluster_file.hpp"
#include "sim/import/dry/dry_times.hpp"
#include "sim/import/eager/data_parallel.hpp"
#include "sim/import/eager/kernels.hpp"
#include "sim/import/eager/optimizer.hpp"

namespace stepcast {
namespace eager {
namespace {

using Blocks = std::vector<LanguageModel::Block>;

// By chunk. The model's layers go round the stages, a chunk at a time.
std::vector<Blocks> blocks_of_stage(const PyTorchModel& pytorch, std::int64_t stage) {
  const Blocks& all = pytorch.model.blocks;
  std::vector<Blocks> chunks;
  auto first = all.begin();
  for (std::int64_t chunk = 0;
       const std::int64_t layers : layers_by_chunk(pytorch.parallel, std::ssize(all))) {
    if (chunk++ % pytorch.parallel.pipeline == stage) chunks.emplace_back(first, first + layers);
    first += layers;
  }
  return chunks;
}

class Training {
 public:
  Training(const Workload& workload, const Machine& machine, std::int64_t stage)
      : workload_(workload),
        torch_(machine.gpu),
        maker_(torch_, workload,
               groups_of(workload.pytorch.value_or(PyTorchModel{}).parallel, machine.gpus,
                         machine.gpus > 1 ? cluster_of(machine).gpus_per_node : 1)),
        stage_(stage),
        data_((parallel_.is_fully_sharded() ? fully_sharded : replicated)(torch_, maker_)) {
    // cuBLAS has a workspace for each of two threads, and cuBLASLt another.
    const Bytes workspace =
        machine.gpu.architecture >= Architecture::hopper ? mebibytes(32) : mebibytes(8.125);
    for (const Bytes size : {workspace, workspace, mebibytes(1)})
      torch_.allocator.allocate(size, MemoryPart::other);
    torch_.uses_tf32 = workload.precision == Precision::tf32;
    torch_.has_fused_casts = maker_.is_megatron;

    if (is_first()) embed_ = embedding_unit();
    for (const Blocks& blocks : blocks_of_stage(maker_.pytorch, stage))
      chunks_.push_back(
          mapped(blocks, [&](const LanguageModel::Block& kind) { return block_unit(kind); }));
    if (is_last()) loss_ = loss_unit();
    tokens_ = empty(torch_, {workload.batch, workload.sequence / parallel_.context}, DType::int64);
    label(tokens_, MemoryPart::other);
    updater_.emplace(
        torch_, workload, data_->optimised(),
        std::vector{maker_.groups.of_dense.shards, maker_.groups.tensor, maker_.groups.pipeline});
  }

  double parameters() const { return sum_of(maker_.parameters, &Value::elements); }

  // The first step makes the optimizer's state, so the second is the steady one.
  PyTorchStep run(bool is_traced) && {
    step(std::min<std::int64_t>(workload_.accumulate, 2));
    torch_.trace.is_on = is_traced;
    step(std::min<std::int64_t>(workload_.accumulate, is_traced ? 3 : 2));

    // A pass holds each of the stage's chunks once. A pipeline's schedule has more under way.
    const auto more = chunks_in_flight(parallel_, stage_, workload_.accumulate) - parallel_.chunks;
    const Bytes under_way = result_.kept_by_chunk * real(more);
    result_.memory = {torch_.allocator.at_peak(), torch_.allocator.reserved() + under_way};
    result_.memory.parts[MemoryPart::activations] += under_way;
    result_.memory_by_kernel = torch_.trace.memory_by_kernel();
    for (MemoryParts& level : result_.memory_by_kernel) level[MemoryPart::activations] += under_way;
    result_.alive_at_peak = torch_.allocator.alive_at_peak();
    result_.alive_at_peak.push_back({under_way, MemoryPart::activations});
    result_.trace = std::move(torch_.trace).finish();
    return std::move(result_);
  }

 private:
  bool is_first() const { return stage_ == 0; }
  bool is_last() const { return stage_ == parallel_.pipeline - 1; }

  // Of the weights that have been made since the last one.
  Module unit(Module module, bool stays = false) {
    const auto weights =
        std::span(maker_.parameters).subspan(std::exchange(in_units_, maker_.parameters.size()));
    return data_->unit(std::move(module), weights, stays);
  }

  Module embedding_unit() {
    table_ = maker_.weight({model_.vocabulary, model_.width});
    const Value places =
        model_.rotary_size == 0 ? maker_.weight({model_.positions, model_.width}) : Value{};
    const Module embed = [=, this](const Value& tokens) {
      using enum LanguageModel::Family;
      Value hidden = maker_.tensor_split.leave(embedding(table_, tokens));
      if (places)
        hidden = hidden + embedding(places, formula(torch_, {1, hidden.shape[1]}, DType::int64));
      return model_.is(gemma2, gemma3_text) ? times_number(hidden) : hidden;
    };
    return unit(named("embed_tokens", embed), /*stays=*/model_.is_tied && is_last());
  }

  Module block_unit(const LanguageModel::Block& kind) {
    const Module block = named("layers.*", maker_.block(kind));
    const bool is_selective = maker_.pytorch.is_selective;
    if (!workload_.recompute || (is_selective && maker_.is_megatron)) return unit(block);
    const Rerun in_pytorch = is_selective ? Rerun::selective : Rerun::needed;
    const Rerun rerun = maker_.is_megatron ? Rerun::all : in_pytorch;
    return unit([=](const Value& x) { return checkpointed(block, x, rerun); });
  }

  // In a pipeline, tied weights are two copies.
  Module loss_unit() {
    const Module norm = maker_.norm_layer("norm", model_.width);
    const bool is_shared = model_.is_tied && is_first();
    const Value head = is_shared ? table_ : maker_.weight({model_.vocabulary, model_.width});
    if (maker_.is_megatron && !is_shared) head.node->is_summed_by_gemm = true;
    const Module loss = named("lm_head and loss",
                              [=, this](const Value& x) { return maker_.loss(x, head, tokens_); });
    return unit([=](const Value& x) { return loss(norm(x)); });
  }

  // Transformers asks the GPU whether the batch is of packed sequences, unless it is compiling. It
  // then spells the causal mask out, as it does for a window.
  void make_positions(const Value& hidden, bool may_sync) {
    const std::int64_t sequence = tokens_.shape[1];
    Positions& positions = maker_.positions;
    const bool materialises = workload_.kernels.attention == AttentionKernel::materialised;
    if (!maker_.is_lean) small_kernels(torch_, 10, tokens_.elements());
    if (!maker_.is_lean && !torch_.is_compiled && may_sync) read_on_cpu(torch_);
    const auto mask = [&](std::int64_t batch) {
      small_kernels(torch_, 6, real(sequence) * real(sequence) / 8);
      return expand(
          empty(torch_, {batch, 1, sequence, sequence}, materialises ? hidden.dtype : DType::uint8),
          {workload_.batch, 1, sequence, sequence});
    };
    const auto is_windowed = [&](const LanguageModel::Block& block) {
      return block.window > 0 && block.window <= sequence;
    };
    // Megatron's kernels work their masks out.
    if (!maker_.is_megatron) {
      if (materialises || (torch_.is_compiled && !maker_.is_lean)) positions.mask = mask(1);
      if (std::ranges::any_of(model_.blocks, is_windowed)) positions.windowed_mask = mask(1);
    }
    if (model_.rotary_size == 0) return;
    if (!maker_.is_lean) small_kernels(torch_, 8, real(sequence * model_.rotary_size));
    const DType dtype = maker_.is_lean ? torch_.autocast.value_or(hidden.dtype) : hidden.dtype;
    for (Value* angles : {&positions.cos, &positions.sin})
      *angles = empty(torch_, {1, 1, sequence, model_.rotary_size}, dtype);
  }

  ScopeId here() const { return static_cast<ScopeId>(torch_.trace.position().scopes); }

  Value received() {
    const std::int64_t tokens = tokens_.shape[1] / (parallel_.sequence ? parallel_.tensor : 1);
    return empty(torch_, {workload_.batch, tokens, model_.width}, maker_.weight_type);
  }

  // To the next stage, or the one before, as it receives from the other. Megatron waits for that
  // unless it interleaves. Its tensor-parallel ranks each send a part, and gather what they get.
  void send(Bytes size) {
    using enum Collective::Kind;
    const bool scatters = maker_.is_megatron && !parallel_.sequence;
    const Pending sent = start(torch_, maker_.groups.pipeline, send_receive,
                               scatters ? size / real(parallel_.tensor) : size);
    const Pending whole =
        scatters ? start(torch_, maker_.groups.tensor, all_gather, size, sent) : sent;
    if (!parallel_.overlap || (maker_.is_megatron && parallel_.chunks == 1))
      torch_.trace.wait_for(whole);
  }

  Value forward(bool may_sync) {
    std::vector<ScopeId>& starts = result_.passes.back().starts;
    const Bytes before = torch_.allocator.parts()[MemoryPart::activations];
    Value hidden = is_first() ? embed_(tokens_) : received();
    make_positions(hidden, may_sync);
    if (is_first()) hidden = dropout(hidden, model_.drops_embeddings);
    const Bytes size = size_of(hidden.dtype) * hidden.elements();
    for (const std::vector<Module>& chunk : chunks_) {
      const bool is_front = &chunk == &chunks_.front();
      if (!is_front) starts.push_back(here());
      if (!is_first() || !is_front) {
        hidden = with_backward_hook(hidden, [=, this, &starts] {
          send(size);
          if (!is_front) starts.push_back(here());
        });
      }
      for (const Module& block : chunk) hidden = block(hidden);
      result_.kept_by_chunk =
          (torch_.allocator.parts()[MemoryPart::activations] - before) / real(chunks_.size());
      if (is_last() && &chunk == &chunks_.back()) return loss_(std::exchange(hidden, {}));
      realize(hidden);
      send(size);
    }
    return hidden;
  }

  void backward(const Value& result) {
    const auto gradient = [&] { return empty(torch_, result.shape, result.dtype); };
    if (!torch_.is_compiled) {
      run_backward(result, gradient());
      return;
    }
    const auto node = torch_.trace.open("autograd::engine::evaluate_function: CompiledBackward");
    run_backward(result, gradient());
    launch_fused(torch_);
  }

  void pass(PassPlace place, bool may_sync) {
    std::vector<ScopeId>& starts = result_.passes.emplace_back().starts;
    starts.push_back(here());
    data_->begin_pass(place);
    if (is_16_bit(workload_.precision) && maker_.weight_type == DType::fp32)
      torch_.autocast = dtype_of(workload_.precision);
    torch_.is_compiled = workload_.kernels.fuse != Fusion::off;
    const Value result = forward(may_sync);
    torch_.autocast.reset();
    torch_.casts.clear();
    starts.push_back(here());
    backward(result);
    torch_.is_compiled = false;
    maker_.positions = {};
    result_.update = here();
    data_->end_pass();
  }

  void step(std::int64_t passes) {
    TraceWriter& trace = torch_.trace;
    const auto mark = trace.open("ProfilerStep#1", {}, Scope::Kind::step);
    if (workload_.pipeline.prepare.value > 0) {
      const auto loader = trace.open("enumerate(DataLoader)", {}, Scope::Kind::annotation);
      trace.spend(workload_.pipeline.prepare * real(workload_.accumulate));
    }
    result_.passes.clear();
    const bool is_folded = workload_.accumulate > 3;
    for (std::int64_t i = 0; i < passes; ++i)
      pass({i == 0, i == passes - 1}, /*may_sync=*/!is_folded || i == 0);
    if (passes == 3) result_.passes[1].count = static_cast<int>(workload_.accumulate - 2);

    if (model_.is_tied && is_first() != is_last() && maker_.pytorch.lora_rank == 0) {
      exchange(torch_, maker_.groups.pipeline, Collective::Kind::all_reduce,
               size_of(maker_.weight_type) * real(model_.vocabulary * model_.width));
    }
    if (updater_) updater_->step();
    data_->end_step();
    if (workload_.pipeline.log_loss_every == 1) read_on_cpu(torch_);
  }

  const Workload& workload_;
  Torch torch_;
  ModuleMaker maker_;
  const LanguageModel& model_ = maker_.model;
  const Parallel& parallel_ = maker_.pytorch.parallel;
  std::int64_t stage_;
  std::unique_ptr<DataParallel> data_;
  std::size_t in_units_ = 0;  // of the maker's parameters

  Value table_;
  Module embed_;
  std::vector<std::vector<Module>> chunks_;
  Module loss_;
  Value tokens_;
  std::optional<Updater> updater_;
  PyTorchStep result_;
};

}  // namespace
}  // namespace eager

PyTorchStep pytorch_step(const Workload& workload, const Machine& machine, std::int64_t stage) {
  PyTorchStep step = eager::Training(workload, machine, stage).run(/*is_traced=*/true);
  step.trace.recorder = {sum_of(step.memory.parts.values), step.memory.reserved, machine};
  model_times(step.trace, machine);
  return step;
}

std::vector<std::int64_t> like_stages(const Workload& workload) {
  const PyTorchModel pytorch = workload.pytorch.value_or(PyTorchModel{});
  std::vector<std::vector<eager::Blocks>> layers;
  std::vector<std::int64_t> likes;
  for (std::int64_t stage = 0; stage < pytorch.parallel.pipeline; ++stage) {
    layers.push_back(eager::blocks_of_stage(pytorch, stage));
    const bool is_end = stage == 0 || stage == pytorch.parallel.pipeline - 1;
    likes.push_back(is_end ? stage
                           : std::find(layers.begin() + 1, layers.end(), layers.back()) -
                                 layers.begin());
  }
  return likes;
}

PyTorchMemory pytorch_memory(const Workload& workload, const Machine& machine) {
  PyTorchMemory fullest;
  for (std::int64_t stage = 0; const std::int64_t like : like_stages(workload)) {
    if (like != stage++) continue;
    const PyTorchMemory memory =
        eager::Training(workload, machine, like).run(/*is_traced=*/false).memory;
    if (memory.reserved > fullest.reserved) fullest = memory;
  }
  return fullest;
}

std::int64_t pytorch_parameters(const Workload& workload) {
  Workload whole = workload;
  PyTorchModel& pytorch = whole.pytorch.emplace(workload.pytorch.value_or(PyTorchModel{}));
  pytorch.parallel = {};
  pytorch.framework = FrameworkName::transformers;
  return std::llround(eager::Training(whole, {}, 0).parameters());
}

}  // namespace stepcast
