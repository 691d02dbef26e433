#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gui/state/session.hpp"

namespace stepcast {

enum class KernelColumn { name, op, count, limiter, forecast, reference, error, difference, share };

// A kernel or a copy, or a group of them.
struct KernelRow {
  std::string name;
  std::string op;
  std::string_view limiter;  // of its largest member, which a click selects
  const KernelPair* largest = nullptr;
  EnumMap<Side, int> count;
  EnumMap<Side, Seconds> time;

  bool is_paired() const { return count[Side::forecast] > 0 && count[Side::reference] > 0; }
  Seconds difference() const { return time[Side::forecast] - time[Side::reference]; }
};

struct KernelOrder {
  KernelColumn column{};
  bool is_descending = false;

  bool operator==(const KernelOrder&) const = default;
};

// What the user asks of the table.
struct KernelQuery {
  std::string filter;
  std::optional<bool> is_grouped;    // none: for a PyTorch job
  std::optional<KernelOrder> order;  // none: the largest difference first, or else time

  bool operator==(const KernelQuery&) const = default;
};

// The table's rows. They are made again only when the session or the query changes.
class KernelRows {
 public:
  void follow(const Session& session);
  // By that column, or the other way round if they already are.
  void sort_by(KernelColumn column);

  const std::vector<KernelRow>& rows() const { return rows_; }
  bool is_grouped() const { return is_grouped_; }
  KernelOrder order() const { return order_; }
  // The place of the row that holds the selection, or none.
  int selected_row(const Session& session) const;

  Seconds whole_time() const { return whole_time_; }  // the forecast's, whatever the filter
  Seconds longest_time() const { return longest_time_; }
  Seconds largest_difference() const { return largest_difference_; }

  KernelQuery query;
  std::string scrolled_to;  // the name of the last selection that was brought into sight

 private:
  void gather(const Session& session);
  void sort();

  int revision_ = 0;
  KernelQuery answered_;
  bool is_grouped_ = false;
  KernelOrder order_;
  std::vector<KernelRow> rows_;
  std::vector<int> row_of_pair_;
  Seconds whole_time_;
  Seconds longest_time_;
  Seconds largest_difference_;
};

}  // namespace stepcast
