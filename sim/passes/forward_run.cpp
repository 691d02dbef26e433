#include "sim/passes/forward_run.hpp"

#include <algorithm>

namespace stepcast {

std::vector<const Command*> operator_launches(const Program& program) {
  std::vector<const Command*> launches;
  for (const Command& command : flattened(program.cycle)) {
    if (is_launch(command) && command.phase != Phase::communication &&
        !program.origin_of(command).op.empty())
      launches.push_back(&command);
  }
  return launches;
}

GradientKernels::GradientKernels(const Program& program) {
  for (const Command* command : operator_launches(program)) {
    const Origin& origin = program.origin_of(*command);
    if (origin.maker != no_id && !origin.is_recomputed) by_maker_.emplace(origin.maker, command);
  }
}

// The backward pass takes the operators in reverse.
std::vector<const Command*> GradientKernels::of_operators(int first, int end) const {
  std::vector<std::pair<int, const Command*>> found(by_maker_.lower_bound(first),
                                                    by_maker_.lower_bound(std::max(first, end)));
  return mapped(largest_first(std::move(found), &std::pair<int, const Command*>::first),
                &std::pair<int, const Command*>::second);
}

ForwardRun forward_run_of(std::span<const Command* const> launches, std::size_t first,
                          std::size_t last, const GradientKernels& gradients,
                          const Program& program) {
  const auto statement_at = [&](std::size_t i) {
    return program.origin_of(*launches[i]).statement_number;
  };
  std::size_t end = last + 1;
  while (end < launches.size() && statement_at(end) <= statement_at(last)) ++end;
  const auto own = std::span(launches).subspan(first, end - first);
  return {{own.begin(), own.end()},
          gradients.of_operators(program.origin_of(*launches[first]).invocation,
                                 end < launches.size() ? statement_at(end) : INT32_MAX)};
}

void erase_run(const ForwardRun& run, Bytes least, Rewriter& rewriter, Tally& erased) {
  Program& program = rewriter.program();
  std::set<int> origins;
  for (const auto* commands : {&run.forward, &run.backward}) {
    for (const Command* command : *commands) {
      erased.add(*command, program);
      rewriter.erase(*command);
      origins.insert(command->origin);
    }
  }
  if (program.allocations) program.allocations->drop(origins, MemoryPart::activations, least);
}

}  // namespace stepcast
