#pragma once

#include <optional>

#include "gui/state/range_sums.hpp"
#include "gui/state/session.hpp"
#include "gui/state/task.hpp"
#include "gui/views/block_layout.hpp"
#include "gui/views/cluster_lanes.hpp"
#include "gui/views/kernel_rows.hpp"
#include "gui/views/memory_curve.hpp"
#include "gui/views/module_rows.hpp"
#include "gui/views/planner.hpp"
#include "gui/views/roofline_data.hpp"
#include "gui/views/sweeper.hpp"
#include "gui/views/versus_data.hpp"

namespace stepcast {

enum class View { kernels, roofline, versus, sweep, blocks, memory, cluster, modules, plan };

std::string_view title_of(View view);

// What the table and the plots remember between frames.
struct ViewsState {
  View shown = View::kernels;
  bool is_enlarged = false;  // the user has asked for the timeline's room as well

  KernelRows table;
  RooflineState roofline;
  VersusState versus;
  Sweeper sweeper;
  BlocksState blocks;
  MemoryCurve memory;
  ClusterLanes cluster;
  ModuleRows modules;
  Planner planner;

  // Keeps the work of the view on show going. Drawing it is what asks for that.
  Polled poll();
};

// Each of these fills the current ImGui window.

// A row of tabs, and under it the view that is shown.
void draw_views(Session& session, ViewsState& state);
// All that is known of the selection.
void draw_details(Session& session);
void draw_range_details(const Session& session, const RangeSums& sums);

// Some of the views with no tabs, for a lesson. The playhead is the share of the longer side's
// kernel that has passed: blocks that start later are not drawn yet.
void draw_roofline(Session& session, ViewsState& state);
void draw_memory_plot(Session& session, MemoryCurve& curve);
void draw_cluster(const Session& session, ClusterLanes& lanes);
void draw_blocks(Session& session, ViewsState& state, std::optional<double> playhead = {});

// From now on, the axes of the roofline and of memory hold this forecast too.
void make_room_in_plots(const Session& session, ViewsState& views);

}  // namespace stepcast
