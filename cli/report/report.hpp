#pragma once

// What the reports of several commands share.

#include <string>

#include "cli/report/table.hpp"
#include "model/fit/residuals.hpp"
#include "sim/capture.hpp"
#include "sim/predict.hpp"
#include "sim/trace/json_writer.hpp"

namespace stepcast {

// Rows that a list shows without --all.
constexpr std::size_t listed_rows = 8;

constexpr std::size_t shown_of(std::size_t rows, bool all) {
  return all || rows < listed_rows ? rows : listed_rows;
}

// Says how many rows were left out, if any.
void print_rest(std::size_t rows, bool all);

// Names the workload and the machine, and says where the machine's figures came from.
void add_heading(Table& table, const Scenario& scenario, const Prediction& prediction);

void add_machine(Table& table, const Machine& machine);

// What the rewrites did, and when a NaN check reacts. Without `all`, only the first few.
void print_notes(const Program& program, const Prediction& prediction, bool all);
void write_notes(JsonWriter& json, const Program& program);

void write_texts(JsonWriter& json, std::string_view key, const std::vector<std::string>& texts);

// An array with an object for each item, whose members `write` writes.
void write_objects(JsonWriter& json, std::string_view key, const auto& items, const auto& write) {
  json.key(key).array([&] {
    for (const auto& item : items) json.object([&] { write(item); });
  });
}

void write_residuals(JsonWriter& json, const std::vector<Residuals>& groups);

// Such as "+3.2%".
std::string signed_percent(Share share);
std::string signed_time(Seconds time);
std::string time_or_dash(std::optional<Seconds> time);

// At most so many bytes of a UTF-8 name, ending in "..." if it was longer.
std::string shortened(std::string name, std::size_t longest);

// JSON times are in microseconds, to the nanosecond.
void write_microseconds(JsonWriter& json, std::string_view key, Seconds time);
void write_step_range(JsonWriter& json, Seconds low, Seconds high);
void write_machine_names(JsonWriter& json, const Machine& machine);
void write_breakdown(JsonWriter& json, const Breakdown& breakdown);
void write_prediction_summary(JsonWriter& json, const Prediction& prediction);

}  // namespace stepcast
