#pragma once

// What stepcast's own backend fuses.  It relies on each activation being written once in a step.

#include <string>
#include <vector>

#include "model/fused.hpp"
#include "model/ops/fused.hpp"
#include "sim/passes/framework.hpp"

namespace stepcast::fusion {

// A launch that a generated kernel can hold.
struct Member {
  Fused::Part::Work work;
  std::vector<TensorId> reads;
  std::vector<TensorId> writes;
  bool recomputed = false;  // it repeats another group's member, and its results are never stored
};

// Launches that will be one kernel, at the place of the first. Any other command is a group with
// no members.
struct Group {
  const Command* command{};  // the first
  std::vector<const Command*> joined;
  Phase phase{};
  std::vector<Member> members;
  std::int64_t rows{};
  std::int64_t columns{};

  // What it reads and does not compute itself, in order of first use.
  std::vector<TensorId> inputs(std::optional<Operand> shape = std::nullopt) const;
  const Member* producer_of(TensorId tensor) const;
  bool fits_one_kernel() const;
};

// By tensor, how many of the groups load it from memory.
std::vector<int> count_loads(const std::vector<Group>& groups, const Program& program);

// A GEMM whose result only a ReLU reads takes that ReLU in.
Merges find_relus_after_gemms(const Program& program);

// A cross-entropy whose rows are too long for a generated kernel takes its own backward pass in.
Merges find_long_losses(const Program& program);

struct Grouping {
  std::vector<Group> groups;
  std::vector<std::string> breaks;  // each with its place and its reason
};

// Moves each launch that it can up into the latest group that shares a matrix with it.
Grouping find_groups(const Program& program);

// Where backward can compute a forward value again with no more loads, forward need not store it.
void recompute_in_backward(std::vector<Group>& groups, const Program& program);

}  // namespace stepcast::fusion
