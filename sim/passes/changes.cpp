#include "sim/passes/changes.hpp"

#include <algorithm>
#include <cctype>

namespace stepcast {

bool Changes::* switch_of(Change change) {
  switch (change) {
    case Change::pad: return &Changes::pad;
    case Change::channels_last: return &Changes::channels_last;
    case Change::fused_attention: return &Changes::fused_attention;
    case Change::fused_loss: return &Changes::fused_loss;
    case Change::fused_optimizer: return &Changes::fused_optimizer;
    case Change::multi_tensor: return &Changes::multi_tensor;
    case Change::fuse: return &Changes::fuse;
    case Change::copy_stream: return &Changes::copy_stream;
    case Change::pinned: return &Changes::pinned;
    case Change::no_sync: return &Changes::no_sync;
    case Change::prepare: return &Changes::prepare_overlap;
    case Change::no_straggler: return &Changes::no_straggler;
    default: return &Changes::graph;
  }
}

Changes without_options(const Changes& changes) {
  return {.pad = changes.pad,
          .channels_last = changes.channels_last,
          .host_speed = changes.host_speed,
          .kernels = changes.kernels,
          .no_straggler = changes.no_straggler};
}

bool matches(std::string_view pattern, std::string_view name) {
  const auto alike = [](unsigned char a, unsigned char b) {
    return std::tolower(a) == std::tolower(b);
  };
  while (!pattern.empty()) {
    const std::string_view piece = pattern.substr(0, pattern.find('*'));
    const auto found = std::ranges::search(name, piece, alike);
    if (found.size() != piece.size()) return false;
    name = {found.end(), name.end()};
    pattern.remove_prefix(std::min(piece.size() + 1, pattern.size()));
  }
  return true;
}

}  // namespace stepcast
