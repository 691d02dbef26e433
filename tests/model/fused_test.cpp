#include "model/fused.hpp"

#include <catch2/catch_test_macros.hpp>

#include "model/ops/column_sum.hpp"
#include "model/ops/elementwise.hpp"
#include "model/ops/fused.hpp"
#include "model/ops/row_wise.hpp"

namespace stepcast {
namespace {

using enum Elementwise::Function;

// Values 0 to 2 are x, the weight and the bias; 3 to 5 are layer norm's results.
Fused norm_relu_add(std::int64_t columns = 4096) {
  return {.rows = 1000,
          .columns = columns,
          .inputs = 3,
          .parts = {{RowWise{RowWise::Function::layernorm}, {0, 1, 2}},
                    {Elementwise{relu}, {3}},
                    {Elementwise{add}, {0, 6}}},
          .outputs = {4, 5, 7}};
}

Fused relu_and_column_sum(std::int64_t columns) {
  return {.rows = 1000,
          .columns = columns,
          .inputs = 1,
          .parts = {{Elementwise{relu}, {0}}, {ColumnSum{ColumnSum::Function::bias_gradient}, {1}}},
          .outputs = {2}};
}

Fused two_relus(std::int64_t rows, std::int64_t columns) {
  return {.rows = rows,
          .columns = columns,
          .inputs = 1,
          .parts = {{Elementwise{relu}, {0}}, {Elementwise{relu}, {1}}},
          .outputs = {2}};
}

TEST_CASE("each value's shape follows from the parts that use it") {
  using enum Operand;
  REQUIRE(is_well_formed(norm_relu_add()));
  CHECK(operands_of(norm_relu_add()) ==
        std::vector{matrix, vector, vector, matrix, statistic, statistic, matrix, matrix});
}

TEST_CASE("a damaged fused kernel is not well formed") {
  Fused work = norm_relu_add();
  SECTION("no parts") { work.parts.clear(); }
  SECTION("fewer than no inputs") { work.inputs = -1; }
  SECTION("absurdly many inputs") { work.inputs = INT32_MAX; }
  SECTION("an input that nothing reads") { work.parts[0].reads = {0, 1, 1}; }
  SECTION("a read of its own result") { work.parts[1].reads = {6}; }
  SECTION("a read below zero") { work.parts[1].reads = {-1}; }
  SECTION("a statistic read as a matrix") { work.parts[1].reads = {4}; }
  SECTION("an operand too few") { work.parts[2].reads = {0}; }
  SECTION("a part with no code") { work.parts[1].work = RowWise{RowWise::Function::softmax}; }
  SECTION("an input as an output") { work.outputs = {0}; }
  SECTION("an output past the end") { work.outputs = {8}; }
  SECTION("rows too long") { work.columns = longest_fused_row + 1; }
  CHECK_FALSE(is_well_formed(work));
  CHECK_FALSE(has_sound_sizes({work}));
}

TEST_CASE("an elementwise chain is cut into rows of its own, however long the matrix's are") {
  const Fused work = two_relus(3, 1'000'000);
  REQUIRE(is_well_formed(work));
  const RowLayout layout = layout_of(work, DType::bf16);
  CHECK(layout.is_flat);
  CHECK(layout.columns == layout.team * layout.packs * layout.pack);
  CHECK(layout.rows == divide_up(3'000'000, layout.columns));
}

TEST_CASE("packs hold 16 bytes where the sizes allow, and else one element") {
  CHECK(layout_of(norm_relu_add(4096), DType::bf16).pack == 8);
  CHECK(layout_of(norm_relu_add(4100), DType::fp32).pack == 4);
  CHECK(layout_of(norm_relu_add(4100), DType::bf16).pack == 1);
  CHECK(layout_of(two_relus(8, 3), DType::bf16).pack == 8);
  CHECK(layout_of(two_relus(7, 3), DType::bf16).pack == 1);
}

TEST_CASE(
    "a team of whole warps, or of an even share of one, holds any row, with no pack to spare") {
  for (const std::int64_t columns : {1, 7, 32, 257, 1000, 4096, 8191, 8192, 16'384}) {
    for (const Fused& work : {norm_relu_add(columns), relu_and_column_sum(columns)}) {
      CAPTURE(columns, work.inputs);
      const RowLayout layout = layout_of(work, DType::bf16);
      CHECK((layout.team % 32 == 0 || 32 % layout.team == 0));
      CHECK(std::int64_t{layout.team} * layout.pack * layout.packs >= columns);
      CHECK(std::int64_t{layout.team} * layout.pack * (layout.packs - 1) < columns);
      CHECK(layout.threads() <= 1024);
      CHECK(layout.resident() >= 1);
    }
  }
}

TEST_CASE("a kernel that sums over rows has a block for each SM, and another a team for each row") {
  const RowLayout summing = layout_of(relu_and_column_sum(4096), DType::bf16);
  CHECK(summing.column_sums == 1);
  CHECK(summing.blocks(/*sms=*/100) == 100);
  const RowLayout plain = layout_of(norm_relu_add(), DType::bf16);
  CHECK(plain.blocks(/*sms=*/100) == divide_up(1000, plain.teams));
}

}  // namespace
}  // namespace stepcast
