#pragma once

#include "model/workload/workload.hpp"

namespace stepcast {

// One of a seed's endless series of plausible workloads, with sizes and techniques at random.
// Every third is a transformer. The series is the same on every machine.
Workload draw_workload(std::uint32_t seed, std::uint32_t index);

}  // namespace stepcast
