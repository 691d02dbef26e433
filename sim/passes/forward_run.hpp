#pragma once

#include "sim/ir/rewriter.hpp"
#include "sim/passes/evidence.hpp"

namespace stepcast {

// A traced job's launches, in order. Collectives and what a pass has put beside them are left out.
std::vector<const Command*> operator_launches(const Program& program);

// Finds the backward kernels of some forward ones.
class GradientKernels {
 public:
  explicit GradientKernels(const Program& program);

  // Of the operators from that invocation up to another, in the order in which they run.
  std::vector<const Command*> of_operators(int first, int end) const;

 private:
  std::multimap<int, const Command*> by_maker_;
};

// Launches that run one after another in a forward pass, and their part of the backward pass.
struct ForwardRun {
  std::vector<const Command*> forward;
  std::vector<const Command*> backward;
};

// From launches[first] to the end of the statement of launches[last].
ForwardRun forward_run_of(std::span<const Command* const> launches, std::size_t first,
                          std::size_t last, const GradientKernels& gradients,
                          const Program& program);

// Erases its launches, and the activations of at least that size that they made.
void erase_run(const ForwardRun& run, Bytes least, Rewriter& rewriter, Tally& erased);

}  // namespace stepcast
