#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "sim/import/file_window.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace stepcast {

// A row's values, by their place among the columns that were asked for.
class DatabaseRow {
 public:
  explicit DatabaseRow(sqlite3_stmt* statement) : statement_(statement) {}

  bool has(int column) const;
  std::int64_t integer(int column, std::int64_t otherwise = 0) const;
  std::string_view text(int column) const;

 private:
  sqlite3_stmt* statement_;
};

// An SQLite file whose tables and columns may be missing, opened for reading.
class Database {
 public:
  // `file` is at the start of what `path` holds.
  Database(FileWindow& file, const std::string& path);

  // A table that is missing has no rows, and a column that is missing has no values. Returns false
  // if damage ended the rows early.
  bool for_each_row(const std::string& table, const std::vector<std::string>& columns,
                    const std::function<void(const DatabaseRow&)>& visit) const;

 private:
  bool run(const std::string& query, const std::function<void(const DatabaseRow&)>& visit) const;

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  std::set<std::string, std::less<>> tables_;
};

}  // namespace stepcast
