#include "report/forecast_text.hpp"

#include <fmt/format.h>

#include "report/cluster_text.hpp"
#include "report/wording.hpp"

namespace stepcast {
namespace {

// A row for each part that is not zero, with its share of the whole.
template <class Enum, class Amount>
Table parts_table(const char* title, const char* unit, const EnumMap<Enum, Amount>& parts,
                  Amount whole) {
  Table table("lrr");
  table.add({});
  table.add({title, unit, "share"});
  for (const Enum part : enum_values<Enum>()) {
    if (parts[part].value == 0) continue;
    table.add({fmt::format("  {}", label_of(part)), to_text(parts[part]),
               to_text(share_of(parts[part], whole))});
  }
  return table;
}

// The largest command of a part of the path, and how many others it has.
std::string largest_in(PathPart part, const PathSummary& path) {
  constexpr std::size_t longest_name = 36;
  const auto largest = std::ranges::find(path.commands, part, &PathSummary::Entry::part);
  const auto others = std::ranges::count(path.commands, part, &PathSummary::Entry::part) - 1;
  std::string name = shortened(largest->command, longest_name);
  if (others == 0) return name;
  return fmt::format("{} ({}), {} more", name, to_text(largest->time), others);
}

}  // namespace

std::vector<std::string> findings_of(const Report& forecast) {
  const Forecast& made = *forecast.forecast;
  std::vector findings{fmt::format("{} step takes {}.",
                                   forecast.recorded_steps ? "With no profiler, a" : "A",
                                   likely_step(forecast.step))};
  if (forecast.breakdown) findings.push_back(verdict(*forecast.breakdown));
  if (made.ranks) findings.push_back(straggler_text(*made.ranks));
  if (made.pipeline && forecast.workload)
    findings.push_back(pipeline_text(*made.pipeline, forecast.workload->accumulate));
  if (made.traced_memory) {
    findings.push_back(describe(*made.traced_memory, forecast.machine.gpu));
  } else if (forecast.allocator) {
    findings.push_back(describe(*forecast.allocator, forecast.machine.gpu));
  } else if (!forecast.workload && contains(forecast.effects, Change::batch, &Effect::change)) {
    findings.emplace_back("With neither shapes nor memory events, whether it fits cannot be told.");
  }
  if (!forecast.throughput) return findings;
  findings.push_back(fmt::format("That is {}.", describe(*forecast.throughput)));
  if (forecast.budget) findings.push_back(describe(*forecast.budget));
  return findings;
}

std::vector<std::string> cautions_of(const Report& forecast) {
  std::vector<std::string> cautions;
  if (forecast.throughput) cautions.push_back(mfu_formula(*forecast.throughput));
  if (forecast.throughput && forecast.workload)
    cautions.emplace_back(whose_kernels(*forecast.workload));
  append(cautions, forecast.notes);
  if (forecast.waits_for_other_ranks)
    cautions.emplace_back(
        "A collective is on the critical path. One rank's trace cannot tell its transfer from its "
        "wait for other ranks, so its time is kept as recorded.");
  return cautions;
}

std::vector<std::string> what_if_findings(const Report& forecast) {
  std::vector<std::string> findings;
  if (const std::optional<Improvement>& improvement = forecast.improvement) {
    findings.push_back(improvement_text(*improvement));
    if (improvement->saving.waits_for_other_ranks) findings.emplace_back(why_only_bounds);
  }
  if (forecast.has_changed_kernels) {
    findings.push_back(
        fmt::format("Of the kernel time that changes, {} is modelled from shapes, and {} is "
                    "inferred from names and durations.",
                    percent(forecast.from_shapes.value), percent(1 - forecast.from_shapes.value)));
  }
  return findings;
}

Table step_parts_table(const Breakdown& breakdown) {
  return parts_table("Where the step goes", "time", breakdown.parts, breakdown.step);
}

Table memory_parts_table(const MemoryUse& memory) {
  return parts_table("Peak memory", "size", memory.parts, memory.peak);
}

Table critical_path_table(const PathSummary& path) {
  Table table("lrrl");
  table.add({});
  table.add({"Critical path", "time", "share", "largest on it"});
  for (const PathPart part : path.parts.ranked()) {
    const Seconds time = path.parts[part];
    if (time.value == 0) continue;
    table.add({fmt::format("  {}", label_of(part)), to_text(time), to_text(Share{time / path.step}),
               largest_in(part, path)});
  }
  return table;
}

Table holders_table(std::span<const MemoryHolder> holders, std::size_t rows) {
  constexpr std::size_t longest_place = 40;
  Table table("lrll");
  table.add({});
  table.add({"Alive at the peak", "size", "made by", ""});
  for (const MemoryHolder& holder : holders.first(std::min(holders.size(), rows))) {
    // The innermost modules say the most.
    std::string place = holder.module.empty() ? holder.source : holder.module;
    while (place.size() > longest_place && place.find('.') != std::string::npos)
      place.erase(0, place.find('.') + 1);
    table.add({fmt::format("  {}", label_of(holder.part)), to_text(holder.size),
               holder.op.empty()
                   ? "an earlier step"
                   : fmt::format("{} ×{}", shortened(holder.op, longest_place - 12), holder.blocks),
               shortened(place, longest_place)});
  }
  return table;
}

// Layers repeat, so kernels that compute the same thing share a row.
Table largest_kernels_table(const std::vector<KernelFacts>& kernels, std::size_t rows) {
  Table table("lrrrl");
  table.add({"Largest kernels", "count", "each", "total", "limiter"});
  const std::vector<KernelGroup> groups = kernel_groups(kernels);
  for (const KernelGroup& group : std::span(groups).first(std::min(groups.size(), rows))) {
    table.add({"  " + group.op, count_text(group.count), to_text(group.time / group.count),
               to_text(group.time),
               std::string(group.modelled ? enum_name(*group.modelled) : "given")});
  }
  return table;
}

Table operators_table(const Report& report, std::size_t rows, bool with_shapes) {
  constexpr std::size_t longest_name = 40;
  const std::vector<OperatorGroup> groups = operator_groups(report.kernels);
  Table table("lrrrrl");
  const auto add = [&](std::string name, double count, Seconds time,
                       const std::optional<OperatorGroup::Limit>& limit) {
    table.add({std::move(name), count_text(count), to_text(time),
               percent(time / report.step.median), limit ? percent(limit->reached.value) : "",
               limit ? std::string(enum_name(limit->limiter)) : ""});
  };
  table.add({"Kernels by operator", "count", "total", "of step", "of limit", "limit"});
  for (const OperatorGroup& group : std::span(groups).first(std::min(groups.size(), rows))) {
    add("  " + (with_shapes ? group.op : shortened(group.op, longest_name)), group.count,
        group.time, group.limit);
    for (const KernelGroup& shape : group.shapes) {
      if (!with_shapes || !shape.limit) continue;
      add("    " + shape.work, shape.count, shape.time,
          {{{std::min(shape.limit->time / shape.time, 1.0)}, shape.limit->limiter}});
    }
  }
  return table;
}

}  // namespace stepcast
