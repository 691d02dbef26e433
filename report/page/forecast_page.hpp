#pragma once

#include "report/page/page.hpp"
#include "report/report.hpp"

namespace stepcast {

// The finding, the advice, the timeline, the module tree, memory and the roofline. The plan is null
// where advice would mislead, and the reference where nothing was measured.
Page page_of(const std::string& title, const Report& forecast, const Plan* plan,
             const Report* reference);

}  // namespace stepcast
