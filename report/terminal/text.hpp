#pragma once

// What the terminal output of several commands shares.

#include "report/table.hpp"
#include "report/wording.hpp"

namespace stepcast {

// Rows that a list shows without --all.
constexpr std::size_t listed_rows = 8;

constexpr std::size_t shown_of(std::size_t rows, bool all) {
  return all || rows < listed_rows ? rows : listed_rows;
}

// Says how many rows were left out, if any.
void print_rest(std::size_t rows, bool all);

// Wraps at 100 columns.
void print_paragraph(std::string_view text);
// The same, after a label. Later lines start under the first one's text.
void print_labelled(std::string_view label, std::string_view text);

// A table that starts with the input and the machine.
Table heading_of(const char* label, const std::string& input, const Machine& machine);
// The same, with the memory.
Table heading_of(const Report& report);

// What a workload's options did, and when a NaN check reacts. Without `all`, only the first few.
void print_pass_notes(const Report& report, bool all);
// Between the two texts, if there are any.
void print_effects(const std::vector<Effect>& effects, std::string_view before = "",
                   std::string_view after = "");

}  // namespace stepcast
