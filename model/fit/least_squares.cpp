// The one file that includes Eigen's solvers, which are slow to compile.

#include "model/fit/least_squares.hpp"

#include <Eigen/Cholesky>

#include <future>

namespace stepcast {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr int most_rounds = 40;
constexpr double most_damping = 1e4;
constexpr double smallest_gain = 2e-4;  // of the loss, in one round

VectorXd as_vector(const std::vector<double>& values) {
  return VectorXd::Map(values.data(), std::ssize(values));
}

VectorXd residuals_at(const LeastSquaresProblem& problem, const VectorXd& x) {
  return as_vector(problem.residuals({x.begin(), x.end()}));
}

// 1 for an inlier, and growing in proportion beyond.
VectorXd excess(const LeastSquaresProblem& problem, const VectorXd& residuals) {
  return (1 + (residuals / problem.inlier_scale).array().square()).sqrt();
}

double loss_of(const LeastSquaresProblem& problem, const VectorXd& x, const VectorXd& residuals) {
  const double robust =
      2 * std::pow(problem.inlier_scale, 2) * (excess(problem, residuals).array() - 1).sum();
  return robust + (problem.pull * x).squaredNorm();
}

MatrixXd jacobian_at(const LeastSquaresProblem& problem, const VectorXd& x, Eigen::Index rows) {
  std::vector<std::future<VectorXd>> columns;
  columns.reserve(x.size());
  for (Eigen::Index i = 0; i < x.size(); ++i) {
    columns.push_back(std::async(std::launch::async, [&, i]() -> VectorXd {
      const VectorXd nudge = VectorXd::Unit(x.size(), i) * problem.step;
      return (residuals_at(problem, x + nudge) - residuals_at(problem, x - nudge)) /
             (2 * problem.step);
    }));
  }
  MatrixXd jacobian(rows, x.size());
  for (Eigen::Index i = 0; i < x.size(); ++i) jacobian.col(i) = columns[i].get();
  return jacobian;
}

}  // namespace

std::vector<double> solve(const LeastSquaresProblem& problem) {
  const VectorXd lower = as_vector(problem.lower);
  const VectorXd upper = as_vector(problem.upper);
  const MatrixXd identity = MatrixXd::Identity(lower.size(), lower.size());
  const double pull = problem.pull * problem.pull;
  VectorXd x = VectorXd::Zero(lower.size());
  VectorXd residuals = residuals_at(problem, x);
  double loss = loss_of(problem, x, residuals);

  double damping = 0.1;
  for (int round = 0; round < most_rounds && x.size() > 0; ++round) {
    MatrixXd jacobian = jacobian_at(problem, x, residuals.size());
    const VectorXd weights = excess(problem, residuals).cwiseInverse();
    VectorXd slope = jacobian.transpose() * weights.cwiseProduct(residuals) + pull * x;
    // An unknown that presses against its bound sits this round out.
    for (Eigen::Index i = 0; i < x.size(); ++i) {
      if (slope[i] > 0 ? x[i] > lower[i] : x[i] < upper[i]) continue;
      jacobian.col(i).setZero();
      slope[i] = 0;
    }
    const MatrixXd curvature =
        jacobian.transpose() * weights.asDiagonal() * jacobian + pull * identity;

    const double before = loss;
    while (loss == before && damping < most_damping) {
      const VectorXd move = MatrixXd(curvature + damping * identity).llt().solve(-slope);
      const VectorXd trial = (x + move).cwiseMax(lower).cwiseMin(upper);
      const VectorXd trial_residuals = residuals_at(problem, trial);
      const double trial_loss = loss_of(problem, trial, trial_residuals);
      damping *= trial_loss < loss ? 0.3 : 4;
      if (trial_loss >= loss) continue;
      x = trial;
      residuals = trial_residuals;
      loss = trial_loss;
    }
    if (before - loss <= smallest_gain * before) break;
  }
  return {x.begin(), x.end()};
}

std::vector<double> solve_for_factors(const LeastSquaresProblem& problem) {
  const auto factors_of = [](std::vector<double> values) {
    for (double& value : values) value = std::exp(value);
    return values;
  };
  LeastSquaresProblem in_logarithms = problem;
  in_logarithms.residuals = [&](const std::vector<double>& logarithms) {
    return problem.residuals(factors_of(logarithms));
  };
  return factors_of(solve(in_logarithms));
}

}  // namespace stepcast
