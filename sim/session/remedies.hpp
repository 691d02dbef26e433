#pragma once

#include <span>
#include <string_view>

#include "sim/session/change_words.hpp"

namespace stepcast {

// A change that an engineer can make to a job. A larger batch, a faster host or a faster kernel is
// a question to ask, and no advice.
struct Remedy {
  std::string_view word;   // for --what-if
  std::string_view title;  // for people
  Change change{};
  std::string_view code;            // in PyTorch, for a job that trains
  std::string_view inference_code;  // for one that only runs forward
  std::string_view alters;          // what the job then does differently
  bool saves_memory = false;
  bool saves_time = true;
  bool needs_transformer = false;  // where the input is a workload
};

// Those that disturb a job least come first.
std::span<const Remedy> remedies();

}  // namespace stepcast
