#include "report/layout_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

#include "model/machine/cluster_file.hpp"
#include "model/text/counted.hpp"
#include "report/cluster_text.hpp"
#include "report/wording.hpp"

namespace stepcast {
namespace {

class Flags {
 public:
  void add(std::string_view flag, const auto& value) {
    words_.push_back(fmt::format("--{} {}", flag, value));
  }
  void add_if(bool is_on, std::string_view flag) {
    if (is_on) words_.push_back(fmt::format("--{}", flag));
  }
  void add_degree(std::string_view flag, std::int64_t degree) {
    if (degree > 1) add(flag, degree);
  }
  std::string text() const { return fmt::to_string(fmt::join(words_, " ")); }

 private:
  std::vector<std::string> words_;
};

PyTorchModel model_of(const PlannedLayout& layout) {
  return layout.workload.pytorch.value_or(PyTorchModel{});
}

std::int64_t global_batch_of(const Workload& workload, const Machine& machine) {
  return workload.batch * workload.accumulate * workload.replicas_on(machine.gpus);
}

// Such as "4 of size 2, selective": micro-batches, their size, and recomputation.
std::string batches_text(const Workload& workload) {
  return fmt::format("{} of size {}{}", workload.accumulate, workload.batch,
                     word_for(recompute_of(workload), {"", ", selective", ", recomputed"}));
}

}  // namespace

std::string layout_name(const PlannedLayout& layout, int gpus) {
  return layout_text(model_of(layout).parallel, gpus);
}

std::vector<std::string> layout_headings() {
  return {"Layout", "micro-batches", "step", "tokens/s", "MFU", "reserved"};
}

std::vector<std::string> layout_row(const PlannedLayout& layout, int gpus) {
  return {layout_name(layout, gpus) + (layout.fits ? "" : ": does not fit"),
          batches_text(layout.workload),
          to_text(layout.step.median),
          grouped(std::llround(layout.throughput.tokens_per_second)),
          to_text(layout.throughput.mfu()),
          to_text(layout.memory.reserved)};
}

std::string why_best_wins(const LayoutSearch& search) {
  if (search.layouts.size() < 2) return "No other layout that was tried fits.";
  const PlannedLayout& best = search.layouts.front();
  const auto split_of = [](const PlannedLayout& layout) {
    const Parallel parallel = model_of(layout).parallel;
    return std::tuple(parallel.tensor, parallel.pipeline, parallel.context, parallel.expert);
  };
  auto rival = std::ranges::find_if(
      search.layouts, [&](const PlannedLayout& each) { return split_of(each) != split_of(best); });
  if (rival == search.layouts.end()) rival = search.layouts.begin() + 1;

  enum class Spent { kernels, communication, bubble, idle };
  const auto shares_of = [](const Breakdown& breakdown) {
    const auto& parts = breakdown.parts;
    return EnumMap<Spent, Seconds>{
        {parts[Part::kernels], parts[Part::communication], parts[Part::bubble],
         breakdown.step - parts[Part::kernels] - parts[Part::communication] - parts[Part::bubble]}};
  };
  const auto own = shares_of(best.breakdown);
  const auto other = shares_of(rival->breakdown);
  const Spent most = std::ranges::max(enum_values<Spent>(), {},
                                      [&](Spent share) { return other[share] - own[share]; });
  const double lead = rival->step.median / best.step.median - 1;
  constexpr double close = 0.03;
  return fmt::format("Number {} ({}) takes {} longer, mostly {}: {} against {}.{}",
                     rival - search.layouts.begin() + 1,
                     layout_text(model_of(*rival).parallel, search.machine.gpus),
                     to_text(Share{lead}),
                     word_for(most, {"in its kernels", "in exposed communication",
                                     "in its pipeline's bubble", "waiting for its CPU"}),
                     to_text(other[most]), to_text(own[most]),
                     lead < close ? " That is closer than a forecast can tell, so try both." : "");
}

std::string torchtitan_flags(const PlannedLayout& layout, const Machine& machine) {
  const Workload& workload = layout.workload;
  const PyTorchModel model = model_of(layout);
  const Parallel& parallel = model.parallel;
  if (parallel.sharding == Sharding::zero1)
    return "It has no zero1; --set parallel.sharding=zero2 plans for its FSDP.";
  const DataGroups data =
      groups_of(parallel, machine.gpus, cluster_of(machine).gpus_per_node).of_dense;
  const std::int64_t replicas = workload.replicas_on(machine.gpus);
  const std::int64_t shards =
      std::gcd(std::max<std::int64_t>(data.shards.ranks / parallel.context, 1), replicas);

  Flags flags;
  flags.add("training.global_batch_size", global_batch_of(workload, machine));
  // It cuts a pipeline's micro-batches from the local batch.
  flags.add("training.local_batch_size",
            workload.batch * (parallel.pipeline > 1 ? workload.accumulate : 1));
  flags.add("training.seq_len", workload.sequence);
  flags.add("parallelism.data_parallel_shard_degree", shards);
  flags.add_degree("parallelism.data_parallel_replicate_degree", replicas / shards);
  if (parallel.sharding == Sharding::zero2)
    flags.add("parallelism.fsdp_reshard_after_forward", "never");
  flags.add_degree("parallelism.tensor_parallel_degree", parallel.tensor);
  flags.add_degree("parallelism.context_parallel_degree", parallel.context);
  flags.add_degree("parallelism.expert_parallel_degree", parallel.expert);
  flags.add_degree("parallelism.pipeline_parallel_degree", parallel.pipeline);
  if (parallel.pipeline > 1) {
    flags.add("parallelism.pipeline_parallel_microbatch_size", workload.batch);
    flags.add("parallelism.pipeline_parallel_schedule",
              parallel.chunks > 1 ? "Interleaved1F1B" : "1F1B");
  }
  if (parallel.chunks > 1) {
    // It counts the embedding and the head as a layer each.
    flags.add("parallelism.pipeline_parallel_layers_per_stage",
              divide_up(std::ssize(model.model.blocks) + 2, parallel.pipeline * parallel.chunks));
  }
  flags.add("activation_checkpoint.mode", enum_name(recompute_of(workload)));
  if (model.is_selective) flags.add("activation_checkpoint.selective_ac_option", "op");
  if (layout.workload.precision == Precision::fp8)
    flags.add("model.converters", "quantize.linear.float8");
  flags.add_if(workload.kernels.fuse != Fusion::off, "compile.enable");
  return flags.text();
}

std::string megatron_flags(const PlannedLayout& layout, const Machine& machine) {
  const Workload& workload = layout.workload;
  const PyTorchModel model = model_of(layout);
  const Parallel& parallel = model.parallel;
  Flags flags;
  flags.add("global-batch-size", global_batch_of(workload, machine));
  flags.add("micro-batch-size", workload.batch);
  flags.add("seq-length", workload.sequence);
  flags.add_degree("tensor-model-parallel-size", parallel.tensor);
  flags.add_if(parallel.sequence, "sequence-parallel");
  flags.add_degree("context-parallel-size", parallel.context);
  flags.add_degree("expert-model-parallel-size", parallel.expert);
  flags.add_degree("pipeline-model-parallel-size", parallel.pipeline);
  const std::vector<std::int64_t> layers =
      layers_by_chunk(parallel, std::ssize(model.model.blocks));
  if (std::ranges::min(layers) == std::ranges::max(layers)) {
    flags.add_degree("num-virtual-stages-per-pipeline-rank", parallel.chunks);
  } else {
    flags.add("pipeline-model-parallel-layout", fmt::format("'Et*{},L'", fmt::join(layers, "|t*")));
  }
  flags.add_if(parallel.sharding != Sharding::ddp, "use-distributed-optimizer");
  flags.add_if(parallel.is_fully_sharded(), "use-megatron-fsdp");
  if (parallel.is_fully_sharded()) {
    flags.add("data-parallel-sharding-strategy",
              parallel.sharding == Sharding::zero2 ? "optim_grads" : "optim_grads_params");
    flags.add("ckpt-format", "fsdp_dtensor");
  }
  flags.add_degree("num-distributed-optimizer-instances",
                   parallel.sharding == Sharding::hsdp
                       ? groups_of(parallel, machine.gpus, cluster_of(machine).gpus_per_node)
                             .of_dense.replicas.ranks
                       : 1);
  if (layout.workload.precision == Precision::fp8) flags.add("fp8-format", "hybrid");
  flags.add_if(parallel.overlap, "overlap-grad-reduce");
  if (workload.recompute)
    flags.add("recompute-granularity",
              model.is_selective ? "selective"
                                 : "full --recompute-method uniform --recompute-num-layers 1");
  return flags.text();
}

}  // namespace stepcast
