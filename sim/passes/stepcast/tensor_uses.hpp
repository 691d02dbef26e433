#pragma once

#include <algorithm>
#include <vector>

#include "sim/ir/program.hpp"

namespace stepcast::fusion {

// By tensor, the places in the cycle of the launches that use it, in order.
struct TensorUses {
  std::vector<std::vector<int>> readers;
  std::vector<std::vector<int>> writers;

  explicit TensorUses(const Program& program)
      : readers(program.tensors.size()), writers(program.tensors.size()) {
    for (int place = 0; place < std::ssize(program.cycle); ++place) {
      if (!is_launch(program.cycle[place])) continue;
      const Launch& launch = launch_of(program.cycle[place]);
      for (const TensorId id : launch.reads) readers[id].push_back(place);
      for (const TensorId id : launch.writes) writers[id].push_back(place);
    }
  }

  // The last launch before this place that writes any of them, or -1.
  int last_writer(const std::vector<TensorId>& tensors, int place) const {
    int last = -1;
    for (const TensorId id : tensors) {
      const auto next = std::ranges::lower_bound(writers[id], place);
      if (next != writers[id].begin()) last = std::max(last, next[-1]);
    }
    return last;
  }

  bool is_read_between(TensorId id, int first, int last) const {
    const auto next = std::ranges::lower_bound(readers[id], first);
    return next != readers[id].end() && *next < last;
  }
};

}  // namespace stepcast::fusion
