#pragma once

#include <span>

#include "report/page/page.hpp"
#include "sim/session/sweep.hpp"

namespace stepcast {

// The heading, the table and its footnotes, and for a ranking the fastest and the cheapest row.
void print_sweep(const Subject& subject, const SweepRequest& request,
                 std::span<const SweepRow> rows);

Page sweep_page(const std::string& title, const Subject& subject, const SweepRequest& request,
                std::span<const SweepRow> rows);

}  // namespace stepcast
