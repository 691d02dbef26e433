#pragma once

#include <variant>
#include <vector>

#include "model/ops/column_sum.hpp"
#include "model/ops/elementwise.hpp"
#include "model/ops/row_wise.hpp"

namespace stepcast {

// Several operations on the same rows in one generated kernel, which keeps what passes between
// them in registers. Values are numbered: first the kernel's reads, then each part's results.
struct Fused {
  struct Part {
    using Work = std::variant<Elementwise, RowWise, ColumnSum>;

    Work work;
    std::vector<int> reads;

    bool operator==(const Part&) const = default;
  };

  std::int64_t rows{};
  std::int64_t columns{};
  int inputs{};
  std::vector<Part> parts;
  std::vector<int> outputs;  // the values that the kernel writes

  bool operator==(const Fused&) const = default;
};

constexpr auto schema_of(const Fused::Part& /*tag*/) {
  return Schema("part", Field{"work", &Fused::Part::work}, Field{"reads", &Fused::Part::reads});
}

constexpr auto schema_of(const Fused& /*tag*/) {
  return Schema("fused", Field{"rows", &Fused::rows}, Field{"columns", &Fused::columns},
                Field{"inputs", &Fused::inputs}, Field{"parts", &Fused::parts},
                Field{"outputs", &Fused::outputs});
}

bool is_sound(const Fused& work);
std::string text_of(const Fused& work);
StreamingKernel kernel_of(const Fused& work, const Op& op, const Gpu& gpu);

// For each element, with its loads and its stores.
double instructions_of(const Fused& work, DType dtype);

}  // namespace stepcast
