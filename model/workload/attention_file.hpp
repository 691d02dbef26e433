#pragma once

#include <string>

#include "model/text/document.hpp"
#include "model/workload/workload.hpp"

namespace stepcast {

constexpr std::int64_t most_heads = 1024;
constexpr std::int64_t largest_head = 4096;

// An attention layer on an input of this width.
Layer read_attention(const Node& options, std::int64_t width);

std::string write_attention(const Layer& layer);

}  // namespace stepcast
