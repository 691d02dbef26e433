#pragma once

#include "backend/cuda/device.hpp"
#include "model/machine/host.hpp"

namespace stepcast {

// Times this host's launches, syncs and copies, on work of its own. It takes about a second.
Host probe_host(const Device& device);

}  // namespace stepcast
