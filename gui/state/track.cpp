#include "gui/state/track.hpp"

#include <algorithm>

namespace stepcast {

void Track::add(const Block& block) {
  const Nanoseconds from =
      blocks_.empty() ? block.start : std::max(block.start, reach_[blocks_.size() - 1]);
  const Nanoseconds reach = std::max(block.end, from);
  blocks_.push_back(block);
  reach_.push_back(reach);
  covered_.push_back(covered_.back() + reach - from);
}

std::vector<Fold> Track::visible(Interval range, Nanoseconds grain) const {
  std::vector<Fold> folds;
  std::size_t first = reach_.first_after(range.start);
  while (first < blocks_.size() && blocks_[first].start < range.end) {
    const Block& block = blocks_[first];
    if (block.length() >= grain) {
      folds.push_back({block, &block});
      ++first;
      continue;
    }
    const Nanoseconds cell_end = rounded_up(reach_[first], grain);
    const std::size_t end = reach_.first_after(cell_end, first);
    const Nanoseconds free_from = first > 0 ? reach_[first - 1] : cell_end - grain;
    const Nanoseconds free_until = end < blocks_.size() ? blocks_[end].start : cell_end;
    const Interval cell{std::min(block.start, std::max(cell_end - grain, free_from)),
                        std::clamp(free_until, reach_[end - 1], cell_end)};
    const double covered = real((covered_[end] - covered_[first]).count);
    folds.push_back({cell, &block, {covered / std::max(real(cell.length().count), 1.0)}});
    first = end;
  }
  return folds;
}

const Block* Track::block_at(Nanoseconds time, Nanoseconds slack) const {
  const std::size_t next = reach_.first_after(time);
  const Block* nearest = nullptr;
  for (std::size_t i = next > 0 ? next - 1 : 0; i <= next && i < blocks_.size(); ++i) {
    const Nanoseconds distance = std::max(blocks_[i].start - time, time - blocks_[i].end);
    if (distance > slack) continue;
    nearest = &blocks_[i];
    slack = distance;
  }
  return nearest;
}

Nanoseconds Track::covered_in(Interval range) const {
  return covered_by(range.end) - covered_by(range.start);
}

Nanoseconds Track::covered_by(Nanoseconds time) const {
  const std::size_t next = reach_.first_after(time);
  if (next == blocks_.size()) return covered_.back();
  return std::max(covered_[next], covered_[next + 1] - (reach_[next] - time));
}

}  // namespace stepcast
