#pragma once

#include <string>

#include "sim/capture.hpp"
#include "sim/what_if/changes.hpp"

namespace stepcast {

// What a workload's option did to its program, with the commands by name.
std::string evidence_of(Change change, const Scenario& before, const Scenario& after);

// Such as "a, b, c and 4 more".
std::string first_few(const std::vector<std::string>& names);

}  // namespace stepcast
