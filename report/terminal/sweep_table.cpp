#include "report/terminal/sweep_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <functional>
#include <set>

#include "model/text/counted.hpp"
#include "report/sweep_text.hpp"
#include "report/terminal/text.hpp"
#include "sim/session/memory_fit.hpp"

namespace stepcast {
namespace {

using SweepRows = std::span<const SweepRow>;

struct SweepColumn {
  std::string header;
  char alignment{};
  std::function<std::string(const SweepRow&)> cell;  // of a row that has a forecast
};

Table sweep_heading(const Subject& subject, const SweepRequest& request, SweepRows rows) {
  Table table("ll");
  table.add({"Input", subject.summary()});
  std::set<std::vector<std::string>> named;
  const auto add_each = [&](const char* label, auto part) {
    for (const SweepRow& row : rows) {
      const std::vector<std::string> line{label, named_with_source(row.machine.*part)};
      if (row.has_forecast() && named.insert(line).second) table.add(line);
    }
  };
  if (request.has_every_card()) {
    table.add({"GPU", counted(std::ssize(request.cards()), "card") +
                          "; \"stepcast gpus\" says what each preset was checked against"});
  } else {
    add_each("GPU", &Machine::gpu);
  }
  add_each("Host", &Machine::host);
  if (const Changes& changes = request.choices.changes; changes != Changes{})
    table.add({"What if", fmt::format("{}", fmt::join(words_of(changes), ", "))});
  return table;
}

std::string likely_cell(const Estimate& estimate) {
  return fmt::format("{} to {}", amount_text(estimate.low), amount_text(estimate.high));
}

std::string fits_cell(const SweepRow& row) {
  if (!row.needed_memory) return "unknown";
  if (row.fits) return "yes";
  return fmt::format("no, by {}", to_text(*row.needed_memory - usable_memory(row.machine.gpu)));
}

std::string largest_part_cell(const SweepRow& row) {
  const Part part = row.breakdown.parts.largest();
  return fmt::format("{} {}", percent(row.breakdown.parts[part] / row.breakdown.step),
                     label_of(part));
}

std::string advice_cell(const SweepRow& row) {
  if (!row.advice) return "none pays";
  return fmt::format("{} saves {}", advised_changes(*row.advice),
                     to_text(row.breakdown.step - row.advice->step));
}

// A ranking gives the range of what it ranks by. To stay narrow, it says less of the step.
std::vector<SweepColumn> sweep_columns(const SweepRequest& request, SweepRows rows) {
  using Row = const SweepRow&;
  const WorkUnit unit = common_unit(rows);
  const bool ranks = request.ranks();
  const bool has_prices = !request.prices.empty();
  const bool has_tokens = std::ranges::any_of(rows, [](Row r) { return r.throughput.has_value(); });
  const bool has_memory =
      std::ranges::any_of(rows, [](Row r) { return r.needed_memory.has_value(); });

  std::vector<SweepColumn> columns;
  const auto add = [&](bool is_shown, std::string header, char alignment, auto cell) {
    if (is_shown) columns.push_back({std::move(header), alignment, cell});
  };
  add(has_prices, "price", 'r', [](Row r) { return r.price ? price_text(*r.price) : "-"; });
  add(has_prices, "cost", 'r', [](Row r) { return r.cost ? amount_text(r.cost->median) : "-"; });
  add(has_prices, "likely", 'l', [](Row r) { return r.cost ? likely_cell(*r.cost) : "-"; });
  add(true, fmt::format("{}/s", enum_name(unit)), 'r',
      [](Row r) { return amount_text(r.rate.median); });
  add(ranks, "likely", 'l', [](Row r) { return likely_cell(r.rate); });
  add(true, "ratio", 'r', [](Row r) { return fmt::format("{:.2f}", r.rate_ratio); });
  add(has_tokens && !has_prices, "MFU", 'r',
      [](Row r) { return r.throughput ? to_text(r.throughput->mfu()) : "-"; });
  add(has_memory, "needs", 'r',
      [](Row r) { return r.needed_memory ? to_text(*r.needed_memory) : "-"; });
  add(has_memory, "fits", 'l', fits_cell);
  add(!has_prices, "step", 'r', [](Row r) { return to_text(r.breakdown.step); });
  add(!ranks, "likely", 'l', [](Row r) { return range_text(r.step.low, r.step.high); });
  add(!ranks, "kernels", 'r', [](Row r) { return to_text(r.breakdown.kernel_time); });
  add(!has_prices, "largest part", 'l', largest_part_cell);
  add(request.advises, "top advice", 'l', advice_cell);
  return columns;
}

// Those that hold for every row with a forecast, and so need no mark.
std::vector<std::string> common_caveats(SweepRows rows) {
  std::vector<std::string> common =
      caveats_of(*std::ranges::find_if(rows, &SweepRow::has_forecast));
  for (const SweepRow& row : rows) {
    if (!row.has_forecast()) continue;
    const std::vector<std::string> own = caveats_of(row);
    std::erase_if(common, [&](const std::string& note) { return !contains(own, note); });
  }
  return common;
}

// Rows often share a note, so each is kept once, and a row gets its number.
std::string footnote_marks(const SweepRow& row, const std::vector<std::string>& common,
                           std::vector<std::string>& footnotes) {
  std::string marks = row.has_forecast() ? "" : "cannot run ";
  for (const std::string& note :
       row.has_forecast() ? caveats_of(row) : std::vector{why_no_forecast(row)}) {
    if (contains(common, note)) continue;
    auto known = std::ranges::find(footnotes, note);
    if (known == footnotes.end()) known = footnotes.insert(known, note);
    marks += fmt::format("[{}]", known - footnotes.begin() + 1);
  }
  return marks;
}

struct SweepTable {
  Table table;
  std::vector<std::string> footnotes;
  std::vector<std::string> common;  // caveats of all rows
};

SweepTable sweep_table(const SweepRequest& request, SweepRows rows) {
  const std::vector<SweepColumn> columns = sweep_columns(request, rows);
  std::vector<std::string> header = mapped(request.axes, &Axis::key);
  std::string alignment(header.size(), 'l');
  for (const SweepColumn& column : columns) {
    header.push_back(column.header);
    alignment += column.alignment;
  }
  Table table(alignment + 'l');
  table.add(header);

  const std::vector<std::string> common = common_caveats(rows);
  std::vector<std::string> footnotes;
  for (const SweepRow& row : rows) {
    std::vector<std::string> cells = row.values;
    for (const SweepColumn& column : columns)
      cells.push_back(row.has_forecast() ? column.cell(row) : "-");
    cells.push_back(footnote_marks(row, common, footnotes));
    table.add(cells);
  }
  return {table, footnotes, common};
}

}  // namespace

void print_sweep(const Subject& subject, const SweepRequest& request, SweepRows rows) {
  sweep_heading(subject, request, rows).print();
  const std::vector<std::string> notes = subject.notes();
  if (!notes.empty()) fmt::print("\n");
  std::ranges::for_each(notes, print_paragraph);
  fmt::print("\n");

  const auto [table, footnotes, common] = sweep_table(request, rows);
  table.print();
  if (!footnotes.empty() || !common.empty()) fmt::print("\n");
  for (std::size_t i = 0; i < footnotes.size(); ++i)
    print_labelled(fmt::format("[{}] ", i + 1), footnotes[i]);
  std::ranges::for_each(common, print_paragraph);
  fmt::print("\n");
  print_paragraph(sweep_legend(request, rows));
  if (!request.ranks()) return;
  fmt::print("\n");
  std::ranges::for_each(ranking_verdicts(request, rows), print_paragraph);
}

Page sweep_page(const std::string& title, const Subject& subject, const SweepRequest& request,
                SweepRows rows) {
  Page page(title, ranking_verdicts(request, rows), sweep_heading(subject, request, rows));
  const auto [table, footnotes, common] = sweep_table(request, rows);
  page.begin_section("Forecasts");
  page.add_table(table, mapped(rows, [](const SweepRow& row) { return row.rate.median; }));
  page.add_text({sweep_legend(request, rows)});
  page.begin_section("Notes");
  for (std::size_t i = 0; i < footnotes.size(); ++i)
    page.add_text({fmt::format("[{}] {}", i + 1, footnotes[i])});
  page.add_text(common);
  page.add_text(subject.notes());
  return page;
}

}  // namespace stepcast
