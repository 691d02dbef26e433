// The what-if panel's controls for the GPU count, the layout and the network.

#include <fmt/format.h>

#include <cmath>

#include "gui/look/slider.hpp"
#include "gui/look/widgets.hpp"
#include "gui/panels/panels.hpp"
#include "model/machine/cluster_file.hpp"
#include "model/machine/machine_file.hpp"
#include "model/text/counted.hpp"

namespace stepcast {
namespace {

// In doublings from its mark.
void adjust_count(const char* label, const char* key, std::int64_t count, SliderRange<double> range,
                  Choices& wanted) {
  double value = real(count);
  const SliderMove move = slider(label, grouped(count), value, range);
  if (move == SliderMove::none) return;
  if (move == SliderMove::dragged)
    value = std::max(range.marked * std::exp2(std::round(std::log2(value / range.marked))),
                     range.least);
  wanted.set_unless(value == range.marked, key, std::to_string(std::llround(value)));
}

void adjust_sharding(Sharding now, Sharding marked, Choices& wanted) {
  auto chosen = static_cast<std::size_t>(now);
  if (!segments(enum_names<Sharding>(), chosen, ImGui::GetContentRegionAvail().x)) return;
  const auto sharding = static_cast<Sharding>(chosen);
  wanted.set_unless(sharding == marked, "parallel.sharding", std::string(enum_name(sharding)));
}

void adjust_layout(const PyTorchModel& now, const Parallel& marked, Choices& wanted) {
  const Parallel& parallel = now.parallel;
  adjust_sharding(parallel.sharding, marked.sharding, wanted);
  adjust_count("Tensor", "parallel.tensor", parallel.tensor, {1, 16, real(marked.tensor)}, wanted);
  adjust_count("Pipeline", "parallel.pipeline", parallel.pipeline, {1, 64, real(marked.pipeline)},
               wanted);
  if (parallel.pipeline > 1)
    adjust_count("Chunks a stage", "parallel.chunks", parallel.chunks, {1, 8, real(marked.chunks)},
                 wanted);
  adjust_count("Context", "parallel.context", parallel.context, {1, 16, real(marked.context)},
               wanted);
  if (now.model.experts.count > 0)
    adjust_count("Expert", "parallel.expert", parallel.expert, {1, 256, real(marked.expert)},
                 wanted);
  if (bool is_on = parallel.sequence; parallel.tensor > 1 && checkbox("Sequence parallel", is_on))
    wanted.set_unless(is_on == marked.sequence, "parallel.sequence", fmt::to_string(is_on));
}

void adjust_bandwidth(const char* label, const char* key, Bandwidth now, Bandwidth marked,
                      Choices& wanted) {
  if (slider(label, now, {marked / 64.0, marked * 8, marked}))
    wanted.set_unless(now == marked, key, to_file_text(now));
}

}  // namespace

void adjust_cluster(const Session& session, const Defaults& defaults, Choices& wanted) {
  const Forecast& forecast = session.forecast();
  const int gpus = forecast.machine.gpus;
  const int at_first = defaults.machine().gpus;
  if (!forecast.ranks)
    adjust_count("GPUs", "cluster.gpus", gpus,
                 {1, std::max(16'384.0, real(at_first)), real(at_first)}, wanted);
  if (gpus == 1) return;

  if (forecast.workload && forecast.workload->pytorch) {
    adjust_layout(*forecast.workload->pytorch, defaults.parallel(), wanted);
    adjust_count("Micro-batches", "accumulate", forecast.workload->accumulate,
                 {1, 1024, real(defaults.workload().value_or(Workload{}).accumulate)}, wanted);
  } else if (at_first == 1) {
    std::vector<Setting> settings = wanted.overrides.settings;
    Parallel parallel;
    take_parallel_settings(settings, parallel);
    adjust_sharding(parallel.sharding, {}, wanted);
  }

  const Cluster& cluster = cluster_of(forecast.machine);
  const Cluster& marked = cluster_of(defaults.machine());
  adjust_bandwidth("Links in a node", "cluster.link_bandwidth", cluster.link_bandwidth,
                   marked.link_bandwidth, wanted);
  if (gpus > cluster.gpus_per_node)
    adjust_bandwidth("A node's network", "cluster.network", cluster.network, marked.network,
                     wanted);
  if (forecast.ranks) checkbox("No straggler", wanted.changes.no_straggler);
}

}  // namespace stepcast
