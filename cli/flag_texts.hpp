#pragma once

#include "cli/arguments.hpp"

namespace stepcast {

// The flags whose values have a syntax of their own, as they were typed.
struct FlagTexts {
  std::vector<std::string> settings;
  std::vector<std::string> what_ifs;
  std::vector<std::string> axes;
  std::vector<std::string> prices;
  std::optional<std::string> measured_step;
  std::string duration;
  std::string max_error;
  std::string fail_above;
  std::string tokens;
  std::string gpus;
};

constexpr const char* usual_duration(Verb verb) { return verb == Verb::validate ? "0.4s" : "1s"; }

// Throws an InputError where they make no sense together. It reads no file.
void read_flag_values(const FlagTexts& texts, Arguments& arguments);

}  // namespace stepcast
