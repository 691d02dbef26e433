#pragma once

#include "report/report.hpp"
#include "report/table.hpp"

namespace stepcast {

// A forecast's paragraphs and tables, for the terminal and the page.

// The step, its bottleneck, its memory and its rate.
std::vector<std::string> findings_of(const Report& forecast);
// What to know before trusting it.
std::vector<std::string> cautions_of(const Report& forecast);
// What its changes come to together, and how well they are known.
std::vector<std::string> what_if_findings(const Report& forecast);

Table step_parts_table(const Breakdown& breakdown);
Table memory_parts_table(const MemoryUse& memory);
Table critical_path_table(const PathSummary& path);

// These have at most so many rows.
Table holders_table(std::span<const MemoryHolder> holders, std::size_t rows);
Table largest_kernels_table(const std::vector<KernelFacts>& kernels, std::size_t rows);
Table operators_table(const Report& report, std::size_t rows, bool with_shapes);

constexpr std::string_view how_to_read_tree =
    "Backward kernels count where their forward pass is. Memory is what is held at the peak.";

}  // namespace stepcast
