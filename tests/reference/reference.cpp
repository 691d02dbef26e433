#include "tests/reference/reference.hpp"

#include <algorithm>
#include <numbers>
#include <stdexcept>

#include "model/fused.hpp"
#include "model/ops/clip.hpp"
#include "model/ops/column_sum.hpp"
#include "model/ops/elementwise.hpp"
#include "model/ops/fused.hpp"
#include "model/ops/gemm.hpp"
#include "model/ops/generic.hpp"
#include "model/ops/grouped_gemm.hpp"
#include "model/ops/multi_sum.hpp"
#include "model/ops/multi_update.hpp"
#include "model/ops/reduction.hpp"
#include "model/ops/row_wise.hpp"
#include "model/ops/strided_copy.hpp"
#include "model/ops/update.hpp"
#include "model/ranges.hpp"
#include "tests/reference/all.hpp"

namespace stepcast::reference {
namespace {

// A batch's matrices are stacked one below the other.
Matrices multiply(const Gemm& work, const Matrices& reads) {
  Matrix c(work.batch * work.m, work.n);
  for (Eigen::Index i = 0; i < work.batch; ++i) {
    const auto operand = [&](const Matrix& stack, bool transposed) -> Eigen::MatrixXd {
      const Eigen::Index rows = stack.rows() / work.batch;
      const Matrix stored = stack.middleRows(i * rows, rows);
      return transposed ? Matrix(stored.transpose()) : stored;
    };
    c.middleRows(i * work.m, work.m) =
        operand(reads[0], work.transpose_a) * operand(reads[1], work.transpose_b);
  }
  const std::size_t scales = work.bias ? 3 : 2;
  if (work.scales != Gemm::Scales::none) c *= reads[scales](0, 0) * reads[scales + 1](0, 0);
  if (work.bias) c.rowwise() += reads[2].row(0);
  if (work.adds) c += reads.back();
  if (work.epilogue == Gemm::Epilogue::relu) return {c.max(0)};
  return {work.epilogue == Gemm::Epilogue::gelu ? approximate_gelu(c) : c};
}

Matrix in_bf16(const Matrix& values) {
  return values.cast<float>().cast<Eigen::bfloat16>().cast<double>();
}

// A fused kernel goes on with a value as it stored it.
Matrices evaluate_fused(const Fused& work, DType dtype, Matrices values) {
  const std::vector<Operand> operands = operands_of(work);
  for (const Fused::Part& part : work.parts) {
    Matrices reads;
    for (const int value : part.reads) reads.push_back(values[value]);
    for (const Matrix& result :
         std::visit([&](const auto& held) { return compute(held, reads); }, part.work)) {
      const bool is_stored = operands[values.size()] == Operand::matrix &&
                             std::ranges::count(work.outputs, std::ssize(values)) > 0;
      values.push_back(is_stored && dtype == DType::bf16 ? in_bf16(result) : result);
    }
  }
  Matrices writes;
  for (const int value : work.outputs) writes.push_back(values[value]);
  return writes;
}

// The product passes to the epilogue in bf16, and there gets its bias and its addend.
Matrices evaluate_fused(const FusedGemm& work, Matrices reads) {
  const int gemm_reads = 2 + (work.gemm.bias ? 1 : 0) + (work.gemm.adds ? 1 : 0) +
                         (work.gemm.scales != Gemm::Scales::none ? 2 : 0);
  Matrices of_epilogue(reads.begin() + gemm_reads - 1, reads.end());
  reads.resize(gemm_reads);
  Matrices bare = reads;
  if (work.gemm.bias) bare[2] *= 0;
  if (work.gemm.adds) bare.back() *= 0;
  Matrix& product = of_epilogue.front() = in_bf16(multiply(work.gemm, bare).front());
  if (work.gemm.bias) product.rowwise() += reads[2].row(0);
  if (work.gemm.adds) product += reads.back();
  if (work.stores_product) product = in_bf16(product);

  const auto* update = std::get_if<Update>(&work.epilogue);
  if (update != nullptr && update->optimizer == Optimizer::adamw) of_epilogue.back() += 1;
  const Work epilogue = update != nullptr ? Work(*update) : Work(std::get<Fused>(work.epilogue));
  Matrices writes = evaluate({epilogue, DType::bf16}, of_epilogue);
  if (work.stores_product) writes.insert(writes.begin(), product);
  return writes;
}

Matrices evaluate_each(const std::vector<Op>& ops, const Matrices& reads) {
  const auto each = static_cast<std::ptrdiff_t>(reads.size() / ops.size());
  Matrices writes;
  for (auto first = reads.begin(); const Op& one : ops) {
    append(writes, evaluate(one, {first, first + each}));
    first += each;
  }
  return writes;
}

}  // namespace

Matrices evaluate(const Op& op, const Matrices& reads) {
  if (const auto* fused = op.work.get_if<Fused>()) return evaluate_fused(*fused, op.dtype, reads);
  if (const auto* fused = op.work.get_if<FusedGemm>()) return evaluate_fused(*fused, reads);
  if (const auto* group = op.work.get_if<GroupedGemm>()) {
    const auto alone = [&](const FusedGemm& member) { return Op{member, op.dtype}; };
    return evaluate_each(mapped(group->members, alone), reads);
  }
  if (const auto* sums = op.work.get_if<MultiSum>()) {
    const Op one{Reduction{.squares = sums->squares}};
    return evaluate_each(std::vector(sums->sizes.size(), one), reads);
  }
  if (const auto* updates = op.work.get_if<MultiUpdate>()) {
    const Op one{Update{.optimizer = updates->optimizer, .learning_rate = updates->learning_rate},
                 op.dtype};
    return evaluate_each(std::vector(updates->sizes.size(), one), reads);
  }
  if (const auto* gemm = op.work.get_if<Gemm>()) return multiply(*gemm, reads);
  Matrices writes;
  if (!with_kernel_of(op, [&](const auto& work) { writes = compute(work, reads); }))
    throw std::invalid_argument("no kernel computes this op, so it needs no reference");
  const bool has_rounded_copy = op.work.is<Update>() && size_of(op.dtype) < Bytes{4};
  if (has_rounded_copy) writes.push_back(writes.front());
  return writes;
}

void run(const TrainingStep& step, std::initializer_list<Phase> phases, Matrices& values) {
  for (const auto* operations : {&step.setup, &step.operations}) {
    for (const Operation& operation : *operations) {
      if (std::ranges::find(phases, operation.phase) == phases.end()) continue;
      Matrices reads;
      for (const TensorId id : operation.reads) reads.push_back(values[id]);
      const Matrices writes = evaluate(operation.op, reads);
      for (std::size_t i = 0; i < operation.writes.size(); ++i) {
        values[operation.writes[i]] = writes.at(i);
      }
    }
  }
}

double relative_error(const Matrix& got, const Matrix& wanted) {
  if (got.rows() != wanted.rows() || got.cols() != wanted.cols()) return NAN;
  const double difference = (got - wanted).matrix().norm();
  return difference == 0 ? 0 : difference / wanted.matrix().norm();
}

}  // namespace stepcast::reference
