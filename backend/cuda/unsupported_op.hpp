#pragma once

#include "model/error.hpp"

namespace stepcast {

// This GPU, or this backend, has no kernel for an Op.
class UnsupportedOp : public UnavailableError {
 public:
  using UnavailableError::UnavailableError;
};

}  // namespace stepcast
