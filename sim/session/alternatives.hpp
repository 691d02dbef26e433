#pragma once

#include "sim/session/combinations.hpp"

namespace stepcast {

// Another way to run a job: with other settings, or with changes that make it fit.
struct Alternative {
  enum class Kind { changes, batch, accumulation, bucket, sharding };

  Kind kind{};
  Choices choices;     // all that asks for it
  double samples = 1;  // in its step, as a multiple of those in the given one
  Seconds step;
  Bytes memory;  // that must fit

  // For as many samples as the given step has.
  Seconds time() const { return step / samples; }
};

// For a job that does not fit: those that do, the fastest first.
std::vector<Alternative> ways_to_fit(const Subject& subject, const Choices& given,
                                     const Forecast& as_given);

// The largest batch that fits, and on several GPUs the best size of bucket and the best sharding.
// Only those that pay, the fastest first.
std::vector<Alternative> better_settings(const Subject& subject, const Choices& given,
                                         const Forecast& as_given);

// The flags that it has beyond the given ones.
std::string flags_beyond(const Choices& given, const Choices& wanted);

}  // namespace stepcast
