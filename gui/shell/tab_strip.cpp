#include <fmt/format.h>

#include <cmath>

#include "gui/look/transcript.hpp"
#include "gui/look/widgets.hpp"
#include "gui/shell/shell_parts.hpp"

namespace stepcast {
namespace {

float padding() { return std::round(px(10)); }
float cross_width() { return std::round(px(22)); }
float gap() { return std::round(px(2)); }
float overflow_width() { return std::round(px(84)); }

// A capture and a trace often have the same name.
std::string label_of(const OpenTab& tab) { return fmt::format("{} ({})", tab.name(), tab.kind()); }

// Tabs of one name are told apart by their folders, or else by a number.
std::string shown_name(const Workbench& workbench, const OpenTab& tab) {
  const auto folder_of = [](const OpenTab& each) {
    return std::filesystem::absolute(each.asked.input).parent_path().filename().string();
  };
  std::string name = tab.name();
  bool has_namesake = false;
  int earlier = 0;
  for (const OpenTab& other : workbench.tabs()) {
    if (other.name() != name) continue;
    has_namesake |= folder_of(other) != folder_of(tab);
    earlier += other.id < tab.id && folder_of(other) == folder_of(tab) ? 1 : 0;
  }
  if (has_namesake) name = fmt::format("{}/{}", folder_of(tab), name);
  return shortened_to(px(190), name, font::caption) +
         (earlier > 0 ? fmt::format(" ({})", earlier + 1) : "");
}

float width_of_tab(const Workbench& workbench, const OpenTab& tab) {
  return std::round(padding() + width_of(shown_name(workbench, tab), font::caption) + px(6) +
                    width_of(tab.kind(), font::caption) + cross_width());
}

// The first that fit, but always the current one.
std::vector<const OpenTab*> tabs_in_sight(Workbench& workbench, float room) {
  float total = 0;
  for (const OpenTab& tab : workbench.tabs()) total += width_of_tab(workbench, tab) + gap();
  if (total > room) room -= overflow_width();

  const OpenTab* current = workbench.current();
  room -= width_of_tab(workbench, *current) + gap();
  std::vector<const OpenTab*> shown;
  for (const OpenTab& tab : workbench.tabs()) {
    if (&tab != current) room -= width_of_tab(workbench, tab) + gap();
    if (&tab == current || room > -1) shown.push_back(&tab);
  }
  return shown;
}

void paint_cross(Box box, Colour colour) {
  const ImVec2 middle{box.centre() - 0.5F, box.middle() - 0.5F};
  const float arm = px(3.5F);
  for (const float slope : {-1.0F, 1.0F}) {
    canvas().AddLine({middle.x - arm, middle.y - slope * arm},
                     {middle.x + arm, middle.y + slope * arm}, colour, px(1.2F));
  }
}

void paint_tab(const OpenTab& tab, std::string_view name, Box box, bool is_current,
               bool is_hovered) {
  if (is_current || is_hovered) {
    fill_box(box, faded(palette().card, is_current ? 1 : 0.6F), px(4));
  }
  if (is_current) {
    fill_box({box.left + px(4), box.bottom - px(2), box.right - px(4), box.bottom},
             palette().accent);
  }
  const float left = box.left + padding();
  const float width = paint_text({left, box.middle()}, name, font::caption,
                                 is_current ? palette().text : palette().quiet_text);
  paint_text({left + width + px(6), box.middle()}, tab.kind(), font::caption, palette().grey);
}

// Returns whether it is to be closed.
bool draw_tab(Workbench& workbench, const OpenTab& tab) {
  const float height = control_height();
  const UsingId id(tab.id);
  if (ImGui::InvisibleButton("show", {width_of_tab(workbench, tab) - cross_width(), height}))
    workbench.show(tab.id);
  const Box body = last_item_box();
  const bool is_hovered = ImGui::IsItemHovered();
  const bool is_middle_clicked = ImGui::IsItemClicked(ImGuiMouseButton_Middle);
  transcribe_control(label_of(tab), body);
  hint(tab.asked.input);

  ImGui::SameLine(0, 0);
  const bool is_crossed = ImGui::InvisibleButton("close", {cross_width(), height});
  const Box cross = last_item_box();
  transcribe_control("Close " + label_of(tab), cross);
  paint_tab(tab, shown_name(workbench, tab), {body.left, body.top, cross.right, body.bottom},
            &tab == workbench.current(), is_hovered || ImGui::IsItemHovered());
  paint_cross(cross, ImGui::IsItemHovered() ? palette().text : palette().grey);
  ImGui::SameLine(0, gap());
  return is_crossed || is_middle_clicked;
}

void draw_overflow(Workbench& workbench, const std::vector<const OpenTab*>& shown) {
  const std::string count = fmt::format("{} more", workbench.tabs().size() - shown.size());
  dropdown("more tabs", count, overflow_width(), [&] {
    for (const OpenTab& tab : workbench.tabs()) {
      if (contains(shown, &tab)) continue;
      const UsingId id(tab.id);
      if (option(fmt::format("{} ({})", shown_name(workbench, tab), tab.kind())))
        workbench.show(tab.id);
    }
  });
  ImGui::SameLine(0, 0);
}

}  // namespace

void draw_tab_strip(Workbench& workbench, float room) {
  if (workbench.tabs().empty()) return;
  const std::vector<const OpenTab*> shown = tabs_in_sight(workbench, room);
  int closed = 0;
  for (const OpenTab* tab : shown) {
    if (draw_tab(workbench, *tab)) closed = tab->id;
  }
  if (shown.size() < workbench.tabs().size()) draw_overflow(workbench, shown);
  if (closed != 0) workbench.close(closed);
}

}  // namespace stepcast
