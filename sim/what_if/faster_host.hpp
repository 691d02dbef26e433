#pragma once

#include "model/machine/host.hpp"

namespace stepcast {

// The host with a CPU that is so many times as fast. The link to the GPU stays as it is.
Host with_faster_cpu(Host host, double factor);

}  // namespace stepcast
