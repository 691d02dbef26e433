#include "gui/state/track.hpp"

#include <algorithm>

namespace stepcast {

void Track::add(const Block& block) {
  const Nanoseconds from = reach_.empty() ? block.start : std::max(block.start, reach_.back());
  blocks_.push_back(block);
  reach_.push_back(std::max(block.end, from));
  covered_.push_back(covered_.back() + reach_.back() - from);
}

std::vector<Fold> Track::visible(Interval range, Nanoseconds grain) const {
  std::vector<Fold> folds;
  std::size_t first = first_after(reach_, range.start);
  while (first < blocks_.size() && blocks_[first].start < range.end) {
    const Block& block = blocks_[first];
    if (block.length() >= grain) {
      folds.push_back({block, &block});
      ++first;
      continue;
    }
    const Nanoseconds cell_end = rounded_up(reach_[first], grain);
    const std::size_t end = first_after(reach_, cell_end, first);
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
  const std::size_t next = first_after(reach_, time);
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
  const std::size_t next = first_after(reach_, time);
  if (next == blocks_.size()) return covered_.back();
  return std::max(covered_[next], covered_[next + 1] - (reach_[next] - time));
}

Nanoseconds rounded_up(Nanoseconds time, Nanoseconds grain) {
  const std::int64_t over = time.count % std::max<std::int64_t>(grain.count, 1);
  return {time.count - over + (over > 0 ? grain.count : 0)};
}

std::size_t first_after(std::span<const Nanoseconds> times, Nanoseconds time, std::size_t from) {
  std::size_t stride = 1;
  for (; from + stride < times.size() && times[from + stride] <= time; stride *= 2) from += stride;
  const auto near = times.subspan(from, std::min(stride, times.size() - from));
  return from + (std::ranges::upper_bound(near, time) - near.begin());
}

}  // namespace stepcast
