#pragma once

// The views under the tabs. Each one's controls take at most `width` of the current line, and its
// body fills the rest of the window.

#include <string_view>

#include "gui/state/session.hpp"
#include "gui/views/views.hpp"

namespace stepcast {

void draw_kernel_controls(const Session& session, KernelRows& table, float width);
void draw_kernel_table(Session& session, KernelRows& table);

void draw_roofline_controls(const Session& session, RooflineState& state, float width);
void draw_roofline_plots(Session& session, RooflineState& state);

void draw_versus_plots(Session& session, VersusState& state);

void draw_sweep_controls(const Session& session, Sweeper& sweeper, float width);
void draw_sweep_plot(Session& session, Sweeper& sweeper);

void draw_blocks_controls(Session& session, BlocksState& state, float width);
void draw_blocks_plots(Session& session, BlocksState& state, std::optional<double> playhead);

void draw_memory_controls(const Session& session, MemoryCurve& curve, float width);

void draw_cluster_controls(const Session& session, ClusterLanes& lanes, float width);

void draw_modules(const Session& session, ModuleRows& modules);
void draw_memory_holders(std::span<const MemoryHolder> holders);
bool can_be_planned(const Session& session);
void draw_plan_controls(const Session& session, Planner& planner, float width);
void draw_plan_table(Session& session, Planner& planner);

// The details panel. Each of these writes its lines into the current window.
void draw_overview(const Session& session);
void draw_kernel_details(const Session& session, const KernelPair& pair);

// A label, and beside it a text that may wrap. Nothing, if the text is empty.
void write_fact(std::string_view label, std::string_view text);
// A little room between two groups of lines.
void write_break();

}  // namespace stepcast
