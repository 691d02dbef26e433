// Instruction counts and stalls describe the code, so they hold for any GPU. They were fitted to
// H100 and H200 timings, and rounded.

#include "model/ops/fused.hpp"

#include <fmt/ranges.h>

#include <ranges>

#include "model/cost/formulas.hpp"
#include "model/fused.hpp"
#include "model/overloaded.hpp"
#include "model/ranges.hpp"

namespace stepcast {
namespace {

struct PartCode {
  double instructions{};  // for each element
  int row_sums{};         // times that a team sums along its row
};

PartCode code_of(const Fused::Part& part) {
  const Overloaded code{[](const Elementwise& work) -> PartCode {
                          using enum Elementwise::Function;
                          switch (work.function) {
                            case gelu: return {28};
                            case gelu_backward: return {41};
                            case gelu_tanh:
                            case silu: return {10};
                            case gelu_tanh_backward:
                            case silu_backward: return {16};
                            default: return {1.1};
                          }
                        },
                        [](const RowWise& work) -> PartCode {
                          using enum RowWise::Function;
                          switch (work.function) {
                            case layernorm: return {15, 2};
                            case layernorm_backward: return {32, 1};
                            case rmsnorm: return {9, 1};
                            case rmsnorm_backward: return {24, 1};
                            case cross_entropy: return {18, 2};
                            case cross_entropy_backward: return {18};
                            default: return {3.5};
                          }
                        },
                        [](const ColumnSum& work) -> PartCode {
                          return {work.function == ColumnSum::Function::bias_gradient ? 1.0 : 3};
                        }};
  return std::visit(code, part.work);
}

// Loaded and stored. One in fp8 counts as a part of one.
std::pair<double, double> matrices_moved(const Fused& work, DType dtype) {
  const std::vector<Operand> operands = operands_of(work);
  const auto stored = [&](Operand operand) {
    return real(
        std::ranges::count(work.outputs, operand, [&](int each) { return operands[each]; }));
  };
  return {real(std::count(operands.begin(), operands.begin() + work.inputs, Operand::matrix)),
          stored(Operand::matrix) + stored(Operand::narrow) / size_of(dtype).value};
}

}  // namespace

bool is_sound(const Fused& work) {
  return make_a_tensor(work.rows, work.columns) && is_well_formed(work);
}

std::string text_of(const Fused& work) {
  constexpr std::size_t most_named = 3;
  std::vector<std::string_view> parts;
  for (const Fused::Part& part : work.parts | std::views::take(most_named))
    parts.push_back(function_name(part));
  const std::size_t more = work.parts.size() - parts.size();
  return fmt::format("{}{} {}×{}", fmt::join(parts, "+"),
                     more > 0 ? fmt::format("+{} more", more) : "", work.rows, work.columns);
}

double instructions_of(const Fused& work, DType dtype) {
  const auto [loads, stores] = matrices_moved(work, dtype);
  return (loads + stores) * 3.4 +
         sum_of(work.parts, [](const Fused::Part& part) { return code_of(part).instructions; });
}

StreamingKernel kernel_of(const Fused& work, const Op& op, const Gpu& gpu) {
  const RowLayout layout = layout_of(work, op.dtype);
  const auto [loads, stores] = matrices_moved(work, op.dtype);
  const PartCode code{
      instructions_of(work, op.dtype),
      sum_of(work.parts, [](const Fused::Part& part) { return code_of(part).row_sums; })};

  const double blocks = real(layout.blocks(gpu.sms));
  const double turns = std::ceil(real(layout.rows) / (blocks * layout.teams));
  const double held = layout.pack * layout.packs;
  const Bytes matrix = size_of(op.dtype) * real(work.rows) * real(work.columns);
  // Most blocks of such a kernel find that an earlier one has brought their row into L2.
  const bool is_prefetched = !layout.is_flat && !layout.has_sums && matrix > prefetch_distance * 2;
  StreamingKernel kernel{
      .blocks = blocks,
      .threads = layout.threads(),
      .registers = layout.has_sums ? registers_per_sm / layout.threads() / 8 * 8
                                   : std::min(static_cast<int>(24 + held * (2 + loads)), 128),
      .instructions = turns * (21 + held * code.instructions + code.row_sums * 17),
      .stalls = {turns * ((layout.has_sums ? 270 : 210) + code.row_sums * 170)},
      .trips = is_prefetched ? 0.0 : 1,
      .is_unrolled = true,
      .read = matrix * loads,
      .written = matrix * stores};
  if (layout.has_sums) {
    // Each block leaves its share of every sum in L2. After a barrier, all of them add those up.
    const Bytes shares = size_of(DType::fp32) * (blocks * layout.column_sums * layout.columns);
    kernel.finish = {5300 + 6 * (shares / gpu.l2_bandwidth).value * gpu.clock.value};
  }
  return kernel;
}

}  // namespace stepcast
