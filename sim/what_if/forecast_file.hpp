#pragma once

#include <string>

#include "sim/what_if/subject.hpp"

namespace stepcast {

// Chrome trace JSON, for Perfetto. A workload's forecast can be an input again.
std::string write_forecast(const Forecast& forecast);

// The same, of a timeline that has no workload.
std::string write_plain_trace(const Timeline& timeline);

}  // namespace stepcast
