#pragma once

// The changes that a workload has options for: all but host and kernel.

#include "model/workload/repeats.hpp"
#include "sim/lower.hpp"
#include "sim/session/change_words.hpp"
#include "sim/session/subject.hpp"

namespace stepcast {

// The option that turns on a change that takes no value, and whether a workload has it on.
struct WorkloadOption {
  const char* key{};
  bool is_on = false;
  const char* off = "false";  // its value without the change
  const char* on = "true";
};
WorkloadOption option_for(Change change, const Workload& workload);

// Sets the options of each change that applies.
std::vector<Effect> set_options(const Changes& changes, const Gpu& gpu, Workload& workload);
// The same, and lowers the workload again.
std::vector<Effect> set_options(const Changes& changes, Scenario& scenario);

struct Lowered {
  Program program;
  std::vector<Effect> effects;  // of the passes that the workload's options ask for
};

// As lower does, or with Repeats::unrolled as lower_unrolled does.
Lowered lower_with_effects(const Workload& workload, Repeats repeats);

}  // namespace stepcast
