#include "sim/session/on_machine.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/cost/formulas.hpp"

namespace stepcast {
namespace {

// The CPU stages pageable memory, and the link still has to carry it.
void stage_faster(BandwidthCurve& curve, Bandwidth link, double factor) {
  for (auto& [size, bandwidth] : curve.points)
    bandwidth = std::min(bandwidth * factor, std::max(bandwidth, link));
}

}  // namespace

Host with_faster_cpu(Host host, double factor) {
  for (Seconds* cost : {&host.launch_cost, &host.library_cost, &host.framework_cost,
                        &host.graph_cost, &host.graph_node_cost, &host.event_cost, &host.sync_cost,
                        &host.copy_cost, &host.cpu_op_cost}) {
    *cost = *cost / factor;
  }
  host.core_bandwidth = host.core_bandwidth * factor;
  host.core_rate = host.core_rate * factor;
  host.cpu_rate = host.cpu_rate * factor;
  stage_faster(host.pageable_to_device, host.pinned_to_device, factor);
  stage_faster(host.pageable_to_host, host.pinned_to_host, factor);
  host.source += fmt::format("; its CPU at {}x", factor);
  return host;
}

std::optional<Effect> refusal_of(DType precision, const Gpu& gpu) {
  const FlopRate rate = precision == DType::fp8 ? gpu.fp8_rate : tensor_rate(precision, gpu);
  if (precision == DType::fp32 || rate.value > 0) return std::nullopt;
  return Effect{
      Change::precision,
      {.obstacle = Obstacle::no_tensor_cores, .subject = std::string(enum_name(precision))}};
}

std::vector<std::string> missing_types(const Program& program, const Gpu& gpu) {
  std::vector<std::string> caveats;
  for (const DType type : {DType::tf32, DType::bf16, DType::fp16}) {
    const bool is_used = std::ranges::any_of(flattened(program.cycle), [&](const Command& command) {
      const auto* launch = std::get_if<Launch>(&command.action);
      return launch != nullptr && launch->op.dtype == type;
    });
    if (!is_used || tensor_rate(type, gpu).value > 0) continue;
    caveats.push_back(fmt::format(
        "The {} has no {} Tensor Cores, so those GEMMs run at its fp32 rate.{}", gpu.name,
        enum_name(type), gpu.fp16_rate.value > 0 ? " It has them for precision=fp16." : ""));
  }
  return caveats;
}

}  // namespace stepcast
