#include "backend/fused/source.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "backend/fused/chain_text.hpp"
#include "model/fused.hpp"
#include "model/ops/fused.hpp"

namespace stepcast {
namespace {

using enum Operand;

class Writer {
 public:
  Writer(const Fused& work, DType dtype)
      : work_(work), layout_(layout_of(work, dtype)), operands_(operands_of(work)), dtype_(dtype) {}

  std::string write() {
    for (int value = 0; value < work_.inputs; ++value) add_input(value);
    const ChainText chain = chain_text(work_);
    for (const int value : chain.stored_sums) add_sum(value);

    const bool has_sums = layout_.has_sums;
    return fmt::format(
        R"({library}
using namespace stepcast;

extern "C" __global__ void __launch_bounds__({threads}, {resident})
fused(long long elements, float* shares, unsigned* arrived, {parameters}) {{
  Row row{{elements}};
{before}  {loop} {{
{loads}{body}  }}
{leave}{meet}{finish}}}
)",
        fmt::arg("library", library_for(layout_, dtype_)), fmt::arg("threads", layout_.threads()),
        fmt::arg("resident", layout_.resident()),
        fmt::arg("parameters", fmt::join(chain.parameters, ", ")),
        fmt::arg("before", before_ + chain.sums),
        fmt::arg("loop", has_sums ? "for (; row.block_has_work(); row = row.next())" : ""),
        fmt::arg("loads", loads_), fmt::arg("body", chain.body), fmt::arg("leave", leave_),
        fmt::arg("meet", has_sums ? "  meet_all_blocks(arrived);\n" : ""),
        fmt::arg("finish", finish_));
  }

 private:
  // A team with many rows starts to load the next, and to bring the one after it into L2, before it
  // works on this one. One block on an SM has no other to hide its waits.
  void add_input(int value) {
    const Operand operand = operands_[value];
    if (operand == vector) {
      loads_ += fmt::format("    const Values v{0} = load_vector(m{0});\n", value);
      return;
    }
    if (operand == scale) {
      before_ += fmt::format("  const float v{0} = m{0}[1];\n", value);
      return;
    }
    const char* fetch = operand == matrix ? "fetch" : "fetch_scalar";
    before_ += fmt::format("  auto next{0} = {1}(row, m{0});\n", value, fetch);
    loads_ += fmt::format("    const auto v{0} = {1}(next{0});\n", value,
                          operand == matrix ? "widen" : "");
    if (!layout_.has_sums) {
      const auto rows_ahead =
          static_cast<int>(std::ceil(prefetch_distance / (size_of(dtype_) * layout_.columns)));
      if (operand == matrix && !layout_.is_flat)
        before_ += fmt::format("  prefetch(row.ahead({}), m{});\n", rows_ahead, value);
      return;
    }
    loads_ += fmt::format("    next{0} = {1}(row.next(), m{0});\n", value, fetch);
    if (operand == matrix) loads_ += fmt::format("    prefetch(row.next().next(), m{});\n", value);
  }

  void add_sum(int value) {
    leave_ += fmt::format("  leave_share(shares, {}, v{});\n", sums_, value);
    finish_ += fmt::format("  finish_{}(shares, {}, m{});\n",
                           operands_[value] == vector ? "vector" : "total", sums_++, value);
  }

  const Fused& work_;
  RowLayout layout_;
  std::vector<Operand> operands_;
  DType dtype_;
  int sums_ = 0;
  // The kernel's text, in order.
  std::string before_;
  std::string loads_;
  std::string leave_;
  std::string finish_;
};

}  // namespace

std::string library_for(const RowLayout& layout, DType dtype) {
  const bool is_bf16 = dtype == DType::bf16;
  return fmt::format(
      "using T = {};\nusing Word = {};\nconstexpr int columns = {}, pack = {}, packs = {}, team "
      "= {}, teams = {};\nconstexpr bool is_flat = {}, has_sums = {};\n{}",
      is_bf16 ? "unsigned short" : "float", is_bf16 && layout.pack == 1 ? "T" : "unsigned",
      layout.columns, layout.pack, layout.packs, layout.team, layout.teams, layout.is_flat,
      layout.has_sums, fused_library);
}

std::string source_of(const Fused& work, DType dtype) { return Writer(work, dtype).write(); }

}  // namespace stepcast
