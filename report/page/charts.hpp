#pragma once

#include "report/report.hpp"
#include "sim/io/json.hpp"

namespace stepcast {

// The page's pictures, as the data that its template and its script draw. Each is null where the
// report has nothing to show.

// The typical step of each, one above the other on one axis.
Json timeline_chart(const std::vector<const Report*>& reports);

// The activations over a step, on top of all that lasts.
Json memory_chart(const Report& forecast);

// The GEMMs, convolutions and attention, under the GPU's roofs.
Json roofline_chart(const Report& forecast);

}  // namespace stepcast
