#pragma once

#include <functional>
#include <vector>

namespace stepcast {

struct LeastSquaresProblem {
  // It is called from several threads at once.
  std::function<std::vector<double>(const std::vector<double>&)> residuals;
  std::vector<double> lower;  // for each unknown; every unknown starts at zero
  std::vector<double> upper;

  // A residual counts by its square up to about this size, and by its size beyond it, so that a
  // few outliers cannot drag the fit.
  double inlier_scale{};
  // The weight with which each unknown is drawn to zero, which settles those that the residuals
  // cannot tell apart.
  double pull{};
  // For the finite differences. A wide step sees past the corners of a piecewise function.
  double step{};
};

// Levenberg-Marquardt, with the residuals weighted anew in each round.
std::vector<double> solve(const LeastSquaresProblem& problem);

// The same for factors, which start at one: `residuals` is given them. The bounds, the pull and the
// step are those of their logarithms.
std::vector<double> solve_for_factors(const LeastSquaresProblem& problem);

}  // namespace stepcast
