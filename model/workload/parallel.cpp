#include "model/workload/parallel.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

#include "model/machine/cluster.hpp"
#include "model/machine/cluster_file.hpp"
#include "model/ranges.hpp"
#include "model/text/document.hpp"
#include "model/text/quantity_text.hpp"
#include "model/workload/workload.hpp"

namespace stepcast {
namespace {

constexpr std::int64_t largest_degree = 256;  // far above real use, as is most_gpus

constexpr std::array degrees{
    std::pair("tensor", &Parallel::tensor), std::pair("pipeline", &Parallel::pipeline),
    std::pair("chunks", &Parallel::chunks), std::pair("context", &Parallel::context),
    std::pair("expert", &Parallel::expert)};

DataGroups data_groups(Sharding sharding, RankGroup all, std::int64_t gpus_per_node) {
  if (sharding == Sharding::ddp) return {.replicas = all};
  if (sharding != Sharding::hsdp) return {.shards = all};
  std::int64_t in_node = std::clamp<std::int64_t>(gpus_per_node / all.stride, 1, all.ranks);
  while (all.ranks % in_node != 0) --in_node;
  return {{in_node, all.stride, all.axis}, {all.ranks / in_node, all.stride * in_node, all.axis}};
}

// Such as "4 or 8": those on either side of `given` that work.
std::string nearest_that(std::int64_t given, const auto& works) {
  std::vector<std::int64_t> found;
  for (const std::int64_t direction : {-1, 1}) {
    std::int64_t number = given + direction;
    while (number >= 1 && number <= most_gpus && !works(number)) number += direction;
    if (number >= 1 && number <= most_gpus) found.push_back(number);
  }
  return fmt::to_string(fmt::join(found, " or "));
}

Location place_of(const char* key, std::int64_t value) {
  return {fmt::format("--set parallel.{}={}", key, value)};
}

struct Divided {
  std::int64_t size;
  const char* what;
};

void require_divisor(const char* key, std::int64_t degree, const std::vector<Divided>& sizes) {
  const auto divides_all = [&](std::int64_t number) {
    return std::ranges::all_of(sizes, [&](Divided each) { return each.size % number == 0; });
  };
  for (const auto [size, what] : sizes) {
    if (size % degree == 0) continue;
    throw InputError(place_of(key, degree),
                     fmt::format("{} does not divide the {} {}; use {}", degree, size, what,
                                 nearest_that(degree, divides_all)));
  }
}

void check_model_sizes(const Workload& workload, const PyTorchModel& pytorch) {
  const LanguageModel& model = pytorch.model;
  const Parallel& parallel = pytorch.parallel;
  std::vector<Divided> split{{model.heads, "heads"},
                             {model.kv_heads, "heads of keys and values"},
                             {model.mlp_width, "features of the MLP"},
                             {model.experts.width, "features of an expert"}};
  if (parallel.context > 1 && workload.kernels.attention == AttentionKernel::materialised)
    throw InputError(place_of("context", parallel.context),
                     "a ring needs fused attention; set kernels.attention=fused");
  require_divisor("context", parallel.context, {{workload.sequence, "tokens of a sequence"}});
  if (parallel.sequence)
    split.push_back({workload.sequence / parallel.context, "tokens that it shares out"});
  require_divisor("tensor", parallel.tensor, split);
  if (parallel.expert > 1 && model.experts.count == 0)
    throw InputError(place_of("expert", parallel.expert), "this model has no experts; use 1");
  require_divisor("expert", parallel.expert, {{model.experts.count, "experts"}});

  const std::int64_t layers = std::ssize(model.blocks);
  if (parallel.pipeline > layers)
    throw InputError(
        place_of("pipeline", parallel.pipeline),
        fmt::format("there are more stages than the {0} layers; use {0} or fewer", layers));
  if (parallel.chunks == 1) return;
  const Location at = place_of("chunks", parallel.chunks);
  if (parallel.pipeline == 1)
    throw InputError(at,
                     "chunks interleave a pipeline's stages; set parallel.pipeline too, or use 1");
  if (parallel.pipeline * parallel.chunks > layers)
    throw InputError(
        at, fmt::format("{} stages of {} chunks are more than the {} layers; use {} or fewer",
                        parallel.pipeline, parallel.chunks, layers, layers / parallel.pipeline));
  const auto fills_stages = [&](std::int64_t passes) { return passes % parallel.pipeline == 0; };
  if (!fills_stages(workload.accumulate))
    throw InputError(at,
                     fmt::format("interleaving needs a multiple of the {} stages for accumulate, "
                                 "which is {}; set it to {}",
                                 parallel.pipeline, workload.accumulate,
                                 nearest_that(workload.accumulate, fills_stages)));
}

}  // namespace

void take_parallel_settings(std::vector<Setting>& settings, Parallel& parallel) {
  Node document;
  std::erase_if(settings, [&](const Setting& setting) {
    const bool is_taken = normalized(setting.key).starts_with("parallel.");
    if (is_taken) apply_setting(document, setting);
    return is_taken;
  });
  const Node* section = document.find("parallel");
  if (section == nullptr) return;
  section->expect_keys({"sharding", "tensor", "pipeline", "chunks", "context", "expert", "sequence",
                        "overlap", "bucket"});
  if (const Node* node = section->find("sharding"))
    parallel.sharding =
        normalized(node->scalar()) == "fsdp" ? Sharding::zero3 : node->choice<Sharding>();
  for (const auto& [key, degree] : degrees) {
    if (const Node* node = section->find(key)) parallel.*degree = node->count(1, largest_degree);
  }
  if (const Node* node = section->find("sequence")) parallel.sequence = node->flag();
  if (const Node* node = section->find("overlap")) parallel.overlap = node->flag();
  if (const Node* node = section->find("bucket")) {
    parallel.bucket = node->quantity<Bytes>();
    if (parallel.bucket < first_ddp_bucket) node->fail("a bucket holds 1 MiB or more");
  }
}

std::vector<Setting> settings_of(const Parallel& parallel) {
  std::vector<Setting> settings;
  if (parallel.sharding != Sharding::ddp)
    settings.push_back({"parallel.sharding", std::string(enum_name(parallel.sharding))});
  for (const auto& [key, degree] : degrees) {
    if (parallel.*degree > 1)
      settings.push_back({fmt::format("parallel.{}", key), std::to_string(parallel.*degree)});
  }
  if (parallel.sequence) settings.push_back({"parallel.sequence", "true"});
  if (!parallel.overlap) settings.push_back({"parallel.overlap", "false"});
  if (parallel.bucket) settings.push_back({"parallel.bucket", to_file_text(*parallel.bucket)});
  return settings;
}

RankGroups groups_of(const Parallel& parallel, std::int64_t gpus, std::int64_t gpus_per_node) {
  using Axis = Collective::Axis;
  const std::int64_t of_stage = std::max<std::int64_t>(gpus / parallel.pipeline, 1);
  const std::int64_t alike = std::max<std::int64_t>(of_stage / parallel.tensor, 1);
  const RankGroup with_same_experts{std::max<std::int64_t>(alike / parallel.expert, 1),
                                    parallel.tensor * parallel.expert, Axis::data};
  // A pipeline goes at the pace of its slowest send, which leaves the node if any does.
  const std::int64_t to_next = gpus > gpus_per_node ? std::max(of_stage, gpus_per_node) : of_stage;
  return {.tensor = {parallel.tensor, 1, Axis::tensor},
          .context = {parallel.context, parallel.tensor, Axis::context},
          .expert = {parallel.expert, parallel.tensor, Axis::expert},
          .pipeline = {std::min<std::int64_t>(parallel.pipeline, 2), to_next, Axis::pipeline},
          .of_dense =
              data_groups(parallel.sharding, {alike, parallel.tensor, Axis::data}, gpus_per_node),
          .of_experts = data_groups(parallel.sharding, with_same_experts, gpus_per_node)};
}

std::vector<std::int64_t> layers_by_chunk(const Parallel& parallel, std::int64_t layers) {
  const std::int64_t chunks = parallel.pipeline * parallel.chunks;
  std::vector<std::int64_t> counts(chunks, layers / chunks);
  const std::int64_t spare = layers % chunks;
  for (std::int64_t i = 0; i < spare; ++i) ++counts[(chunks - spare) / 2 + i];
  return counts;
}

std::int64_t chunks_in_flight(const Parallel& parallel, std::int64_t stage,
                              std::int64_t micro_batches) {
  const std::int64_t later = parallel.pipeline - 1 - stage;
  const std::int64_t warm_up =
      parallel.chunks == 1 ? later : 2 * later + (parallel.chunks - 1) * parallel.pipeline;
  return std::min(warm_up + 1, micro_batches * parallel.chunks);
}

void check_nodes(const Parallel& parallel, const Machine& machine) {
  if (parallel.sharding != Sharding::hsdp || has_whole_nodes(machine)) return;
  const int node = cluster_of(machine).gpus_per_node;
  throw InputError(
      {fmt::format("--gpus {}", machine.gpus)},
      fmt::format(
          "hsdp shards within whole nodes of {}; use --gpus {}, or set cluster.gpus_per_node", node,
          nearest_that(machine.gpus, [&](std::int64_t count) { return count % node == 0; })));
}

void check_layout(const Workload& workload, std::int64_t gpus) {
  const Location of_gpus{fmt::format("--gpus {}", gpus)};
  if (!workload.pytorch) {
    if (gpus == 1) return;
    throw InputError(of_gpus,
                     "stepcast's own kernels run on one GPU; give a config.json under another "
                     "framework, a recording or a trace");
  }
  check_model_sizes(workload, *workload.pytorch);
  const Parallel& parallel = workload.pytorch->parallel;
  const std::int64_t unit =
      parallel.tensor * parallel.pipeline * std::lcm(parallel.context, parallel.expert);
  if (gpus % unit == 0) return;
  std::vector<std::string> factors;
  for (const auto& [key, degree] : degrees) {
    if (parallel.*degree > 1 && degree != &Parallel::chunks)
      factors.push_back(fmt::format("{} {}", key, parallel.*degree));
  }
  const std::string nearest =
      nearest_that(gpus, [&](std::int64_t count) { return count % unit == 0; });
  throw InputError(
      of_gpus,
      fmt::format("a layout of {} needs a multiple of {} GPUs; use {}", fmt::join(factors, " and "),
                  unit, nearest.empty() ? "a smaller layout" : "--gpus " + nearest));
}

}  // namespace stepcast
