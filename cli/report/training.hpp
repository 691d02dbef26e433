#pragma once

// The parts of a report that only a workload that trains has. For any other, these do nothing.

#include "sim/trace/json_writer.hpp"
#include "sim/what_if/subject.hpp"

namespace stepcast {

// Tokens a second and MFU, where there are tokens, and whose kernels they are for.
void print_throughput(const Forecast& forecast);
void write_throughput(JsonWriter& json, const Forecast& forecast);

// After an empty line: the parts of the peak, and what fits.
void print_memory(const Forecast& forecast);
void write_memory_fit(JsonWriter& json, const Forecast& forecast);

}  // namespace stepcast
