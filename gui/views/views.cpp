#include "gui/views/views.hpp"

#include "gui/look/transcript.hpp"
#include "gui/look/widgets.hpp"
#include "gui/views/parts.hpp"
#include "model/ranges.hpp"

namespace stepcast {
namespace {

void draw_controls(Session& session, ViewsState& state, float width) {
  switch (state.shown) {
    case View::kernels: draw_kernel_controls(session, state.table, width); break;
    case View::roofline: draw_roofline_controls(session, state.roofline, width); break;
    case View::versus:
    case View::modules: break;
    case View::plan: draw_plan_controls(session, state.planner, width); break;
    case View::sweep: draw_sweep_controls(session, state.sweeper, width); break;
    case View::blocks: draw_blocks_controls(session, state.blocks, width); break;
    case View::memory: draw_memory_controls(session, state.memory, width); break;
    case View::cluster: draw_cluster_controls(session, state.cluster, width); break;
  }
}

bool has_anything_to_show(View view, const Session& session) {
  const Run& run = session.forecast_run();
  switch (view) {
    case View::blocks: return !run.is_of_trace;
    case View::cluster: return run.machine.gpus > 1;
    case View::modules: return run.names_code;
    case View::plan: return can_be_planned(session);
    default: return true;
  }
}

// A card that is too narrow for the tabs has a list of them.
void draw_view_tabs(const Session& session, View& shown, float room) {
  std::vector<View> views;
  for (const View view : enum_values<View>()) {
    if (view == shown || has_anything_to_show(view, session)) views.push_back(view);
  }
  const auto titles = mapped(views, title_of);
  auto chosen = static_cast<std::size_t>(std::ranges::find(views, shown) - views.begin());
  const float needed = sum_of(
      titles, [](std::string_view title) { return width_of(title, font::heading) + px(16); });
  if (needed + button_width("Enlarge") <= room) {
    tabs(titles, chosen);
  } else {
    dropdown("View", titles[chosen], px(90), [&] {
      for (std::size_t i = 0; i < titles.size(); ++i) {
        if (option(titles[i], i == chosen)) chosen = i;
      }
    });
  }
  shown = views[chosen];
}

// The controls go between the tabs and the toggle. In a narrow card they go under the tabs.
void draw_tab_row(Session& session, ViewsState& state) {
  const ImVec2 start = ImGui::GetCursorScreenPos();
  const float line_width = ImGui::GetContentRegionAvail().x;
  draw_view_tabs(session, state.shown, line_width);
  const float left = last_item_box().right + px(16);
  align_right(button_width("Enlarge"));
  toggle("Enlarge", state.is_enlarged);
  hint("Take the timeline's room as well.");

  const float room = last_item_box().left - px(10) - left;
  const bool fits = room >= px(state.shown >= View::cluster ? 100 : 170);
  const ImVec2 below = ImGui::GetCursorScreenPos();
  if (fits) ImGui::SetCursorScreenPos({left, start.y});
  draw_controls(session, state, fits ? room : line_width);
  if (fits) ImGui::SetCursorScreenPos(below);
}

}  // namespace

Polled ViewsState::poll() {
  if (shown != View::sweep) sweeper.rest();
  if (shown != View::plan) planner.withdraw();
  return std::max(
      {shown == View::sweep ? sweeper.poll() : Polled::idle, planner.poll(), memory.poll()});
}

std::string_view title_of(View view) {
  return word_for(view, names("Kernels", "Roofline", "Versus", "Sweep", "Blocks", "Memory",
                              "Cluster", "Modules", "Plan"));
}

void draw_views(Session& session, ViewsState& state) {
  draw_tab_row(session, state);
  const bool is_table = state.shown == View::kernels || state.shown >= View::modules;
  if (!is_table && ImGui::GetContentRegionAvail().y < px(100)) {
    write_shortened("The plot needs more room: press Enlarge.", font::caption,
                    palette().quiet_text);
    return;
  }
  switch (state.shown) {
    case View::kernels: draw_kernel_table(session, state.table); break;
    case View::roofline: draw_roofline_plots(session, state.roofline); break;
    case View::versus: draw_versus_plots(session, state.versus); break;
    case View::sweep: draw_sweep_plot(session, state.sweeper); break;
    case View::blocks: draw_blocks_plots(session, state.blocks, std::nullopt); break;
    case View::memory: draw_memory_plot(session, state.memory); break;
    case View::modules: draw_modules(session, state.modules); break;
    case View::plan: draw_plan_table(session, state.planner); break;
    case View::cluster: draw_cluster(session, state.cluster); break;
  }
}

void draw_roofline(Session& session, ViewsState& state) {
  draw_roofline_controls(session, state.roofline, ImGui::GetContentRegionAvail().x);
  draw_roofline_plots(session, state.roofline);
}

void draw_blocks(Session& session, ViewsState& state, std::optional<double> playhead) {
  state.blocks.follow(session);
  if (state.blocks.kernels().size() > 1)
    draw_blocks_controls(session, state.blocks, ImGui::GetContentRegionAvail().x);
  draw_blocks_plots(session, state.blocks, playhead);
}

}  // namespace stepcast
