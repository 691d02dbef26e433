#include "gui/lessons/classroom.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <ranges>

namespace stepcast {
namespace {

// The one that is so many places on, in its folder.
std::optional<LessonEntry> lesson_beside(const std::filesystem::path& path, int offset) {
  const std::vector<LessonEntry> entries =
      list_lessons(std::filesystem::absolute(path).parent_path());
  const auto own = std::ranges::find(entries, path.stem().string(), &LessonEntry::name);
  const auto place = own - entries.begin() + offset;
  if (own == entries.end() || place < 0 || place >= std::ssize(entries)) return std::nullopt;
  return entries[place];
}

// Pictures share one time axis, so that they can be compared, unless that shrinks one to a sliver.
bool is_sliver(Nanoseconds length, Nanoseconds axis) { return length * 5 < axis; }

Nanoseconds cycle_of(const SharedExhibit& exhibit) {
  const SharedRun& recording = exhibit->source.recording;
  return std::max(exhibit->predicted->chart.cycle.length(),
                  recording ? recording->chart.cycle.length() : Nanoseconds{});
}

// Nothing leaves it to the timeline, which keeps the length that it started with, or more.
std::optional<Nanoseconds> axis_length(const LessonStep& step, const LessonStage& stage) {
  if (stage.exhibit->is_capture()) {
    const auto [least, most] = std::ranges::minmax(step.shown | std::views::transform(cycle_of));
    return (is_sliver(least, most) ? cycle_of(stage.exhibit) : most) * step.cycles;
  }
  const Nanoseconds live = stage.session.forecast_run().chart.cycle.length();
  if (step.is_alongside)
    return std::max(live, stage.session.run(Side::reference)->chart.cycle.length()) * step.cycles;
  if (stage.against || !is_sliver(live, cycle_of(stage.exhibit))) return std::nullopt;
  return live * step.cycles;
}

// The controls' positions that show each result. A slider goes to its ends, and then back; a
// toggle or a choice stays where it was left.
std::vector<std::vector<double>> tour_of(const std::vector<Control>& controls) {
  std::vector<std::vector<double>> tour;
  std::vector<double> positions = mapped(controls, &Control::start);
  for (std::size_t i = 0; i < controls.size(); ++i) {
    const Control& control = controls[i];
    std::vector<double> stops{control.least.value, control.most.value};
    if (control.kind != Control::Kind::slider) {
      stops.resize(control.options.size());
      std::iota(stops.begin(), stops.end(), 0);
    }
    std::erase(stops, control.start);
    for (const double stop : stops) {
      positions[i] = stop;
      tour.push_back(positions);
    }
    if (control.kind == Control::Kind::slider) positions[i] = control.start;
  }
  return tour;
}

}  // namespace

LessonStage::LessonStage(SharedExhibit shown, SharedExhibit held_against)
    : exhibit(std::move(shown)),
      against(std::move(held_against)),
      session(exhibit->source, exhibit->choices) {
  if (against) {
    session.overlay(against->predicted);
  } else if (!exhibit->is_capture()) {
    session.hold_against(Reference::nothing);
  }
  timeline.is_plain = true;
}

Classroom::Classroom(const std::filesystem::path& lesson)
    : path_(lesson),
      lesson_(read_lesson(lesson)),
      previous_lesson_(lesson_beside(path_, -1)),
      next_lesson_(lesson_beside(lesson, 1)),
      replies_(lesson_.steps.size()) {
  go_to(0);
}

void Classroom::go_to(std::size_t place) {
  place_ = place;
  shown_ = 0;
  trouble_.clear();
  positions_ = mapped(step().controls, &Control::start);
  playhead_.move_to(step().playhead.value);

  const std::optional<Quiz>& quiz = step().quiz;
  if (quiz && !is_asking()) {
    set_stage(quiz->outcome, step().shown.front());
  } else {
    set_stage(step().shown.front(), step().against);
  }
}

void Classroom::skip_to(int step) {
  if (step < 1 || step > std::ssize(lesson_.steps)) {
    throw InputError({path_.string()}, fmt::format("there is no step {}; give one from 1 to {}",
                                                   step, lesson_.steps.size()));
  }
  replies_[step - 1].is_given = true;
  go_to(step - 1);
  undim();
}

void Classroom::go_back() {
  if (place_ > 0) {
    go_to(place_ - 1);
  } else if (const std::optional<LessonEntry> before = previous_lesson_) {
    if (try_to_open(*before)) go_to(lesson_.steps.size() - 1);
  }
}

bool Classroom::try_to_open(const LessonEntry& other) {
  try {
    *this = Classroom(other.path);
    return true;
  } catch (const InputError& error) {
    trouble_ = error.what();
    return false;
  }
}

void Classroom::go_on() {
  if (is_asking()) {
    answer(std::nullopt);
  } else if (!is_at_last_step()) {
    go_to(place_ + 1);
  } else if (next_lesson_) {
    try_to_open(*next_lesson_);
  }
}

void Classroom::show_more() {
  const std::vector<std::vector<double>> tour = tour_of(step().controls);
  if (!is_asking() && has_playhead(step().illustration) && !playhead_.is_at_end()) {
    playhead_.is_playing() ? playhead_.move_to(1) : playhead_.play_or_pause();
  } else if (!is_asking() && shown_ < tour.size()) {
    positions_ = tour[shown_++];
    follow_controls();
  } else if (const auto next = std::ranges::find(step().shown, stage_->exhibit);
             stage_->exhibit->is_capture() && next + 1 != step().shown.end()) {
    show(*(next + 1));
  } else {
    go_on();
  }
}

void Classroom::answer(std::optional<std::size_t> guess) {
  replies_[place_] = {.is_given = true, .guess = guess};
  go_to(place_);
}

void Classroom::move_control(std::size_t control, double position) {
  positions_[control] = step().controls[control].nearest_stop(position);
  undim();
  follow_controls();
}

// A playhead that waits at the start would dim the result.
void Classroom::undim() {
  if (playhead_.share() == 0) playhead_.move_to(1);
}

void Classroom::show(const SharedExhibit& capture) { set_stage(capture, nullptr); }

void Classroom::set_stage(const SharedExhibit& shown, const SharedExhibit& against) {
  stage_ = std::make_unique<LessonStage>(shown, against);
  stage_->views.roofline.level = step().traffic;
  stage_->timeline.home_cycles = step().cycles;
  stage_->timeline.numbers_steps = step().numbers_steps;
  if (step().is_alongside) {
    stage_->session.relabel(Side::forecast, shown->label);
    stage_->session.relabel(Side::reference, against->label);
  }
  if (step().illustration == Illustration::roofline || step().illustration == Illustration::memory)
    steady_the_axes();
  follow_controls();
}

void Classroom::steady_the_axes() {
  if (stage_->against)
    make_room_in_plots(Session(stage_->against->source, stage_->against->choices), stage_->views);
  const std::vector<double> start = positions_;
  make_room_in_plots(stage_->session, stage_->views);
  for (const std::vector<double>& positions : tour_of(step().controls)) {
    positions_ = positions;
    follow_controls();
    make_room_in_plots(stage_->session, stage_->views);
  }
  positions_ = start;
}

void Classroom::follow_controls() {
  Session& session = stage_->session;
  const auto controlled = [&](Choices choices) {
    for (std::size_t i = 0; i < positions_.size() && !is_asking(); ++i)
      choices = adjusted(std::move(choices), step().controls[i].at(positions_[i]));
    return choices;
  };
  try {
    const Choices choices = controlled(stage_->exhibit->choices);
    session.drag_to(choices);
    if (step().is_alongside)
      session.overlay(stage_->against->source.run(controlled(stage_->against->choices)));
    stage_->refusal = session.choices() == choices ? "" : session.refusal();
  } catch (const InputError& error) {  // two controls' what-ifs contradict each other
    stage_->refusal = error.what();
  }
  stage_->timeline.home_length = axis_length(step(), *stage_);
  add_predicted(lesson_.metrics, live_name, session.forecast_run());
}

}  // namespace stepcast
