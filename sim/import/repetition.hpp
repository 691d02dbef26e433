#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace stepcast {

// Something that a host did, reduced to what tells it from other things.
struct Symbol {
  std::uint64_t identity{};
  bool meets_host = false;  // a sync, or a copy to or from the host: steps have them, layers rarely
};

// Cuts the sequence into repeats of its shortest period: the index at which each begins, and that
// at which the last one ends. Empty unless there are two or more. Repeats may differ a little, and
// what comes before the first and after the last may be part of one, or a set-up.
std::vector<int> find_repeats(std::span<const Symbol> sequence);

}  // namespace stepcast
