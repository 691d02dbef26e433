#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace stepcast {

// Empty until it has been given a value.
struct AxisRange {
  double least = HUGE_VAL;
  double most = -HUGE_VAL;

  void include(double value);
  bool is_empty() const { return least > most; }
  // With room at both ends, for a logarithmic axis.
  AxisRange widened(double factor) const { return {least / factor, most * factor}; }

  bool operator==(const AxisRange&) const = default;
};

struct PlotRange {
  AxisRange x;
  AxisRange y;

  PlotRange joined(const PlotRange& other) const {
    const auto both = [](AxisRange a, AxisRange b) {
      return AxisRange{std::min(a.least, b.least), std::max(a.most, b.most)};
    };
    return {both(x, other.x), both(y, other.y)};
  }
  bool operator==(const PlotRange&) const = default;
};

// What a plot shows. Its axes hold still while a slider moves, so that one sees the data move.
class PlotView {
 public:
  // `whole` holds all the data. It is shown at first, and again if the data has left the plot or
  // shrunk into a corner of it, but never once the user has panned or zoomed.
  void follow(const PlotRange& whole, bool may_move);
  void fit(const PlotRange& whole) { shown = fitted_ = whole; }

  PlotRange shown;

 private:
  PlotRange fitted_;
};

enum class AxisScale {
  linear,
  whole,      // linear, with ticks at whole numbers only
  decades,    // logarithmic
  doublings,  // logarithmic, with ticks that suit bytes
};

// One, two or five times a power of ten.
double round_step(double least);

// Round values within the range; about `most` of them, or fewer.
std::vector<double> round_values_in(AxisRange range, AxisScale scale, double most);

}  // namespace stepcast
