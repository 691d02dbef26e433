#pragma once

// What `plan` says of the layouts that it found.

#include "sim/session/layout_search.hpp"

namespace stepcast {

// Such as "tensor 8 × pipeline 4 × data 2, zero1".
std::string layout_name(const PlannedLayout& layout, int gpus);

// A table of layouts.
std::vector<std::string> layout_headings();
std::vector<std::string> layout_row(const PlannedLayout& layout, int gpus);

// How the first differs from the best that splits the model in another way, or else from the next.
std::string why_best_wins(const LayoutSearch& search);

// The layout's flags in those two programs.
std::string torchtitan_flags(const PlannedLayout& layout, const Machine& machine);
std::string megatron_flags(const PlannedLayout& layout, const Machine& machine);

}  // namespace stepcast
