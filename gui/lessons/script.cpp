#include <fmt/format.h>

#include <cmath>

#include "gui/lessons/lettering.hpp"
#include "gui/lessons/parts.hpp"
#include "gui/look/slider.hpp"
#include "gui/look/transcript.hpp"
#include "gui/look/widgets.hpp"

namespace stepcast {
namespace {

constexpr Font step_title{.face = Face::medium, .size = 20};

void draw_dots(Classroom& classroom) {
  const std::size_t count = classroom.lesson().steps.size();
  const float room = ImGui::GetContentRegionAvail().x;
  const float side = std::floor(std::min(px(14), room / 2 / static_cast<float>(count)));
  const float width = side * static_cast<float>(count);
  write(shortened_to(room - width - px(8), classroom.title(), font::caption), font::caption,
        palette().quiet_text);
  align_right(width);
  for (std::size_t i = 0; i < count; ++i) {
    if (i > 0) ImGui::SameLine(0, 0);
    const std::string label = fmt::format("Step {}", i + 1);
    if (ImGui::InvisibleButton(label.c_str(), {std::max(side, 1.0F), px(14)})) classroom.go_to(i);
    transcribe_control(label);
    const Box box = last_item_box();
    const bool is_here = i == classroom.place();
    canvas().AddCircleFilled({box.left + side / 2, box.middle()}, side * (is_here ? 0.34F : 0.2F),
                             is_here ? palette().accent : palette().grey);
    hint(classroom.lesson().steps[i].title);
  }
}

// Returns the control's position, which the user may just have changed.
double draw_control(const Control& control, double position) {
  if (control.kind == Control::Kind::slider) {
    const auto read = [&](const std::string& text, const Location& at) {
      const Amount typed = parse_amount(text, at);
      if (typed.powers != control.most.powers)
        throw InputError(at, "give one such as " + to_text(control.most));
      return std::clamp(typed.value, control.least.value, control.most.value);
    };
    slider(control.label.c_str(), control.value_text(position), position,
           {control.least.value, control.most.value, control.start}, read);
    return position;
  }
  if (control.kind == Control::Kind::toggle) {
    bool is_on = position > 0;
    checkbox(control.label, is_on);
    return is_on ? 1 : 0;
  }
  write(control.label, font::caption, palette().quiet_text);
  std::vector<std::string_view> labels(control.options.size());
  std::ranges::transform(control.options, labels.begin(), &Control::Option::label);
  auto chosen = static_cast<std::size_t>(position);
  segments(labels, chosen, ImGui::GetContentRegionAvail().x);
  return real(chosen);
}

void draw_controls(Classroom& classroom) {
  const std::vector<Control>& controls = classroom.step().controls;
  for (std::size_t i = 0; i < controls.size(); ++i) {
    ImGui::Dummy({0, px(2)});
    const UsingId id(i);
    const double position = draw_control(controls[i], classroom.position(i));
    if (position != classroom.position(i)) classroom.move_control(i, position);
  }
}

void draw_page(Classroom& classroom) {
  const LessonStep& step = classroom.step();
  write_paragraphs(step.title, step_title);
  write_paragraphs(classroom.text_of(step.text));
  write_code(step.code);
  if (step.quiz) draw_quiz(classroom, *step.quiz);
  if (!classroom.is_asking()) draw_controls(classroom);
  if (const SharedRun& recording = classroom.stage().exhibit->source.recording) {
    ImGui::Dummy({0, px(2)});
    write_paragraphs(recording->note, font::caption, palette().quiet_text);
  }
}

std::string onward_label(const Classroom& classroom) {
  if (classroom.is_asking()) return "Show the answer";
  if (!classroom.is_at_last_step()) return "Next";
  const std::optional<LessonEntry>& next = classroom.next_lesson();
  return next ? "Next: " + next->title : "The end";
}

void draw_back_and_next(Classroom& classroom) {
  const bool goes_back = button("Back", {.is_enabled = classroom.can_go_back(), .width = px(60)});
  hint("Page Up");
  ImGui::SameLine();
  const bool is_asking = classroom.is_asking();
  const bool has_more = is_asking || !classroom.is_at_last_step() || classroom.next_lesson();
  const bool goes_on =
      button(onward_label(classroom),
             {.emphasis = has_more && !is_asking ? Emphasis::strong : Emphasis::plain,
              .is_enabled = has_more,
              .width = ImGui::GetContentRegionAvail().x});
  hint("Page Down first shows each of this step's results.");
  if (goes_back) classroom.go_back();
  if (goes_on) classroom.go_on();
}

}  // namespace

void draw_script(Classroom& classroom) {
  draw_dots(classroom);
  // A page that is too long scrolls, and the buttons stay.
  const float footer = control_height() + ImGui::GetStyle().ItemSpacing.y;
  ImGui::PushID(static_cast<int>(classroom.place()));
  if (ImGui::BeginChild("page", {0, -footer})) draw_page(classroom);
  ImGui::EndChild();
  ImGui::PopID();
  draw_back_and_next(classroom);
}

}  // namespace stepcast
