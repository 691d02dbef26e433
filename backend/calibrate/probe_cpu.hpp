#pragma once

#include "model/machine/host.hpp"

namespace stepcast {

// Fills in how fast the CPU itself computes.
void probe_cpu(Host& host);

}  // namespace stepcast
