#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "gui/lessons/lettering.hpp"
#include "gui/lessons/parts.hpp"
#include "gui/look/swatch_box.hpp"
#include "gui/look/widgets.hpp"
#include "gui/panels/panels.hpp"

namespace stepcast {
namespace {

std::string step_text(const Run& run) { return to_text(amount_of(run.step.median)); }

// It goes after the previous one, and is a quarter of the row wide unless it needs more.
void draw_tile(std::string_view label, std::string_view value, Colour colour) {
  const ImVec2 at = ImGui::GetCursorScreenPos();
  const float usual = ImGui::GetWindowWidth() / 4 - px(20);
  const float needed = std::max(width_of(label, font::caption), width_of(value, font::metric));
  const float width = std::min(std::max(usual, needed + px(12)), ImGui::GetContentRegionAvail().x);
  paint_within(width, {at.x, at.y + px(9)}, label);
  paint_within(width, {at.x, at.y + px(38)}, value, font::metric, colour);
  ImGui::Dummy({width, px(66)});
  ImGui::SameLine();
}

// The message names the file, which the class need not see.
std::string_view problem_in(std::string_view error) {
  constexpr std::string_view mark = "error: ";
  const std::size_t start = error.find(mark);
  return start == std::string_view::npos ? error : error.substr(start + mark.size());
}

void draw_forecast(Classroom& classroom) {
  const LessonStage& stage = classroom.stage();
  const LessonStep& step = classroom.step();
  if (!stage.refusal.empty()) {
    write("Refused, with an error", font::metric, palette().warning);
    write_paragraphs(problem_in(stage.refusal), font::lead);
    return;
  }

  const bool is_asking = classroom.is_asking();
  if (stage.against && !is_asking)
    draw_tile(stage.against->label + (step.is_alongside ? "" : " (baseline)"),
              step_text(*stage.session.run(Side::reference)), palette().text);
  const bool is_live = !step.controls.empty() && !is_asking && !step.is_alongside;
  draw_tile(is_live ? "A step now" : stage.exhibit->label, step_text(stage.session.forecast_run()),
            is_asking ? palette().text : palette().accent);
  if (step.quiz && is_asking) draw_tile(step.quiz->outcome->label, "?", palette().accent);
  for (const Readout& readout : step.readouts)
    draw_tile(readout.label, classroom.text_of(readout.value), palette().text);
  ImGui::NewLine();
  draw_step_parts(stage.session);
}

void paint_step_bar(Box room, const Run& run, Seconds longest, Side side) {
  const float length = room.width() * static_cast<float>(run.step.median / longest);
  room.right = room.left + std::max(length, px(2));
  paint_box(room, swatch_of(Part::kernels), side);
}

// A button, and the capture's two step times as metrics and as bars.
void draw_capture_row(Classroom& classroom, const SharedExhibit& capture, Seconds longest) {
  const float right = ImGui::GetCursorScreenPos().x + ImGui::GetContentRegionAvail().x;
  const bool is_shown = capture == classroom.stage().exhibit;
  if (button(capture->label,
             {.emphasis = is_shown ? Emphasis::chosen : Emphasis::plain, .width = px(170)})) {
    classroom.show(capture);
  }
  const Box box = last_item_box();
  const Run& measured = *capture->source.recording;
  constexpr Font large{.face = Face::medium, .size = 21};
  paint_text({box.right + px(14), box.middle()}, step_text(measured), large, palette().text);
  paint_text({box.right + px(104), box.middle()}, step_text(*capture->predicted), font::lead,
             palette().quiet_text);
  const float left = box.right + px(184);
  paint_step_bar({left, box.top + px(1), right, box.middle()}, measured, longest, Side::reference);
  paint_step_bar({left, box.middle() + px(2), right, box.bottom - px(1)}, *capture->predicted,
                 longest, Side::forecast);
}

void draw_captures(Classroom& classroom) {
  const std::vector<SharedExhibit>& captures = classroom.step().shown;
  write_shortened(fmt::format("Captured on a real {}, and predicted for that machine",
                              classroom.stage().exhibit->predicted->machine.gpu.name),
                  font::lead);
  const ImVec2 at = ImGui::GetCursorScreenPos();
  paint_text({at.x + px(184), at.y + px(7)}, "measured");
  paint_text({at.x + px(274), at.y + px(7)}, "predicted");
  ImGui::Dummy({0, px(12)});

  Seconds longest;
  for (const SharedExhibit& capture : captures) {
    longest = std::max(
        {longest, capture->source.recording->step.median, capture->predicted->step.median});
  }
  const UsingSpacing close(std::round(px(captures.size() > 3 ? 4 : 10)));
  for (const SharedExhibit& capture : captures) {
    const UsingId id(capture->name);
    draw_capture_row(classroom, capture, longest);
  }
}

}  // namespace

void draw_headline(Classroom& classroom) {
  classroom.stage().exhibit->is_capture() ? draw_captures(classroom) : draw_forecast(classroom);
}

}  // namespace stepcast
