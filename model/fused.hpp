#pragma once

// What the fusion pass, the cost model and the generator must agree on about a fused kernel.

#include <optional>
#include <string_view>
#include <vector>

#include "model/op.hpp"
#include "model/ops/fused.hpp"

namespace stepcast {

// The shape of a value, in a kernel over rows × columns.
enum class Operand {
  matrix,
  vector,     // one for each column
  statistic,  // an fp32 for each row
  label,      // an int32 for each row
  total,      // one fp32
  narrow,     // a matrix in fp8 or e5m2
  scale,      // of such a matrix
};

struct Signature {
  std::vector<Operand> reads;
  std::vector<Operand> writes;
};

// Nothing if the generator has no code for this work.
std::optional<Signature> signature_of(const Fused::Part::Work& work);

std::string_view function_name(const Fused::Part& part);

// Whether each part reads only earlier values, of the shapes that it expects.
bool is_well_formed(const Fused& work);

// The shape of each value. The work must be well formed.
std::vector<Operand> operands_of(const Fused& work);

// Longer rows do not fit a block's registers: alone, and beside sums down their columns.
constexpr std::int64_t longest_fused_row = 16'384;
constexpr std::int64_t longest_summed_row = 8192;

// Up to here, a row takes only a part of a warp.
constexpr std::int64_t longest_shared_row = 128;

// A block that sums along its row loads nothing meanwhile. So it first brings a later block's row
// into L2: far enough ahead to cover HBM's latency, and near enough to be still there.
constexpr Bytes prefetch_distance = mebibytes(4);

// A team of threads holds a row in registers, in packs of up to 16 bytes. A block has one or more
// teams.
struct RowLayout {
  bool is_flat = false;  // a chain of elementwise parts alone, which is cut into rows of its own
  std::int64_t rows{};
  int columns{};
  int pack{};   // elements
  int packs{};  // that each thread holds
  int team{};   // threads
  int teams{};  // in a block

  // A kernel that sums over rows keeps one block on each SM, so that the shares of each sum are
  // few. In any other, a team takes just one row.
  bool has_sums = false;
  int column_sums{};

  int threads() const { return team * teams; }
  // On an SM at once. With no sums, at least 512 threads, of up to 128 registers each.
  int resident() const { return has_sums ? 1 : 512 / threads(); }
  std::int64_t blocks(int sms) const;
};

RowLayout layout_of(const Fused& work, DType dtype);

}  // namespace stepcast
