#include "tests/reference/transformer.hpp"

#include <numeric>

namespace stepcast::reference {
namespace {

using Column = Eigen::ArrayXd;
using Eigen::Index;

Matrix product(const Matrix& a, const Matrix& b) { return a.matrix() * b.matrix(); }

// Square matrices, one below the other, with -∞ for the keys that a query does not see.
Matrix masked(Matrix scores, bool causal, Index window) {
  for (Index row = 0; causal && row < scores.rows(); ++row) {
    const Index query = row % scores.cols();
    for (Index key = 0; key < scores.cols(); ++key) {
      if (key > query || (window > 0 && key <= query - window)) scores(row, key) = -HUGE_VAL;
    }
  }
  return scores;
}

Column log_sum_exp_of(const Matrix& scores) {
  const Column largest = scores.rowwise().maxCoeff();
  return largest + (scores.colwise() - largest).exp().rowwise().sum().log();
}

Matrix side_by_side(const Matrices& parts) {
  Matrix all(parts[0].rows(), parts[0].cols() + parts[1].cols() + parts[2].cols());
  all << parts[0], parts[1], parts[2];
  return all;
}

Matrices q_k_and_v(const Attention& work, const Matrices& reads) {
  if (!work.packed) return {reads[0], reads[1], reads[2]};
  const Index queries = work.heads * work.head_size;
  const Index keys = work.key_heads() * work.head_size;
  return {reads[0].leftCols(queries), reads[0].middleCols(queries, keys), reads[0].rightCols(keys)};
}

// One head of one sample.
struct Task {
  const Attention& work;
  Index sample;
  Index head;

  Index number() const { return sample * work.heads + head; }
  double scale() const { return 1 / std::sqrt(real(work.head_size)); }
  auto block_of(auto& matrix, Index column) const {
    return matrix.block(sample * work.sequence, column * work.head_size, work.sequence,
                        work.head_size);
  }
  auto own(auto& matrix) const { return block_of(matrix, head); }
  auto shared(auto& matrix) const { return block_of(matrix, head / work.group); }

  Matrix scores(const Matrices& qkv) const {
    return masked(product(own(qkv[0]), shared(qkv[1]).transpose()) * scale(), work.causal,
                  work.window);
  }
};

std::vector<Task> tasks_of(const Attention& work) {
  std::vector<Task> tasks;
  for (Index sample = 0; sample < work.batch; ++sample) {
    for (Index head = 0; head < work.heads; ++head) tasks.push_back({work, sample, head});
  }
  return tasks;
}

Matrices attention_forward(const Attention& work, const Matrices& qkv) {
  Matrix output = qkv[0];
  Matrix log_sum_exps(work.batch * work.heads, work.sequence);
  for (const Task& task : tasks_of(work)) {
    const Matrix scores = task.scores(qkv);
    const Column log_sum_exp = log_sum_exp_of(scores);
    task.own(output) = product((scores.colwise() - log_sum_exp).exp(), task.shared(qkv[2]));
    log_sum_exps.row(task.number()) = log_sum_exp.transpose();
  }
  return {output, log_sum_exps};
}

Matrices attention_backward(const Attention& work, const Matrices& qkv, const Matrix& output,
                            const Matrix& log_sum_exps, const Matrix& dy) {
  Matrices gradients{0 * qkv[0], 0 * qkv[1], 0 * qkv[2]};
  Matrix dots = log_sum_exps;
  for (const Task& task : tasks_of(work)) {
    const Column log_sum_exp = log_sum_exps.row(task.number()).transpose();
    const Matrix probabilities = (task.scores(qkv).colwise() - log_sum_exp).exp();
    const Column dot = (task.own(output) * task.own(dy)).rowwise().sum();
    const Matrix dprobabilities = product(task.own(dy), task.shared(qkv[2]).transpose());
    const Matrix dscores = probabilities * (dprobabilities.colwise() - dot) * task.scale();
    task.own(gradients[0]) = product(dscores, task.shared(qkv[1]));
    task.shared(gradients[1]) += product(dscores.transpose(), task.own(qkv[0]));
    task.shared(gradients[2]) += product(probabilities.transpose(), task.own(dy));
    dots.row(task.number()) = dot.transpose();
  }
  if (work.packed) return {side_by_side(gradients), dots};
  gradients.push_back(dots);
  return gradients;
}

}  // namespace

Matrices evaluate_work(const Embedding& work, const Matrices& reads) {
  using enum Embedding::Function;
  const bool is_forward = work.function == tokens || work.function == positions;
  Matrix result = Matrix::Zero(is_forward ? work.rows : work.entries, work.columns);
  if (work.adds) result = reads.back();
  for (Index row = 0; row < work.rows; ++row) {
    const Index place = row % work.sequence;
    switch (work.function) {
      case tokens: result.row(row) = reads[1].row(std::lround(reads[0](row))); break;
      case tokens_backward: result.row(std::lround(reads[1](row))) += reads[0].row(row); break;
      case positions: result.row(row) = reads[0].row(row) + reads[1].row(place); break;
      case positions_backward: result.row(place) += reads[0].row(row); break;
    }
  }
  return {result};
}

Matrices evaluate_work(const Attention& work, const Matrices& reads) {
  const Matrices qkv = q_k_and_v(work, reads);
  if (!work.backward) return attention_forward(work, qkv);
  const auto last = reads.end();
  return attention_backward(work, qkv, last[-3], last[-2], last[-1]);
}

Matrices evaluate_work(const Rotary& work, const Matrices& reads) {
  const Matrix& x = reads[0];
  const Index half = work.head_size / 2;
  Matrix y = x;
  for (Index row = 0; row < x.rows(); ++row) {
    for (Index i = 0; i < half; ++i) {
      const double angle = real(row % work.sequence) * std::pow(work.base, -real(i) / real(half)) *
                           (work.backward ? -1 : 1);
      for (Index first = i; first < x.cols(); first += work.head_size) {
        y(row, first) = x(row, first) * std::cos(angle) - x(row, first + half) * std::sin(angle);
        y(row, first + half) =
            x(row, first) * std::sin(angle) + x(row, first + half) * std::cos(angle);
      }
    }
  }
  return {y};
}

Matrices evaluate_work(const Heads& work, const Matrices& reads) {
  const Index all_heads = std::accumulate(work.parts.begin(), work.parts.end(), Index{0});
  Matrix by_token =
      work.merge ? Matrix::Zero(work.batch * work.sequence, all_heads * work.head_size) : reads[0];
  Matrices by_head =
      work.merge ? reads
                 : Matrices(work.parts.size(),
                            Matrix(work.batch * work.heads * work.sequence, work.head_size));
  Index first_head = 0;
  for (std::size_t part = 0; part < work.parts.size(); first_head += work.parts[part++]) {
    for (Index matrix = 0; matrix < work.batch * work.heads; ++matrix) {
      const Index head = first_head + matrix % work.heads / (work.heads / work.parts[part]);
      auto among_tokens = by_token.block(matrix / work.heads * work.sequence, head * work.head_size,
                                         work.sequence, work.head_size);
      auto alone = by_head[part].middleRows(matrix * work.sequence, work.sequence);
      if (work.merge) {
        among_tokens += alone;
      } else {
        alone = among_tokens;
      }
    }
  }
  return work.merge ? Matrices{by_token} : by_head;
}

Matrices evaluate_work(const MaskedSoftmax& work, const Matrices& reads) {
  if (work.backward) {
    const Column dot = (reads[0] * reads[1]).rowwise().sum();
    return {reads[1] * (reads[0].colwise() - dot) * work.scale};
  }
  const Matrix scores = masked(reads[0] * work.scale, work.causal, work.window);
  return {(scores.colwise() - log_sum_exp_of(scores)).exp()};
}

}  // namespace stepcast::reference
