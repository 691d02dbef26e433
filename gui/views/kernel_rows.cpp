#include "gui/views/kernel_rows.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "model/cost/formula_text.hpp"

namespace stepcast {
namespace {

std::string_view limiter_of(const KernelFacts& kernel) {
  return kernel.cost ? label_of(kernel.cost->limiter) : "";
}

bool passes(std::string_view filter, const KernelFacts& kernel, std::string_view op) {
  const std::array<std::string_view, 4> texts{kernel.name, op, kernel.own_name, limiter_of(kernel)};
  return filter.empty() ||
         std::ranges::any_of(texts, [&](std::string_view text) { return matches(filter, text); });
}

Seconds size_of(const KernelPair& pair) {
  return std::max(pair.time(Side::forecast), pair.time(Side::reference));
}

void add(const KernelPair& pair, const std::string& op, KernelRow& row) {
  // The memset before a GEMM says nothing of what the group does.
  if (pair.facts().is_kernel && !op.empty())
    row.op = row.op.empty() || row.op == op ? op : "several shapes";
  if (row.largest == nullptr || size_of(pair) > size_of(*row.largest)) {
    row.largest = &pair;
    row.limiter = limiter_of(pair.facts());
  }
  for (const Side side : enum_values<Side>()) {
    row.count[side] += pair.of[side] != nullptr ? pair.of[side]->count : 0;
    row.time[side] += pair.time(side);
  }
}

// Errors and differences rank by their size, whatever their sign.
double number_in(KernelColumn column, const KernelRow& row) {
  switch (column) {
    case KernelColumn::count: return std::ranges::max(row.count.values);
    case KernelColumn::reference: return row.time[Side::reference].value;
    case KernelColumn::difference: return std::abs(row.difference().value);
    case KernelColumn::error:
      return row.is_paired() && row.time[Side::reference].value > 0
                 ? std::abs(row.difference() / row.time[Side::reference])
                 : HUGE_VAL;
    default: return row.time[Side::forecast].value;
  }
}

bool comes_before(KernelColumn column, const KernelRow& a, const KernelRow& b) {
  switch (column) {
    case KernelColumn::name: return a.name < b.name;
    case KernelColumn::op: return a.op < b.op;
    case KernelColumn::limiter: return a.limiter < b.limiter;
    default:
      return std::pair{number_in(column, a), a.time[Side::forecast]} <
             std::pair{number_in(column, b), b.time[Side::forecast]};
  }
}

}  // namespace

void KernelRows::follow(const Session& session) {
  if (!session.has_changed_since(revision_) && answered_ == query) return;
  answered_ = query;

  const bool has_reference = session.run(Side::reference) != nullptr;
  is_grouped_ = query.is_grouped.value_or(session.forecast_run().is_of_trace ||
                                          session.pairing().is_by_operator());
  // A trace's kernels keep their recorded times, so until it is changed they differ by noise alone.
  const bool is_replay = session.source().is_trace && session.reference() == Reference::recording &&
                         !session.is_stale();
  order_ = {has_reference && !is_replay ? KernelColumn::difference : KernelColumn::forecast, true};
  if (query.order) {
    const KernelColumn column = query.order->column;
    const bool compares = column >= KernelColumn::reference && column != KernelColumn::share;
    if (has_reference ? column != KernelColumn::share : !compares) order_ = *query.order;
  }
  gather(session);
  sort();
}

void KernelRows::sort_by(KernelColumn column) {
  const bool is_number = column == KernelColumn::count || column >= KernelColumn::forecast;
  query.order = {column, order_.column == column ? !order_.is_descending : is_number};
}

int KernelRows::selected_row(const Session& session) const {
  const KernelPair* pair = session.selection().pair;
  return pair != nullptr ? row_of_pair_[pair - session.pairing().pairs().data()] : no_id;
}

void KernelRows::gather(const Session& session) {
  rows_.clear();
  row_of_pair_.clear();
  whole_time_ = longest_time_ = largest_difference_ = {};
  std::unordered_map<std::string_view, int> places;
  for (const KernelPair& pair : session.pairing().pairs()) {
    const KernelFacts& kernel = pair.facts();
    const std::string op = op_text(kernel);
    whole_time_ += pair.time(Side::forecast);
    row_of_pair_.push_back(no_id);
    if (!passes(query.filter, kernel, op)) continue;

    const std::string& name = is_grouped_ ? kernel.group : kernel.name;
    const auto [place, is_new] = places.try_emplace(name, static_cast<int>(rows_.size()));
    if (is_new) rows_.push_back({.name = name});
    add(pair, op, rows_[place->second]);
    row_of_pair_.back() = place->second;
  }
  for (KernelRow& row : rows_) {
    if (row.op.empty()) row.op = op_text(row.largest->facts());
    longest_time_ = std::max(longest_time_, row.time[Side::forecast]);
    largest_difference_ = std::max(largest_difference_, abs(row.difference()));
  }
}

void KernelRows::sort() {
  std::vector<int> old_places(rows_.size());
  std::iota(old_places.begin(), old_places.end(), 0);
  std::ranges::stable_sort(old_places, [&](int a, int b) {
    if (order_.is_descending) std::swap(a, b);
    return comes_before(order_.column, rows_[a], rows_[b]);
  });

  std::vector<KernelRow> sorted;
  std::vector<int> new_places(rows_.size());
  for (const int old_place : old_places) {
    new_places[old_place] = static_cast<int>(sorted.size());
    sorted.push_back(std::move(rows_[old_place]));
  }
  rows_ = std::move(sorted);
  for (int& row : row_of_pair_) row = row != no_id ? new_places[row] : no_id;
}

}  // namespace stepcast
