#pragma once

// How a job is laid out over GPUs.

#include <vector>

#include "model/ops/collective.hpp"

namespace stepcast {

struct Machine;
struct Node;
struct Setting;
struct Workload;

// What data-parallel ranks share out: nothing, the optimizer's state, the gradients too, and the
// weights too. hsdp is zero3 within a node, and ddp among nodes.
enum class Sharding { ddp, zero1, zero2, zero3, hsdp };

// DDP reduces gradients once it has so many. The first bucket is small, so that it starts early.
constexpr Bytes ddp_bucket = mebibytes(25);
constexpr Bytes first_ddp_bucket = mebibytes(1);

struct Parallel {
  Sharding sharding{};
  std::int64_t tensor = 1;
  std::int64_t pipeline = 1;
  std::int64_t chunks = 1;  // of layers, on each stage
  std::int64_t context = 1;
  std::int64_t expert = 1;  // of the data-parallel ranks, those that share one copy of the experts
  bool sequence = false;    // tensor-parallel ranks share out the tokens between their GEMMs
  bool overlap = true;
  std::optional<Bytes> bucket;  // of gradients that are reduced together; none: the framework's own

  bool is_fully_sharded() const { return sharding >= Sharding::zero2; }
  std::int64_t gpus_of_replica() const { return tensor * context * pipeline; }
  bool operator==(const Parallel&) const = default;
};

// Removes the parallel.KEY settings, and reads them over `parallel`.
void take_parallel_settings(std::vector<Setting>& settings, Parallel& parallel);

// Those that differ from the defaults.
std::vector<Setting> settings_of(const Parallel& parallel);

// Ranks that take part in the same collectives.
struct RankGroup {
  std::int64_t ranks = 1;
  std::int64_t stride = 1;
  Collective::Axis axis{};

  Collective of(Collective::Kind kind, Bytes bytes) const {
    return {kind, bytes, ranks, stride, axis};
  }
};

// Ranks that hold the same weights: those that share them out, and the copies of such a group.
struct DataGroups {
  RankGroup shards;
  RankGroup replicas;
};

// Ranks are numbered as Megatron and torchtitan do it: tensor, context, data, and then pipeline.
struct RankGroups {
  RankGroup tensor;
  RankGroup context;
  RankGroup expert;
  RankGroup pipeline;
  DataGroups of_dense;
  DataGroups of_experts;
};

RankGroups groups_of(const Parallel& parallel, std::int64_t gpus, std::int64_t gpus_per_node);

// How many layers each chunk of a stage has. The first and last stages have other work too, so they
// are the last to get one more.
std::vector<std::int64_t> layers_by_chunk(const Parallel& parallel, std::int64_t layers);

// The most chunks of micro-batches that a stage has run forward and not yet backward.
std::int64_t chunks_in_flight(const Parallel& parallel, std::int64_t stage,
                              std::int64_t micro_batches);

// Throws an InputError that names the numbers, and the nearest that work.
void check_layout(const Workload& workload, std::int64_t gpus);
// Likewise, for a layout that needs whole nodes.
void check_nodes(const Parallel& parallel, const Machine& machine);

}  // namespace stepcast
