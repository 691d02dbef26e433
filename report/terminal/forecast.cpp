#include <fmt/format.h>

#include "report/cluster_text.hpp"
#include "report/code_tree.hpp"
#include "report/forecast_text.hpp"
#include "report/terminal/sections.hpp"
#include "report/terminal/text.hpp"

namespace stepcast {
namespace {

void print_headline(const Report& report, bool all) {
  heading_of(report).print();

  fmt::print("\n");
  std::ranges::for_each(findings_of(report), print_paragraph);
  std::ranges::for_each(cautions_of(report), print_paragraph);
  print_pass_notes(report, all);
  if (report.improvement) print_effects(report.effects, "\nWhat if\n");
  std::ranges::for_each(what_if_findings(report), print_paragraph);
  fmt::print("\n");
}

// Unless they were recorded, the tree's column says enough.
void print_holders(const Forecast& forecast, bool all) {
  const std::vector<MemoryHolder>& holders = forecast.alive_at_peak;
  const bool are_recorded =
      forecast.traced_memory && forecast.traced_memory->basis != Allocations::Basis::shapes;
  if (holders.empty() || !(all || are_recorded)) return;
  holders_table(holders, shown_of(holders.size(), all)).print();
  print_rest(holders.size(), all);
}

void print_code_tree(const Report& report, bool all) {
  const CodeNode root = code_tree(report);
  if (root.children.empty()) return;
  Table table("lrrrrrl");
  table.add({});
  for (std::vector<std::string>& row : tree_rows(root, {all ? 0.001 : 0.08}))
    table.add(std::move(row));
  table.print();
  print_paragraph(how_to_read_tree);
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

}  // namespace

void print_forecast(const Report& report, bool all) {
  print_headline(report, all);
  print_timelines(
      {{.title = "", .timeline = (report.overview ? report.overview : report.timeline).get()}});
  if (report.breakdown) step_parts_table(*report.breakdown).print();
  print_collectives(report.collectives, all);
  if (all && report.forecast->pipeline) print_stages(*report.forecast->pipeline);
  if (report.forecast->ranks) print_ranks(*report.forecast->ranks, all);
  if (report.critical_path) critical_path_table(*report.critical_path).print();
  if (report.memory && report.memory_fit) {
    memory_parts_table(*report.memory).print();
    print_paragraph(describe(*report.memory_fit));
  }
  print_holders(*report.forecast, all);
  print_code_tree(report, all);
  if (std::ranges::none_of(report.kernels, &KernelFacts::is_kernel)) return;

  fmt::print("\n");
  if (report.is_of_trace) {
    operators_table(report, all ? SIZE_MAX : listed_rows, all).print();
    if (!all) fmt::print("--all lists every operator, and each one's shapes.\n");
  } else {
    all ? print_every_kernel(report.kernels)
        : largest_kernels_table(report.kernels, listed_rows).print();
  }
}

}  // namespace stepcast
