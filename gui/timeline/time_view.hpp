#pragma once

#include "sim/timeline.hpp"

namespace stepcast {

// The stretch of time that is on screen.
class TimeView {
 public:
  Interval range() const { return range_; }

  // `home` is what fit() shows; the view follows it until it is zoomed or panned.
  // `content` is all that there is to see, and the view never quite leaves it.
  void set_bounds(Interval home, Interval content);

  void fit();
  // A factor above one zooms in. The pivot keeps its place on screen.
  void zoom(double factor, Nanoseconds pivot);
  void pan(Nanoseconds by);

 private:
  void move_to(Nanoseconds start, Nanoseconds length);

  Interval home_;
  Interval content_;
  Interval range_;
  bool follows_home_ = true;
};

// Lays a range of time across the screen. The range's start is subtracted while times are still
// integers, so that a nanosecond stays sharp an hour into a timeline.
struct TimeAxis {
  Interval range;
  float left{};
  float width{};

  float right() const { return left + width; }
  // Times far outside the range come out a screen's width outside it.
  float x_of(Nanoseconds time) const;
  Nanoseconds time_at(float x) const { return range.start + time_across(x - left); }
  Nanoseconds time_across(float pixels) const;
};

}  // namespace stepcast
