#include "gui/lessons/metrics.hpp"

#include <fmt/format.h>

#include <limits>

#include "model/machine/parameters.hpp"
#include "model/machine/sustained_share.hpp"
#include "model/overloaded.hpp"
#include "model/text/suggest.hpp"

namespace stepcast {
namespace {

// The metrics whose names start alike.
struct MetricGroup {
  Metrics& metrics;
  std::string prefix;

  void set(std::string_view key, auto value) const {
    metrics[prefix + '.' + std::string(key)] = amount_of(value);
  }
  MetricGroup within(std::string_view key) const {
    return {metrics, prefix + '.' + std::string(key)};
  }
};

// By the clock, since the CPU may be some steps ahead of the GPU.
void add_calls(const MetricGroup& group, const Timeline& timeline) {
  EnumMap<EventKind, Seconds> times;
  double launches = 0;
  const Cycle cycle = typical_cycle(timeline);
  for (const Event& event : timeline.events) {
    const Interval within = overlap_of(event, cycle);
    if (within.length().count > 0)
      times[event.kind] += cycle.per_step(unfolded_length(within, timeline));
    const bool starts_in_it = event.start >= cycle.start && event.start < cycle.end;
    launches +=
        starts_in_it && event.kind == EventKind::launch_call ? real(runs_of(event, timeline)) : 0;
  }
  group.set("launches", launches / real(cycle.all_steps));
  for (const EventKind kind : enum_values<EventKind>()) {
    if (kind < EventKind::kernel) group.within("cpu").set(enum_name(kind), times[kind]);
  }
}

void add_run(const MetricGroup& group, const Run& run) {
  group.set("step", run.step.median);
  if (run.memory) group.within("memory").set("peak", run.memory->peak);
  if (run.throughput) {
    group.set("mfu", run.throughput->mfu());
    group.set("tokens", run.throughput->tokens_per_second * run.step.median.value);
  }
  if (!run.breakdown) return;
  const Breakdown& breakdown = *run.breakdown;
  group.set("kernels", breakdown.kernels);
  group.set("kernel_time", breakdown.kernel_time);
  group.set("idle", breakdown.step - breakdown.gpu_busy());
  group.set("queue", run.chart.queue.most_in(run.chart.cycle));
  for (const Part part : enum_values<Part>())
    group.within("parts").set(enum_name(part), breakdown.parts[part]);
  add_calls(group, *run.timeline);

  EnumMap<Phase, Seconds> phases;
  for (const KernelFacts& kernel : run.kernels) phases[kernel.phase] += kernel.time;
  for (const Phase phase : enum_values<Phase>())
    group.within("phases").set(enum_name(phase), phases[phase]);
}

void add_costs(const MetricGroup& group, const Run& run) {
  Bytes hbm_traffic;
  Bytes l2_traffic;
  Flops flops;
  EnumMap<Limiter, Seconds> limited;
  for (const KernelFacts& kernel : run.kernels) {
    if (!kernel.cost) continue;
    hbm_traffic += kernel.cost->hbm_traffic * kernel.count;
    l2_traffic += kernel.cost->l2_traffic * kernel.count;
    flops += kernel.cost->flops * kernel.count;
    limited[kernel.cost->limiter] += kernel.time;
  }
  group.set("hbm_traffic", hbm_traffic);
  group.set("l2_traffic", l2_traffic);
  group.set("flops", flops);
  for (const Limiter limiter : enum_values<Limiter>())
    group.within("limited_by").set(enum_name(limiter), limited[limiter]);
}

template <class GpuOrHost>
void add_parameters(const MetricGroup& group, const GpuOrHost& part) {
  for (const Parameter<GpuOrHost>& parameter : parameters_of(part)) {
    std::visit(Overloaded{[&](BandwidthCurve GpuOrHost::* curve) {
                            group.set(parameter.key, (part.*curve).points.back().bandwidth);
                          },
                          [&](auto member) { group.set(parameter.key, part.*member); }},
               parameter.member);
  }
}

// The words that follow `prefix` in the metrics' names.
std::vector<std::string_view> words_after(const Metrics& metrics, std::string_view prefix) {
  std::vector<std::string_view> words;
  for (const auto& [name, amount] : metrics) {
    if (!name.starts_with(prefix)) continue;
    const std::string_view rest = std::string_view(name).substr(prefix.size());
    const std::string_view word = rest.substr(0, rest.find('.'));
    if (words.empty() || words.back() != word) words.push_back(word);
  }
  return words;
}

}  // namespace

void add_predicted(Metrics& metrics, const std::string& name, const Run& run) {
  const MetricGroup group{metrics, name};
  add_run(group, run);
  add_costs(group, run);
  for (const MemoryPart part : enum_values<MemoryPart>())
    group.within("memory").set(enum_name(part), run.memory.value_or(MemoryUse{}).parts[part]);
  add_parameters(group.within("gpu"), run.machine.gpu);
  group.within("gpu").set(sustained_share_key, sustained_share(run.machine.gpu));
  add_parameters(group.within("host"), run.machine.host);
  const std::optional<int> late = run.steps_after_nan;
  group.set("steps_after_nan", late ? real(*late) : std::numeric_limits<double>::quiet_NaN());
}

void add_measured(Metrics& metrics, const std::string& name, const Run& run) {
  add_run({metrics, name + ".measured"}, run);
}

Amount metric_named(const Metrics& metrics, std::string_view name, const Location& at) {
  if (const auto found = metrics.find(name); found != metrics.end()) return found->second;
  const std::string dotted = std::string(name) + '.';
  std::size_t known = 0;
  for (std::size_t dot = dotted.find('.'); dot != std::string::npos;
       dot = dotted.find('.', dot + 1)) {
    if (!words_after(metrics, dotted.substr(0, dot + 1)).empty()) known = dot + 1;
  }
  const std::string word = dotted.substr(known, dotted.find('.', known) - known);
  throw InputError(at, fmt::format("unknown metric \"{}\"; {}", name,
                                   suggest(word, words_after(metrics, dotted.substr(0, known)))));
}

}  // namespace stepcast
