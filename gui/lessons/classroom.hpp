#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "gui/lessons/catalogue.hpp"
#include "gui/lessons/lesson.hpp"
#include "gui/lessons/playhead.hpp"
#include "gui/timeline/timeline.hpp"
#include "gui/views/views.hpp"

namespace stepcast {

// The picture on show, with what its panel remembers between frames.
struct LessonStage {
  LessonStage(SharedExhibit shown, SharedExhibit held_against);

  SharedExhibit exhibit;
  SharedExhibit against;  // may be null
  Session session;
  std::string refusal;  // why what the controls ask for cannot be forecast
  TimelineState timeline;
  ViewsState views;
};

// One lesson, and how far the learner has come.
class Classroom {
 public:
  // Throws an InputError if the file is wrong.
  explicit Classroom(const std::filesystem::path& lesson);

  const std::filesystem::path& path() const { return path_; }
  const std::string& title() const { return lesson_.title; }
  const Lesson& lesson() const { return lesson_; }
  const LessonStep& step() const { return lesson_.steps[place_]; }
  std::size_t place() const { return place_; }  // of the step, from zero
  bool is_at_last_step() const { return place_ + 1 == lesson_.steps.size(); }

  void go_to(std::size_t place);
  // Opens that step, counted from 1, with its question answered: for a picture. Throws an
  // InputError if there is no such step.
  void skip_to(int step);
  // From the first step, to the last of the lesson before.
  void go_back();
  bool can_go_back() const { return place_ > 0 || previous_lesson_; }
  // Shows the answer to an open question, or else the next step, or else the next lesson.
  void go_on();
  // As go_on(), but it first shows each of the step's results in turn: for a clicker.
  void show_more();
  const std::optional<LessonEntry>& next_lesson() const { return next_lesson_; }
  const std::string& trouble() const { return trouble_; }  // why that did not open

  bool is_asking() const { return step().quiz && !replies_[place_].is_given; }
  // Nothing, to see the result without a guess.
  void answer(std::optional<std::size_t> guess);
  std::optional<std::size_t> guess() const { return replies_[place_].guess; }

  double position(std::size_t control) const { return positions_[control]; }
  void move_control(std::size_t control, double position);
  // Of a step with several captures.
  void show(const SharedExhibit& capture);

  LessonStage& stage() { return *stage_; }
  Playhead& playhead() { return playhead_; }
  std::string text_of(const Passage& passage) const { return filled(passage, lesson_.metrics); }

  // Busy while the playhead moves.
  Polled poll() const { return playhead_.is_playing() ? Polled::busy : Polled::idle; }

 private:
  struct Reply {
    bool is_given = false;
    std::optional<std::size_t> guess;
  };

  bool try_to_open(const LessonEntry& other);
  void set_stage(const SharedExhibit& shown, const SharedExhibit& against);
  void follow_controls();
  void undim();
  void steady_the_axes();

  std::filesystem::path path_;
  Lesson lesson_;
  std::optional<LessonEntry> previous_lesson_;
  std::optional<LessonEntry> next_lesson_;
  std::string trouble_;

  std::size_t place_ = 0;
  std::vector<Reply> replies_;     // by step
  std::vector<double> positions_;  // of this step's controls
  std::size_t shown_ = 0;          // of its results, by show_more()
  std::unique_ptr<LessonStage> stage_;
  Playhead playhead_;
};

// Fills what is left of the backdrop with cards.
void draw_classroom(Classroom& classroom);

}  // namespace stepcast
