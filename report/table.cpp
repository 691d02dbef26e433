#include "report/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

namespace stepcast {
namespace {

// Counts the UTF-8 bytes that start a character.
std::size_t width_of(const std::string& text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

void Table::print() const {
  std::vector<std::size_t> widths(alignment_.size());
  for (const auto& row : rows_) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  for (const auto& row : rows_) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - width_of(row[i]), ' ');
      line += (alignment_[i] == 'r' ? padding + row[i] : row[i] + padding) + "   ";
    }
    line.erase(line.find_last_not_of(' ') + 1);
    fmt::print("{}\n", line);
  }
}

Table table_of(std::vector<std::vector<std::string>> rows, char last_alignment) {
  Table table('l' + std::string(rows.front().size() - 2, 'r') + last_alignment);
  table.add({});
  for (std::vector<std::string>& row : std::span(rows).subspan(1)) row.front().insert(0, "  ");
  for (std::vector<std::string>& row : rows) table.add(std::move(row));
  return table;
}

}  // namespace stepcast
