#include "sim/what_if/faster_host.hpp"

#include <fmt/format.h>

#include <algorithm>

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

}  // namespace stepcast
