#pragma once

#include <set>
#include <vector>

#include "model/enums.hpp"
#include "model/units.hpp"
#include "sim/ir/names.hpp"

namespace stepcast {

// In bf16, the fp32 master weights are optimizer state. Other is batches, results and workspace.
enum class MemoryPart { weights, gradients, optimizer_state, activations, other };
using MemoryParts = EnumMap<MemoryPart, Bytes>;

// What a traced job's tensors take of its GPU over its cycle. What happens at a moment does so
// before the kernel whose Origin has that moment.
struct Allocations {
  enum class Basis {
    events,
    changed_events,  // with a change whose effect on them is estimated
    shapes,          // an estimate
  };

  struct Block {
    Bytes size;
    MemoryPart part{};  // activations grow with the batch, and nothing else does
    int owner = no_id;  // the origin that made it; none if the cycle begins with it

    bool operator==(const Block&) const = default;
  };

  struct Turn {
    int moment{};
    int block{};
    bool frees = false;

    bool operator==(const Turn&) const = default;
  };

  // From the start of one moment until the end of another.
  struct Lifetime {
    int first{};
    int last = INT32_MAX;
  };

  std::vector<Block> blocks;
  std::vector<Turn> turns;  // in order
  Bytes reserved;           // at most, where it was recorded
  Basis basis{};

  std::vector<Lifetime> lifetimes() const;  // by block
  Bytes peak() const;

  void scale_activations(double factor);
  // Takes away what those origins made of a part, in blocks of at least that size.
  void drop(const std::set<int>& owners, MemoryPart part, Bytes least = {});
  void add(const std::vector<std::pair<Block, Lifetime>>& more);
  void mark_as_changed() { basis = std::max(basis, Basis::changed_events); }

  bool operator==(const Allocations&) const = default;
};

}  // namespace stepcast
