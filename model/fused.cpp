#include "model/fused.hpp"

#include <algorithm>
#include <bit>

#include "model/launch_shapes.hpp"
#include "model/ops/column_sum.hpp"
#include "model/ops/elementwise.hpp"
#include "model/ops/row_wise.hpp"
#include "model/pack.hpp"

namespace stepcast {
namespace {

using enum Operand;

std::optional<Signature> signature(const Elementwise& work) {
  using enum Elementwise::Function;
  for (const auto alone : {cast, widen, accumulate, increment, flag_nan}) {
    if (work.function == alone) return {};
  }
  if (quantises(work.function)) return Signature{{matrix, scale}, {narrow}};
  return Signature{std::vector(inputs_of(work.function), matrix), {matrix}};
}

std::optional<Signature> signature(const RowWise& work) {
  using enum RowWise::Function;
  switch (work.function) {
    case layernorm: return Signature{{matrix, vector, vector}, {matrix, statistic, statistic}};
    case normalise: return Signature{{matrix, vector, vector, statistic, statistic}, {matrix}};
    case layernorm_backward:
      return Signature{{matrix, matrix, vector, statistic, statistic}, {matrix}};
    case rmsnorm: return Signature{{matrix, vector}, {matrix, statistic}};
    case rescale: return Signature{{matrix, vector, statistic}, {matrix}};
    case rmsnorm_backward: return Signature{{matrix, matrix, vector, statistic}, {matrix}};
    case mse: return Signature{{matrix, matrix}, {total}};
    case mse_backward: return Signature{{matrix, matrix}, {matrix}};
    case cross_entropy: return Signature{{matrix, label}, {total, statistic}};
    case cross_entropy_backward: return Signature{{matrix, label, statistic}, {matrix}};
    default: return {};
  }
}

std::optional<Signature> signature(const ColumnSum& work) {
  if (work.function == ColumnSum::Function::bias_gradient) return Signature{{matrix}, {vector}};
  if (work.function == ColumnSum::Function::rmsnorm_gradient)
    return Signature{{matrix, matrix, statistic}, {vector}};
  return Signature{{matrix, matrix, statistic, statistic}, {vector, vector}};
}

std::optional<std::vector<Operand>> infer_operands(const Fused& work) {
  constexpr int most_inputs = 1024;
  if (work.inputs < 1 || work.inputs > most_inputs || work.parts.empty()) return {};
  std::vector<std::optional<Operand>> known(work.inputs);
  for (const Fused::Part& part : work.parts) {
    const std::optional<Signature> wanted = signature_of(part.work);
    if (!wanted || wanted->reads.size() != part.reads.size()) return {};
    for (std::size_t i = 0; i < part.reads.size(); ++i) {
      if (part.reads[i] < 0 || part.reads[i] >= std::ssize(known)) return {};
      std::optional<Operand>& operand = known[part.reads[i]];
      if (operand.value_or(wanted->reads[i]) != wanted->reads[i]) return {};
      operand = wanted->reads[i];
    }
    known.insert(known.end(), wanted->writes.begin(), wanted->writes.end());
  }

  std::vector<Operand> operands;
  for (const std::optional<Operand>& operand : known) {
    if (!operand) return {};
    operands.push_back(*operand);
  }
  return operands;
}

bool is_flat(const Fused& work) {
  return std::ranges::all_of(work.parts, [](const Fused::Part& part) {
    return std::holds_alternative<Elementwise>(part.work);
  });
}

}  // namespace

std::optional<Signature> signature_of(const Fused::Part::Work& work) {
  return std::visit([](const auto& held) { return signature(held); }, work);
}

std::string_view function_name(const Fused::Part& part) {
  return std::visit([](const auto& work) { return enum_name(work.function); }, part.work);
}

bool is_well_formed(const Fused& work) {
  const auto operands = infer_operands(work);
  const auto is_result = [&](int value) {
    return value >= work.inputs && value < std::ssize(*operands);
  };
  return operands && std::ranges::all_of(work.outputs, is_result) &&
         (is_flat(work) || work.columns <= longest_fused_row);
}

std::vector<Operand> operands_of(const Fused& work) {
  return infer_operands(work).value_or(std::vector<Operand>{});
}

std::int64_t RowLayout::blocks(int sms) const {
  const std::int64_t one_row_each = divide_up(rows, teams);
  return has_sums ? std::min<std::int64_t>(one_row_each, sms) : one_row_each;
}

RowLayout layout_of(const Fused& work, DType dtype) {
  if (is_flat(work)) {
    constexpr int threads = 256;
    const std::int64_t elements = work.rows * work.columns;
    const int full_pack = elements_in_pack(dtype);
    const int pack = pack_for(elements, dtype);
    const int columns = threads * full_pack;
    return {.is_flat = true,
            .rows = divide_up(elements, columns),
            .columns = columns,
            .pack = pack,
            .packs = full_pack / pack,
            .team = threads,
            .teams = 1};
  }

  const std::vector<Operand> operands = operands_of(work);
  const auto results = [&](Operand operand) {
    return static_cast<int>(std::count(operands.begin() + work.inputs, operands.end(), operand));
  };
  const bool sums = results(vector) + results(total) > 0;
  RowLayout layout{.rows = work.rows,
                   .columns = static_cast<int>(work.columns),
                   .pack = pack_for(work.columns, dtype),
                   .has_sums = sums,
                   .column_sums = results(vector)};

  // Sums take registers too, so a thread that keeps them holds less of the row.
  const int per_thread = sums ? 8 : 32;
  const int block = sums ? 512 : 128;
  constexpr int largest_team = 512;
  layout.team =
      std::min(static_cast<int>(divide_up(work.columns, std::int64_t{per_thread} * warp_threads)) *
                   warp_threads,
               largest_team);
  // Several short rows share a warp, as when each head of attention has its own norm.
  if (work.columns <= longest_shared_row && layout.pack > 1)
    layout.team = static_cast<int>(std::max<std::uint64_t>(
        4, std::bit_ceil(
               static_cast<std::uint64_t>(divide_up(work.columns, std::int64_t{sums ? 8 : 16})))));
  layout.packs = static_cast<int>(divide_up(work.columns, std::int64_t{layout.team} * layout.pack));
  layout.teams = std::max(1, block / layout.team);
  return layout;
}

}  // namespace stepcast
