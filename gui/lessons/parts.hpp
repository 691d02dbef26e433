#pragma once

// The parts of a classroom. Each draws into the current window.

#include "gui/lessons/classroom.hpp"

namespace stepcast {

// The column at the left.
void draw_script(Classroom& classroom);
void draw_quiz(Classroom& classroom, const Quiz& quiz);

// The large metrics, or the captures to switch between.
void draw_headline(Classroom& classroom);
// Which floats a warp reads at that spacing, and what memory fetches for them.
void draw_coalescing(std::int64_t stride);
// A warp's sum by shuffles, as far as that share of its rounds.
void draw_warp_reduction(double share);

// The timeline or the plot, and the playhead's controls.
void draw_illustration(Classroom& classroom);

}  // namespace stepcast
