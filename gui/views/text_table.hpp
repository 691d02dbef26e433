#pragma once

#include <optional>

#include "report/cluster_text.hpp"

namespace stepcast {

struct TextCell {
  std::size_t row{};  // 0 is the headings'
  std::size_t column{};
};

// Fills the window, and returns the cell that was clicked. `alignment` has an 'l' or an 'r' for
// each column, and the first 'l' takes the spare width.
std::optional<TextCell> draw_text_table(const TextRows& rows, std::string_view alignment,
                                        std::optional<std::size_t> marked_row = {});

}  // namespace stepcast
