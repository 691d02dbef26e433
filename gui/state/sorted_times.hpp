#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "model/units.hpp"

namespace stepcast {

// The place of the first of the sorted times that is after `time`. It is not before `from`, and is
// found the sooner the nearer it is to that.
inline std::size_t first_after(std::span<const Nanoseconds> times, Nanoseconds time,
                               std::size_t from = 0) {
  std::size_t stride = 1;
  for (; from + stride < times.size() && times[from + stride] <= time; stride *= 2) from += stride;
  const auto near = times.subspan(from, std::min(stride, times.size() - from));
  return from + (std::ranges::upper_bound(near, time) - near.begin());
}

// Times in order. A search among a million would spend its time waiting for memory, so it goes
// through a few of them first, which stay in the cache.
class SortedTimes {
 public:
  void push_back(Nanoseconds time) {
    all_.push_back(time);
    if (all_.size() % page == 0) page_ends_.push_back(time);
  }

  std::size_t size() const { return all_.size(); }
  Nanoseconds operator[](std::size_t place) const { return all_[place]; }

  std::size_t first_after(Nanoseconds time, std::size_t from = 0) const {
    from = std::max(from, page * stepcast::first_after(page_ends_, time, from / page));
    const auto near = std::span(all_).subspan(from, std::min(page - from % page, size() - from));
    // Unlike a search's, these reads do not wait for each other.
    return from + std::ranges::count_if(near, [&](Nanoseconds other) { return other <= time; });
  }

 private:
  static constexpr std::size_t page = 16;

  std::vector<Nanoseconds> all_;
  std::vector<Nanoseconds> page_ends_;
};

// The first multiple of `grain` that is not before `time`.
inline Nanoseconds rounded_up(Nanoseconds time, Nanoseconds grain) {
  const std::int64_t over = time.count % std::max<std::int64_t>(grain.count, 1);
  return {time.count - over + (over > 0 ? grain.count : 0)};
}

}  // namespace stepcast
