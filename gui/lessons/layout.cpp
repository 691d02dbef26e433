#include <algorithm>
#include <cmath>

#include "gui/lessons/lettering.hpp"
#include "gui/lessons/parts.hpp"
#include "gui/look/keys.hpp"
#include "gui/look/widgets.hpp"

namespace stepcast {
namespace {

void take_keys(Classroom& classroom) {
  if (!are_keys_free() || ImGui::GetIO().KeyCtrl) return;
  if (is_tapped(ImGuiKey_PageUp)) classroom.go_back();
  if (is_tapped(ImGuiKey_PageDown)) classroom.show_more();

  const LessonStep& step = classroom.step();
  if (is_tapped(ImGuiKey_Space) && has_playhead(step.illustration))
    classroom.playhead().play_or_pause();
  for (std::size_t i = 0; i < 4; ++i) {
    if (!is_tapped(static_cast<ImGuiKey>(ImGuiKey_1 + i))) continue;
    if (step.quiz && classroom.is_asking() && i < step.quiz->guesses.size()) classroom.answer(i);
    if (step.shown.size() > 1 && i < step.shown.size()) classroom.show(step.shown[i]);
  }
}

// A larger window shows the same, larger. Eighths keep the number of font sizes small.
float window_zoom() {
  const ImVec2 display = ImGui::GetIO().DisplaySize;
  const float fit = std::min(display.x / px(1280), display.y / px(720));
  return std::max(std::floor(8 * fit) / 8, 1.0F);
}

void draw_warnings(const Classroom& classroom) {
  if (classroom.step().warnings.empty() && classroom.trouble().empty()) return;
  card(
      "warnings", {},
      [&] {
        for (const std::string& warning : classroom.step().warnings)
          write_wrapped(warning, font::body, palette().warning);
        if (!classroom.trouble().empty())
          write_wrapped(classroom.trouble(), font::body, palette().warning);
      },
      ImGuiChildFlags_AutoResizeY);
}

}  // namespace

void draw_classroom(Classroom& classroom) {
  classroom.playhead().advance(Seconds{ImGui::GetIO().DeltaTime});
  take_keys(classroom);

  const float gap = gutter();
  const Enlarged to_fit(window_zoom());
  // The controls come first, so that the rest shows a change in the frame that makes it.
  card("script", {std::round(px(420)), 0}, [&] {
    const Enlarged large(1.36F);
    draw_script(classroom);
  });
  ImGui::SameLine(0, gap);
  ImGui::BeginGroup();
  draw_warnings(classroom);
  card("headline", {0, std::round(px(196))}, [&] {
    const Enlarged large(1.125F);
    draw_headline(classroom);
  });
  card("illustration", {}, [&] {
    const Enlarged large(1.125F);
    draw_illustration(classroom);
  });
  ImGui::EndGroup();
}

}  // namespace stepcast
