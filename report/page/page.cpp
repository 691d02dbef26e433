#include "report/page/page.hpp"

#include <algorithm>

#include "model/text/words.hpp"

namespace stepcast {
namespace {

using CellTexts = std::vector<std::string>;

// The terminal indents by two spaces.
int depth_of(const CellTexts& row) {
  return static_cast<int>(std::min(row.front().find_first_not_of(' '), row.front().size()) / 2);
}

Json json_of_row(CellTexts row, const std::string& alignment, std::size_t columns) {
  Json json{{"depth", std::max(depth_of(row) - 1, 0)}, {"cells", Json::array()}};
  row.resize(columns);
  for (std::size_t i = 0; i < columns; ++i)
    json["cells"].push_back({{"text", trimmed(row[i])}, {"is_number", alignment[i] == 'r'}});
  return json;
}

Json json_of_table(const Table& table, const std::vector<double>& lengths) {
  std::vector<CellTexts> rows = table.rows();
  std::erase(rows, CellTexts());
  std::size_t columns = 0;
  for (const CellTexts& row : rows) columns = std::max(columns, row.size());
  const double longest = lengths.empty() ? 0 : std::ranges::max(lengths);

  Json json{{"kind", "table"},
            {"heading", json_of_row(rows.front(), table.alignment(), columns)},
            {"has_bars", longest > 0},
            {"is_tree", false},
            {"rows", Json::array()}};
  for (std::size_t i = 1; i < rows.size(); ++i) {
    Json row = json_of_row(rows[i], table.alignment(), columns);
    row["bar"] =
        longest > 0 && i <= lengths.size() ? std::lround(lengths[i - 1] / longest * 100) : 0;
    json["rows"].push_back(std::move(row));
  }
  return json;
}

void add_times(const CodeNode& node, const CodeNode& root, Share least,
               std::vector<double>& times) {
  for (const CodeNode& child : node.children) {
    if (!is_listed(child, root, least)) continue;
    times.push_back(child.time.value);
    add_times(child, root, least, times);
  }
}

}  // namespace

Page::Page(const std::string& title, const std::vector<std::string>& findings, const Table& facts)
    : content_{{"title", title},
               {"findings", findings},
               {"facts", Json::array()},
               {"sections", Json::array()}} {
  for (const CellTexts& row : facts.rows()) {
    if (row.size() == 2) content_["facts"].push_back({{"label", row[0]}, {"value", row[1]}});
  }
}

void Page::begin_section(std::string_view title) {
  content_["sections"].push_back({{"title", title}, {"blocks", Json::array()}});
}

void Page::add_text(const std::vector<std::string>& paragraphs) {
  for (const std::string& text : paragraphs) {
    if (!text.empty()) add({{"kind", "text"}, {"text", text}});
  }
}

void Page::add_code(std::string_view label, std::string_view code) {
  add({{"kind", "code"}, {"label", label}, {"text", code}});
}

void Page::add_table(const Table& table, const std::vector<double>& lengths) {
  if (table.rows().size() > 1) add(json_of_table(table, lengths));
}

void Page::add_explanation(const Explanation& explanation) {
  const auto of_paragraph = [](const Explanation::Paragraph& each) {
    return Json{{"label", each.label}, {"text", each.text}, {"is_code", each.is_code}};
  };
  add({{"kind", "explanation"},
       {"title", explanation.title},
       {"paragraphs", mapped(explanation.paragraphs, of_paragraph)}});
}

void Page::add_tree(const CodeNode& root) {
  constexpr Share least{0.005};
  constexpr std::size_t widest = 120;
  Table table("lrrrrrl");
  for (CellTexts& row : tree_rows(root, least, widest)) table.add(std::move(row));
  std::vector<double> times;
  add_times(root, root, least, times);
  Json json = json_of_table(table, times);
  json["is_tree"] = true;
  add(std::move(json));
}

void Page::add_chart(Json chart) {
  if (!chart.is_null()) add(std::move(chart));
}

}  // namespace stepcast
