#pragma once

#include <cstdlib>
#include <string>

#include "model/error.hpp"

namespace stepcast {

// Each fuzzer defines this. It may refuse its input with an InputError, and fail in no other way.
void try_input(const std::string& bytes);

inline void require(bool holds) {
  if (!holds) std::abort();
}

}  // namespace stepcast
