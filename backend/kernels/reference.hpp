#pragma once

// A kernel's file is compiled twice. nvcc takes its first half, the kernel. The tests' compiler
// takes its second half: the same mathematics for the CPU, in double precision and written for
// clarity. That defines `compute`, from the op's reads to its writes.

#include <Eigen/Core>

#include <cmath>
#include <numbers>
#include <vector>

namespace stepcast::reference {

using Matrix = Eigen::Array<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Matrices = std::vector<Matrix>;
using Column = Eigen::ArrayXd;
using Eigen::Index;

inline Matrix scalar(double value) { return Matrix::Constant(1, 1, value); }

inline Matrix normalised(const Matrix& x, const Matrix& mean, const Matrix& inverse_deviation) {
  return (x.colwise() - mean.col(0)).colwise() * inverse_deviation.col(0);
}

// An RMS norm's rows may be shorter than its buffers'.
inline Matrix in_rows_of(Eigen::Index columns, const Matrix& x) {
  return Matrix::Map(x.data(), x.size() / columns, columns);
}

inline Matrix approximate_gelu(const Matrix& x) {
  return x / 2 * (1 + (std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x.cube())).tanh());
}

// Square matrices, one below the other, with -∞ for the keys that a query does not see.
inline Matrix masked(Matrix scores, bool causal, Index window) {
  for (Index row = 0; causal && row < scores.rows(); ++row) {
    const Index query = row % scores.cols();
    for (Index key = 0; key < scores.cols(); ++key) {
      if (key > query || (window > 0 && key <= query - window)) scores(row, key) = -HUGE_VAL;
    }
  }
  return scores;
}

// The factor leaves room for values that are four times the expected magnitude.
inline double largest_fp8(bool is_gradient) { return is_gradient ? 57'344 : 448; }
inline double fp8_factor(double expected, bool is_gradient) {
  return 4 * expected / largest_fp8(is_gradient);
}

inline Column log_sum_exp_of(const Matrix& scores) {
  const Column largest = scores.rowwise().maxCoeff();
  return largest + (scores.colwise() - largest).exp().rowwise().sum().log();
}

}  // namespace stepcast::reference
