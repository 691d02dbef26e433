#include "backend/fused/chain_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "model/ranges.hpp"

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

void add_part(const Fused::Part& part, const Fused& work, int& next_value, ChainText& text) {
  std::vector<int> arguments = part.reads;
  std::string stores;
  const Signature signature = signature_of(part.work).value_or(Signature{});
  for (const Operand operand : signature.writes) {
    const int value = arguments.emplace_back(next_value++);
    const bool is_sum = operand == vector || operand == total;
    (is_sum ? text.sums : text.body) +=
        fmt::format("{}{} v{}{{}};\n", is_sum ? "  " : "    ", held_type(operand), value);
    if (!contains(work.outputs, value)) continue;
    if (operand == matrix) stores += fmt::format("    v{0} = store(row, m{0}, v{0});\n", value);
    if (operand == narrow) stores += fmt::format("    store(row, m{0}, v{0});\n", value);
    if (operand == statistic) stores += fmt::format("    store_scalar(row, m{0}, v{0});\n", value);
    if (is_sum) text.stored_sums.push_back(value);
  }
  text.body += fmt::format("    {}(row, v{}{});\n{}", function_name(part),
                           fmt::join(arguments, ", v"), constants_of(part), stores);
}

}  // namespace

ChainText chain_text(const Fused& work) {
  const std::vector<Operand> operands = operands_of(work);
  ChainText text;
  const auto add_parameter = [&](const char* qualifier, int value) {
    text.parameters.push_back(
        fmt::format("{}{}* __restrict__ m{}", qualifier, stored_type(operands[value]), value));
  };
  for (int value = 0; value < work.inputs; ++value) add_parameter("const ", value);
  for (const int value : work.outputs) add_parameter("", value);
  int next_value = work.inputs;
  for (const Fused::Part& part : work.parts) add_part(part, work, next_value, text);
  return text;
}

}  // namespace stepcast
