#include "report/difference.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "report/wording.hpp"

namespace stepcast {
namespace {

double syncs_in(const Program& program) {
  return sum_of(program.cycle, [&](const Command& command) {
    return std::holds_alternative<Synchronize>(command.action) ? weight_in_step(command, program)
                                                               : 0;
  });
}

// Two dry recordings go through one model, so its errors are the same in both. Only the script's
// own work on the CPU is timed as they are made, and a busy machine can double that.
Seconds noise_between(const Report& before, const Report& after) {
  if (!before.recorded_steps && !after.recorded_steps) {
    const auto timed = [](const Report& report) {
      const auto parts = report.breakdown.value_or(Breakdown{}).parts;
      return parts[Part::prepare] + parts[Part::cpu_work];
    };
    return std::max(timed(before), timed(after)) / 2;
  }
  const auto doubt_of = [](const Report& report) {
    return (report.step.high - report.step.low).value / 2;
  };
  return {std::hypot(doubt_of(before), doubt_of(after))};
}

}  // namespace

Difference difference_between(const Report& before, const Report& after) {
  Difference difference{.noise = noise_between(before, after)};
  std::map<std::string, Difference::OperatorChange> operators;
  for (std::size_t side = 0; const Report* report : {&before, &after}) {
    difference.steps[side] = report->step.median;
    difference.parts[side] = report->breakdown.value_or(Breakdown{}).parts;
    difference.syncs[side] = syncs_in(report->forecast->program);
    for (const KernelFacts& kernel : report->kernels) {
      if (!kernel.is_kernel || kernel.phase == Phase::communication) continue;
      auto& change = operators.try_emplace(kernel.group, Difference::OperatorChange{kernel.group})
                         .first->second;
      change.counts[side] += kernel.runs;
      change.times[side] += kernel.time;
    }
    ++side;
  }
  difference.operators = largest_first(values_of(std::move(operators)),
                                       [](const auto& each) { return abs(each.change()); });
  return difference;
}

std::string finding_of(const Difference& difference) {
  const std::string steps =
      fmt::format("{}, against {}", to_text(difference.steps[1]), to_text(difference.steps[0]));
  if (!difference.is_beyond_noise())
    return fmt::format(
        "No change can be told from noise: the step takes {}, and two recordings of it may differ "
        "by {}.",
        steps, to_text(difference.noise));
  return fmt::format("The step takes {} {}: {}.",
                     to_text(Share{std::abs(difference.share().value)}),
                     difference.change().value > 0 ? "longer" : "less", steps);
}

}  // namespace stepcast
