#include <fmt/format.h>

#include "report/cluster_text.hpp"
#include "report/terminal/sections.hpp"
#include "report/terminal/text.hpp"

namespace stepcast {
namespace {

void print_headline(const Report& report, bool all) {
  heading_of(report).print();

  fmt::print("\n{} step takes {}.\n", report.recorded_steps ? "With no profiler, a" : "A",
             likely_step(report.step));
  if (report.breakdown) fmt::print("{}\n", verdict(*report.breakdown));
  if (report.forecast->ranks) print_paragraph(straggler_text(*report.forecast->ranks));
  if (report.forecast->pipeline && report.workload)
    print_paragraph(pipeline_text(*report.forecast->pipeline, report.workload->accumulate));
  if (const std::optional<TracedMemory>& memory = report.forecast->traced_memory) {
    print_paragraph(describe(*memory, report.machine.gpu));
  } else if (report.allocator) {
    print_paragraph(describe(*report.allocator, report.machine.gpu));
  } else if (!report.workload && contains(report.effects, Change::batch, &Effect::change)) {
    print_paragraph("With neither shapes nor memory events, whether it fits cannot be told.");
  }
  if (report.throughput) {
    fmt::print("That is {}.\n", describe(*report.throughput));
    if (report.budget) print_paragraph(describe(*report.budget));
    print_paragraph(mfu_formula(*report.throughput));
    if (report.workload) print_paragraph(whose_kernels(*report.workload));
  }
  std::ranges::for_each(report.notes, print_paragraph);
  print_pass_notes(report, all);
  if (report.waits_for_other_ranks)
    print_paragraph(
        "A collective is on the critical path. One rank's trace cannot tell its transfer from its "
        "wait for other ranks, so its time is kept as recorded.");

  if (const std::optional<Improvement>& improvement = report.improvement) {
    print_effects(report.effects, "\nWhat if\n");
    print_paragraph(improvement_text(*improvement));
    if (improvement->saving.waits_for_other_ranks) print_paragraph(why_only_bounds);
  }
  if (report.has_changed_kernels) {
    print_paragraph(
        fmt::format("Of the kernel time that changes, {} is modelled from shapes, and {} is "
                    "inferred from names and durations.",
                    percent(report.from_shapes.value), percent(1 - report.from_shapes.value)));
  }
  fmt::print("\n");
}

// A row for each part that is not zero, with its share of the whole.
template <class Enum, class Amount>
void print_parts(const char* title, const char* unit, const EnumMap<Enum, Amount>& parts,
                 Amount whole) {
  Table table("lrr");
  table.add({});
  table.add({title, unit, "share"});
  for (const Enum part : enum_values<Enum>()) {
    if (parts[part].value == 0) continue;
    table.add({fmt::format("  {}", label_of(part)), to_text(parts[part]),
               to_text(share_of(parts[part], whole))});
  }
  table.print();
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

void print_critical_path(const PathSummary& path) {
  Table table("lrrl");
  table.add({});
  table.add({"Critical path", "time", "share", "largest on it"});
  for (const PathPart part : path.parts.ranked()) {
    const Seconds time = path.parts[part];
    if (time.value == 0) continue;
    table.add({fmt::format("  {}", label_of(part)), to_text(time), to_text(Share{time / path.step}),
               largest_in(part, path)});
  }
  table.print();
}

void print_every_kernel(const std::vector<KernelFacts>& kernels) {
  Table table("llrl");
  table.add({"Kernels", "op", "time", "limiter"});
  for (const KernelFacts& kernel : kernels) {
    if (!kernel.is_kernel) continue;
    const std::string times = kernel.count > 1 ? fmt::format(" × {}", kernel.count) : "";
    table.add({"  " + kernel.name + times, op_text(kernel), to_text(kernel.time),
               std::string(kernel.cost ? enum_name(kernel.cost->limiter) : "given")});
  }
  table.print();
}

// Layers repeat, so kernels that compute the same thing share a row.
void print_largest_kernels(const std::vector<KernelFacts>& kernels) {
  Table table("lrrrl");
  table.add({"Largest kernels", "count", "each", "total", "limiter"});
  const std::vector<KernelGroup> groups = kernel_groups(kernels);
  for (const KernelGroup& group : std::span(groups).first(shown_of(groups.size(), false))) {
    table.add({"  " + group.op, count_text(group.count), to_text(group.time / group.count),
               to_text(group.time),
               std::string(group.modelled ? enum_name(*group.modelled) : "given")});
  }
  table.print();
}

// With `all`, each operator's shapes follow it.
void print_operators(const Report& report, bool all) {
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
  for (const OperatorGroup& group : std::span(groups).first(shown_of(groups.size(), all))) {
    add("  " + (all ? group.op : shortened(group.op, longest_name)), group.count, group.time,
        group.limit);
    for (const KernelGroup& shape : group.shapes) {
      if (!all || !shape.limit) continue;
      add("    " + shape.work, shape.count, shape.time,
          {{{std::min(shape.limit->time / shape.time, 1.0)}, shape.limit->limiter}});
    }
  }
  table.print();
  if (!all) fmt::print("--all lists every operator, and each one's shapes.\n");
}

}  // namespace

void print_forecast(const Report& report, bool all) {
  print_headline(report, all);
  print_timelines(
      {{.title = "", .timeline = (report.overview ? report.overview : report.timeline).get()}});
  if (report.breakdown)
    print_parts("Where the step goes", "time", report.breakdown->parts, report.breakdown->step);
  print_collectives(report.collectives, all);
  if (all && report.forecast->pipeline) print_stages(*report.forecast->pipeline);
  if (report.forecast->ranks) print_ranks(*report.forecast->ranks, all);
  if (report.critical_path) print_critical_path(*report.critical_path);
  if (report.memory && report.memory_fit) {
    print_parts("Peak memory", "size", report.memory->parts, report.memory->peak);
    print_paragraph(describe(*report.memory_fit));
  }
  if (const auto& memory = report.forecast->traced_memory;
      memory && (all || memory->basis != Allocations::Basis::shapes))
    print_holders(*memory, all);
  print_code_tree(report, all);
  if (std::ranges::none_of(report.kernels, &KernelFacts::is_kernel)) return;

  fmt::print("\n");
  if (report.is_of_trace) {
    print_operators(report, all);
  } else {
    (all ? print_every_kernel : print_largest_kernels)(report.kernels);
  }
}

}  // namespace stepcast
