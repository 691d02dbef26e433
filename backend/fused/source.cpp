#include "backend/fused/source.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "model/fused.hpp"
#include "model/ops/fused.hpp"
#include "model/ops/row_wise.hpp"

namespace stepcast {
namespace {

using enum Operand;

const char* stored_type(Operand operand) {
  if (operand == matrix || operand == vector) return "T";
  if (operand == narrow) return "unsigned char";
  return operand == label ? "int" : "float";
}

const char* held_type(Operand operand) {
  if (operand == narrow) return "Narrow";
  return operand == matrix || operand == vector ? "Values" : stored_type(operand);
}

// A part's last arguments: a norm's epsilon, or a loss's share and any padding of its logits.
std::string constants_of(const Fused::Part& part) {
  using enum RowWise::Function;
  const auto* work = std::get_if<RowWise>(&part.work);
  if (work == nullptr) return "";
  switch (work->function) {
    case layernorm:
    case rmsnorm: return fmt::format(", float({})", work->epsilon);
    case mse:
    case mse_backward: return fmt::format(", float({})", work->share);
    case cross_entropy:
    case cross_entropy_backward: return fmt::format(", float({}), {}", work->share, work->padding);
    default: return "";
  }
}

// Value n is `vn` in registers, and `mn` in memory.
class Writer {
 public:
  Writer(const Fused& work, DType dtype)
      : work_(work), layout_(layout_of(work, dtype)), operands_(operands_of(work)), dtype_(dtype) {}

  std::string write() {
    for (int value = 0; value < work_.inputs; ++value) add_input(value);
    int next_value = work_.inputs;
    for (const Fused::Part& part : work_.parts) add_part(part, next_value);
    for (const int value : work_.outputs)
      parameters_ += fmt::format(", {}* __restrict__ m{}", stored_type(operands_[value]), value);

    const bool has_sums = layout_.has_sums;
    return fmt::format(
        R"({constants}{library}
using namespace stepcast;

extern "C" __global__ void __launch_bounds__({threads}, {resident})
fused(long long elements, float* shares, unsigned* arrived{parameters}) {{
  Row row{{elements}};
{before}  {loop} {{
{loads}{body}  }}
{leave}{meet}{finish}}}
)",
        fmt::arg("constants", constants()), fmt::arg("library", fused_library),
        fmt::arg("threads", layout_.threads()), fmt::arg("resident", layout_.resident()),
        fmt::arg("parameters", parameters_), fmt::arg("before", before_),
        fmt::arg("loop", has_sums ? "for (; row.block_has_work(); row = row.next())" : ""),
        fmt::arg("loads", loads_), fmt::arg("body", body_), fmt::arg("leave", leave_),
        fmt::arg("meet", has_sums ? "  meet_all_blocks(arrived);\n" : ""),
        fmt::arg("finish", finish_));
  }

 private:
  std::string constants() const {
    const bool is_bf16 = dtype_ == DType::bf16;
    return fmt::format(
        "using T = {};\nusing Word = {};\nconstexpr int columns = {}, pack = {}, packs = {}, team "
        "= {}, teams = {};\nconstexpr bool is_flat = {}, has_sums = {};\n",
        is_bf16 ? "unsigned short" : "float", is_bf16 && layout_.pack == 1 ? "T" : "unsigned",
        layout_.columns, layout_.pack, layout_.packs, layout_.team, layout_.teams, layout_.is_flat,
        layout_.has_sums);
  }

  // A team with many rows starts to load the next, and to bring the one after it into L2, before it
  // works on this one. One block on an SM has no other to hide its waits.
  void add_input(int value) {
    const Operand operand = operands_[value];
    parameters_ += fmt::format(", const {}* __restrict__ m{}", stored_type(operand), value);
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

  void add_part(const Fused::Part& part, int& next_value) {
    std::vector<int> arguments = part.reads;
    std::string stores;
    const Signature signature = signature_of(part.work).value_or(Signature{});
    for (const Operand operand : signature.writes) {
      const int value = arguments.emplace_back(next_value++);
      const bool is_sum = operand == vector || operand == total;
      (is_sum ? before_ : body_) +=
          fmt::format("{}{} v{}{{}};\n", is_sum ? "  " : "    ", held_type(operand), value);
      if (std::ranges::count(work_.outputs, value) == 0) continue;
      if (operand == matrix) stores += fmt::format("    v{0} = store(row, m{0}, v{0});\n", value);
      if (operand == narrow) stores += fmt::format("    store(row, m{0}, v{0});\n", value);
      if (operand == statistic)
        stores += fmt::format("    store_scalar(row, m{0}, v{0});\n", value);
      if (is_sum) add_sum(value);
    }
    body_ += fmt::format("    {}(row, v{}{});\n{}", function_name(part),
                         fmt::join(arguments, ", v"), constants_of(part), stores);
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
  std::string parameters_;
  std::string before_;
  std::string loads_;
  std::string body_;
  std::string leave_;
  std::string finish_;
};

}  // namespace

std::string source_of(const Fused& work, DType dtype) { return Writer(work, dtype).write(); }

}  // namespace stepcast
