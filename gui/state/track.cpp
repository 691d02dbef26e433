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

// This leaves the blocks themselves unread: among a million, each read would be a wait for memory.
std::vector<Fold> Track::visible(Interval range, Nanoseconds grain) const {
  std::vector<Fold> folds;
  std::size_t first = reach_.first_after(range.start);
  while (first < blocks_.size() && own_part(first).start < range.end) {
    const Interval own = own_part(first);
    if (own.length() >= grain) {
      folds.push_back({own, &blocks_[first++]});
      continue;
    }
    const Nanoseconds cell_end = rounded_up(own.end, grain);
    const std::size_t end = reach_.first_after(cell_end, first);
    if (end == first + 1 && 4 * own.length().count >= grain.count) {  // it can keep its own place
      folds.push_back({own, &blocks_[first++], Share{1}});
      continue;
    }
    const Nanoseconds free_from = first > 0 ? reach_[first - 1] : cell_end - grain;
    const Interval cell{std::min(own.start, std::max(cell_end - grain, free_from)),
                        end < blocks_.size() ? std::min(own_part(end).start, cell_end) : cell_end};
    const double covered = real((covered_[end] - covered_[first]).count);
    folds.push_back(
        {cell, &blocks_[first], Share{covered / std::max(real(cell.length().count), 1.0)}});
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

std::size_t Track::count_in(Interval range) const {
  return reach_.first_after(range.end) - reach_.first_after(range.start);
}

Nanoseconds Track::covered_in(Interval range) const {
  return covered_by(range.end) - covered_by(range.start);
}

Interval Track::own_part(std::size_t block) const {
  return {reach_[block] - (covered_[block + 1] - covered_[block]), reach_[block]};
}

Nanoseconds Track::covered_by(Nanoseconds time) const {
  const std::size_t next = reach_.first_after(time);
  if (next == blocks_.size()) return covered_.back();
  return covered_[next] + std::max(time - own_part(next).start, Nanoseconds{});
}

}  // namespace stepcast
