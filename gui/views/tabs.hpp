#pragma once

// The views under the tabs. Each one's controls take at most `width` of the current line, and its
// body fills the rest of the window.

#include "gui/views/views.hpp"

namespace stepcast {

void draw_kernel_controls(const Study& study, KernelRows& table, float width);
void draw_kernel_table(Study& study, KernelRows& table);

void draw_roofline_controls(const Study& study, RooflineState& state, float width);
void draw_roofline_plots(Study& study, RooflineState& state);

void draw_versus_plots(Study& study, VersusState& state);

void draw_sweep_controls(const Study& study, Sweeper& sweeper, float width);
void draw_sweep_plot(Study& study, Sweeper& sweeper);

void draw_blocks_controls(Study& study, BlocksState& state, float width);
void draw_blocks_plots(Study& study, BlocksState& state, std::optional<double> playhead);

void draw_memory_controls(const Study& study, MemoryCurve& curve, float width);
void draw_memory_plot(Study& study, MemoryCurve& curve);

}  // namespace stepcast
