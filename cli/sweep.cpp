#include "sim/session/sweep.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "cli/progress_bar.hpp"
#include "report/json.hpp"
#include "report/sweep_text.hpp"
#include "report/terminal/sweep_table.hpp"
#include "report/wording.hpp"
#include "sim/io/paths.hpp"

namespace stepcast {
namespace {

using Cells = std::vector<std::string>;
using Rows = std::vector<SweepRow>;

Seconds saving_of(const Advice& advice, const SweepRow& row) {
  return row.breakdown.step - advice.step;
}

bool has_tokens(const SweepRow& row) { return row.throughput.has_value(); }

Cells token_cells(const SweepRow& row) {
  if (!row.throughput) return Cells(3);
  return {fmt::format("{:.1f}", row.throughput->tokens_per_second),
          fmt::format("{:.4f}", row.throughput->mfu().value),
          fmt::format("{:.0f}", row.peak_memory.value)};
}

// What rows are compared by, under the same names in CSV and JSON. Null where it is not known.
std::vector<std::pair<std::string, Json>> ranking_fields(const SweepRow& row, WorkUnit unit,
                                                         bool has_prices) {
  const auto known_if = [](bool is_known, const auto& value) {
    return is_known ? Json(value) : Json();
  };
  const bool runs = row.has_forecast();
  std::vector<std::pair<std::string, Json>> fields{
      {"fits", known_if(row.needed_memory.has_value(), row.fits)},
      {"throughput", known_if(runs, row.rate.median)},
      {"throughput_low", known_if(runs, row.rate.low)},
      {"throughput_high", known_if(runs, row.rate.high)},
      {"throughput_unit", known_if(runs, fmt::format("{}/s", enum_name(unit)))},
      {"throughput_ratio", known_if(runs, row.rate_ratio)}};
  if (!has_prices) return fields;
  const bool is_priced = row.cost.has_value();
  const Estimate cost = row.cost.value_or(Estimate{});
  append(fields, {{"price", known_if(is_priced, row.price.value_or(0))},
                  {"cost", known_if(is_priced, cost.median)},
                  {"cost_low", known_if(is_priced, cost.low)},
                  {"cost_high", known_if(is_priced, cost.high)},
                  {"cost_per", known_if(is_priced, costed_work_text(unit))}});
  return fields;
}

std::string csv_cell_of(const Json& value) {
  if (value.is_null()) return "";
  if (value.is_number()) return fmt::format("{:.9g}", value.get<double>());
  return value.is_string() ? value.get<std::string>() : value.dump();
}

void print_csv_line(Cells cells) {
  for (std::string& cell : cells) {
    // A spreadsheet would run it as a formula. A saving may be a negative number.
    if (cell.find_first_of("=+-@") == 0 &&
        cell.find_first_not_of("-.0123456789") != std::string::npos)
      cell.insert(0, 1, '\'');
    if (cell.find_first_of(",\"\r\n") == std::string::npos) continue;
    std::string quoted = "\"";
    for (const char letter : cell) quoted.append(letter == '"' ? 2 : 1, letter);
    cell = quoted + '"';
  }
  fmt::print("{}\n", fmt::join(cells, ","));
}

void print_csv(const Rows& rows, const Arguments& arguments) {
  const auto us = [](Seconds time) { return fmt::format("{:.3f}", in_microseconds(time)); };
  Cells header = mapped(arguments.axes, &Axis::key);
  const bool shows_rates = std::ranges::any_of(rows, has_tokens);
  if (shows_rates) append(header, {"tokens_per_second", "mfu", "peak_bytes"});
  append(header, {"step_us", "step_us_low", "step_us_high", "kernel_us", "ratio", "largest_part"});
  if (arguments.advise) append(header, {"advice", "saving_us"});
  append(header, {"notes", "error"});
  const std::size_t before_notes = header.size() - 2;
  const WorkUnit unit = common_unit(rows);
  const bool has_prices = !arguments.prices.empty();
  for (const auto& [key, value] : ranking_fields({}, unit, has_prices)) header.push_back(key);
  print_csv_line(header);

  for (const SweepRow& row : rows) {
    Cells cells = row.values;
    if (shows_rates) append(cells, token_cells(row));
    if (row.has_forecast()) {
      append(cells, {us(row.breakdown.step), us(row.step.low), us(row.step.high),
                     us(row.breakdown.kernel_time), fmt::format("{:.4f}", row.step_ratio),
                     std::string(enum_name(row.breakdown.parts.largest()))});
    }
    if (row.advice) append(cells, {advised_changes(*row.advice), us(saving_of(*row.advice, row))});
    cells.resize(before_notes);
    append(cells, {fmt::format("{}", fmt::join(notes_of(row), " ")), row.error});
    for (const auto& [key, value] : ranking_fields(row, unit, has_prices))
      cells.push_back(csv_cell_of(value));
    print_csv_line(cells);
  }
}

Json json_of_row(const SweepRow& row, WorkUnit unit, bool has_prices) {
  Json json{{"values", row.values}};
  for (const auto& [key, value] : ranking_fields(row, unit, has_prices)) json[key] = value;
  if (!row.has_forecast()) {
    json["error"] = row.error;
    return json;
  }
  json.update(json_of(row.machine));
  json.update(json_of(row.breakdown));
  json.update(json_of(row.step));
  json.update({{"ratio", row.step_ratio},
               {"largest_part", enum_name(row.breakdown.parts.largest())},
               {"notes", notes_of(row)}});
  if (row.peak_memory.value > 0) json["peak_bytes"] = row.peak_memory;
  if (row.throughput)
    json.update(
        {{"tokens_per_second", row.throughput->tokens_per_second}, {"mfu", row.throughput->mfu()}});
  if (row.advice)
    json.update(
        {{"advice", advised_changes(*row.advice)}, {"saving_us", saving_of(*row.advice, row)}});
  return json;
}

Json json_of_sweep(const Subject& subject, const SweepRequest& request, const Rows& rows) {
  const WorkUnit unit = common_unit(rows);
  const bool has_prices = !request.prices.empty();
  Json json{{"keys", mapped(request.axes, &Axis::key)},
            {"notes", subject.notes()},
            {"rows", mapped(rows, [&](const SweepRow& row) {
               return json_of_row(row, unit, has_prices);
             })}};
  if (!request.ranks()) return json;
  const auto index_of = [](std::optional<Leader> leader) {
    return leader ? Json(leader->row) : Json();
  };
  json.update({{"ranked_by", has_prices ? "cost" : "throughput"},
               {"fastest", index_of(fastest_of(rows))},
               {"cheapest", index_of(cheapest_of(rows))}});
  return json;
}

}  // namespace

void run_sweep(const Arguments& arguments) {
  const SweepRequest request{arguments.axes, arguments.choices, arguments.advise, arguments.prices};
  check_prices(request.prices, request.cards());
  const auto subject = subject_of(arguments);
  const Rows rows = with_progress("Forecasting", [&](ProgressBar& bar) {
    return sweep(*subject, request, [&](double share) { bar.show("Forecasting", share); });
  });
  if (!arguments.output.empty())
    save_page(sweep_page(file_name_of(arguments.inputs.front()), *subject, request, rows),
              arguments);
  if (arguments.json) {
    print_json(json_of_sweep(*subject, request, rows));
  } else if (arguments.csv) {
    for (const std::string& note : subject->notes())
      fmt::print(stderr, "{}: note: {}\n", arguments.inputs.front(), note);
    print_csv(rows, arguments);
  } else {
    print_sweep(*subject, request, rows);
  }
}

}  // namespace stepcast
