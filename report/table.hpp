#pragma once

#include <string>
#include <vector>

namespace stepcast {

// Columns of text that line up. `alignment` has a letter for each: 'l' or 'r'.
class Table {
 public:
  explicit Table(std::string alignment) : alignment_(std::move(alignment)) {}

  void add(std::vector<std::string> row) { rows_.push_back(std::move(row)); }
  void print() const;

  // An empty row is a gap, and spaces before a row's first cell are its indent.
  const std::vector<std::vector<std::string>>& rows() const { return rows_; }
  const std::string& alignment() const { return alignment_; }

 private:
  std::string alignment_;
  std::vector<std::vector<std::string>> rows_;
};

// Under a gap and a row of headings. The columns between the first and the last are numbers.
Table table_of(std::vector<std::vector<std::string>> rows, char last_alignment);

}  // namespace stepcast
