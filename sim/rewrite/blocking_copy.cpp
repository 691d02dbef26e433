#include "sim/rewrite/blocking_copy.hpp"

#include <algorithm>

namespace stepcast {

std::vector<BlockingCopy> find_copies(const Program& program, Direction direction) {
  std::vector<BlockingCopy> found;
  const std::vector<Command>& cycle = program.cycle;
  for (auto command = cycle.begin(); command != cycle.end(); ++command) {
    const auto* copy = std::get_if<Copy>(&command->action);
    if (copy == nullptr || direction_of(*copy, program) != direction) continue;
    found.push_back({.copy = static_cast<std::size_t>(command - cycle.begin())});

    const auto next =
        std::ranges::find(command + 1, cycle.end(), command->thread, &Command::thread);
    if (next != cycle.end() && next->action == Command::Action(Synchronize{copy->stream})) {
      found.back().sync = next - cycle.begin();
    }
  }
  return found;
}

}  // namespace stepcast
