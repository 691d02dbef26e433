#include "gui/timeline/time_view.hpp"

namespace stepcast {
namespace {

constexpr Nanoseconds shortest_home{10};
constexpr Nanoseconds shortest_view{1000};  // unless home is shorter
constexpr double margin = 0.03;
constexpr std::size_t most_remembered = 100;

Interval with_margin(Interval range) {
  return {range.start - range.length() * margin, range.end + range.length() * margin};
}

}  // namespace

void TimeView::set_bounds(Interval home, Interval content) {
  home_ = with_margin({home.start, std::max(home.end, home.start + shortest_home)});
  content_ = {.start = std::min(content.start, home_.start),
              .end = std::max(content.end, home_.end)};
  if (now_.follows_home) {
    fit();
  } else {
    move_to(range().start, range().length());
  }
}

void TimeView::fit() { now_ = {.range = home_, .follows_home = true}; }

void TimeView::fit_all() { frame(content_); }

void TimeView::show(Interval range) {
  centre_on(range, allowed_length(real(range.length().count)));
}

void TimeView::frame(Interval range) { show(with_margin(range)); }

void TimeView::pan_to(Interval range) {
  const bool is_in_sight = range.start >= now_.range.start && range.end <= now_.range.end;
  if (!is_in_sight) centre_on(range, now_.range.length());
}

void TimeView::reveal(Interval range) {
  const double length = real(range.length().count);
  const double share = length / real(now_.range.length().count);
  if (share > 1) {
    frame(range);
  } else if (share < 0.005) {
    centre_on(range, allowed_length(40 * length));
  } else {
    pan_to(range);
  }
}

void TimeView::zoom(double factor, Nanoseconds pivot) {
  const double old_length = real(range().length().count);
  const Nanoseconds length = allowed_length(old_length / factor);
  move_to(pivot - (pivot - range().start) * (real(length.count) / old_length), length);
}

void TimeView::pan(Nanoseconds by) { move_to(range().start + by, range().length()); }

void TimeView::remember() {
  if (earlier_.size() == most_remembered) earlier_.erase(earlier_.begin());
  earlier_.push_back(now_);
}

void TimeView::go_back() {
  // A gesture may have ended where it began.
  while (!earlier_.empty() && earlier_.back().range == range()) earlier_.pop_back();
  if (earlier_.empty()) return;
  now_ = earlier_.back();
  earlier_.pop_back();
  if (now_.follows_home) fit();
}

Nanoseconds TimeView::allowed_length(double wanted) const {
  const Nanoseconds shortest = std::min(shortest_view, home_.length());
  return {
      std::llround(std::clamp(wanted, real(shortest.count), 1.25 * real(content_.length().count)))};
}

void TimeView::centre_on(Interval range, Nanoseconds length) {
  move_to(range.start + (range.length() - length) * 0.5, length);
}

void TimeView::move_to(Nanoseconds start, Nanoseconds length) {
  const Nanoseconds kept_in_sight = length * 0.1;
  start = std::clamp(start, content_.start - length + kept_in_sight, content_.end - kept_in_sight);
  now_ = {.range = {start, start + length}, .follows_home = false};
}

}  // namespace stepcast
