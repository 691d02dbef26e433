#pragma once

// The parts of a report that any forecast has, whether of a workload or of a trace.

#include <string_view>

#include "cli/arguments.hpp"
#include "sim/analysis/comparison.hpp"
#include "sim/trace/json_writer.hpp"
#include "sim/what_if/saving.hpp"

namespace stepcast {

// Wraps at 100 columns.
void print_paragraph(std::string_view text);
// The same, after a label. Later lines start under the first one's text.
void print_labelled(std::string_view label, std::string_view text);

void print_parts(const Breakdown& breakdown);

void print_critical_path(const Timeline& timeline);
// Writes the member "critical_path".
void write_critical_path(JsonWriter& json, const Timeline& timeline);

// Each effect, and the saving with its range. Both do nothing if no change was asked for.
void print_effects(const Forecast& before, const Forecast& after);
// Writes the members "what_ifs", "step_us_before" and those of write_saving.
void write_effects(JsonWriter& json, const Forecast& before, const Forecast& after);

// Each effect alone.
void print_effects(const std::vector<Effect>& effects);
void write_effects(JsonWriter& json, const std::vector<Effect>& effects);

// Such as "9.10 ms to 11.3 ms".
std::string range_text(Seconds low, Seconds high);

// Such as "10.2 ms (likely 9.10 ms to 11.3 ms)".
std::string likely_step(const Prediction& prediction);

// Writes the member "pairs".
void write_pairs(JsonWriter& json, const std::vector<Pair>& pairs);

// Writes the members "saving_us", "saving_us_low", "saving_us_high" and "waits_for_other_ranks".
void write_saving(JsonWriter& json, const Saving& saving);

}  // namespace stepcast
