#include "gui/timeline/time_view.hpp"

#include <algorithm>

namespace stepcast {
namespace {

constexpr Nanoseconds shortest_view{1000};

Nanoseconds scaled(Nanoseconds time, double factor) {
  return {std::llround(real(time.count) * factor)};
}

}  // namespace

void TimeView::set_bounds(Interval home, Interval content) {
  home_ = {.start = home.start, .end = std::max(home.end, home.start + shortest_view)};
  content_ = {.start = std::min(content.start, home_.start),
              .end = std::max(content.end, home_.end)};
  if (follows_home_) {
    fit();
  } else {
    move_to(range_.start, range_.length());
  }
}

void TimeView::fit() {
  range_ = home_;
  follows_home_ = true;
}

void TimeView::zoom(double factor, Nanoseconds pivot) {
  const double old_length = real(range_.length().count);
  const double length = std::clamp(old_length / factor, real(shortest_view.count),
                                   1.25 * real(content_.length().count));
  move_to(pivot - scaled(pivot - range_.start, length / old_length), {std::llround(length)});
}

void TimeView::pan(Nanoseconds by) { move_to(range_.start + by, range_.length()); }

void TimeView::move_to(Nanoseconds start, Nanoseconds length) {
  const Nanoseconds kept_in_sight = scaled(length, 0.1);
  start = std::clamp(start, content_.start - length + kept_in_sight, content_.end - kept_in_sight);
  range_ = {.start = start, .end = start + length};
  follows_home_ = false;
}

float TimeAxis::x_of(Nanoseconds time) const {
  const double fraction = real((time - range.start).count) / real(range.length().count);
  return left + width * static_cast<float>(std::clamp(fraction, -1.0, 2.0));
}

Nanoseconds TimeAxis::time_across(float pixels) const {
  return scaled(range.length(), real(pixels) / real(width));
}

}  // namespace stepcast
