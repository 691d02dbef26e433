#pragma once

#include <string>
#include <vector>

#include "model/fused.hpp"

namespace stepcast {

// The statements that compute a chain for one `row`. Value n is `vn` in registers, and `mn` in
// memory.
struct ChainText {
  std::vector<std::string> parameters;  // its reads, and then its writes
  std::string sums;                     // declares what it adds up over rows
  std::string body;
  std::vector<int> stored_sums;
};

ChainText chain_text(const Fused& work);

}  // namespace stepcast
