#pragma once

#include "gui/shell/workbench.hpp"

namespace stepcast {

// Runs the current desk's workload on this machine's GPU, or says why it cannot.
void start_measuring(Workbench& workbench);

// Lays a capture, or a trace of the changed job, over that tab's forecast.
void compare_with(Workbench& workbench, int tab, const std::string& path);

}  // namespace stepcast
