#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/import/trace.hpp"

namespace stepcast {

// Which part of a trace the user means. What is left out is chosen from its content.
struct TraceChoice {
  std::optional<std::int64_t> process;
  std::optional<int> device;
  std::optional<int> steps;  // that a trace with no marks holds
  std::optional<int> step;   // by its number
};

// On the host: a call that begins in it belongs to it, and so does that call's work.
struct TracedStep : Interval {
  int number{};  // its mark's, or counted from 0
  int kernels{};
  Nanoseconds kernel_time;
};

// The steps of one process on one device.
struct TracedSteps {
  enum class Source { marks, repetition, count, whole_trace };

  std::int64_t process{};
  int device{};
  Source source{};
  std::vector<TracedStep> steps;   // in order, each with GPU work; never empty
  std::vector<std::string> notes;  // how they were found, and what was left out
};
constexpr auto names_of(TracedSteps::Source /*tag*/) {
  return names("marks", "repetition", "count", "whole_trace");
}

// With nothing chosen, takes the process and the device with the most GPU time. Throws an
// InputError at `file` if the choice is not in the trace, or if no GPU work has a call.
TracedSteps find_steps(const Trace& trace, const TraceChoice& choice, const std::string& file);

}  // namespace stepcast
