// Holds every lesson in examples/lessons to the same standard.

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "sim/session/change_words.hpp"
#include "tests/gui/lessons/in_class.hpp"

namespace stepcast {
namespace {

std::vector<LessonEntry> course() { return list_lessons(example_path("lessons")); }

std::string words_of(const LessonStep& step) {
  std::string words = step.title + '\n' + step.text.text;
  for (const Readout& readout : step.readouts) words += '\n' + readout.value.text;
  if (!step.quiz) return words;
  for (const Guess& guess : step.quiz->guesses) words += '\n' + guess.text.text;
  return words + '\n' + step.quiz->ask.text + '\n' + step.quiz->reason.text;
}

// A number with a unit or as a ratio, outside any formula.
std::string typed_metric(const std::string& text) {
  static const std::regex formula(R"(\{[^}]*\})");
  static const std::regex metric(
      R"(\d ?(%|×|(x|times|[nmu]?s|µs|[kKMGT]i?B|[MGT]?FLOP|[MG]Hz)\b))");
  const std::string rest = std::regex_replace(text, formula, "_");
  std::smatch found;
  return std::regex_search(rest, found, metric) ? found.str() : "";
}

void check_machine(const Exhibit& exhibit) {
  const Machine& machine = exhibit.predicted->machine;
  if (exhibit.is_capture()) {
    CHECK(machine == exhibit.source.recording->machine);
    CHECK(machine.gpu.name.starts_with("H100"));
  } else {
    CHECK(machine.gpu.name.starts_with("Textbook"));
    CHECK(machine.host.name.starts_with("Textbook"));
  }
}

void check_fit(const Robot& robot) {
  INFO(robot.faults());
  CHECK(robot.faults().empty());
  CHECK_FALSE(robot.sees("…", "script"));
  CHECK_FALSE(robot.sees("…", "headline"));
}

void answer_rightly(RobotInClass& in, const Quiz& quiz) {
  const std::string reason = in.classroom.text_of(quiz.reason);
  CHECK_FALSE(in.robot.sees(reason));
  CHECK(in.robot.sees("\n?\n", "headline"));
  CHECK(in.step_time() == in.classroom.step().shown.front()->predicted->step.median);

  const auto right = std::ranges::find_if(quiz.guesses, &Guess::is_right);
  REQUIRE(right != quiz.guesses.end());
  in.robot.click(in.classroom.text_of(right->text));
  CHECK(in.robot.sees("Yes. " + reason));
  CHECK(in.step_time() == quiz.outcome->predicted->step.median);
  CHECK(in.robot.sees(in.step_text(), "headline"));
}

// Returns whether any position changed what the headline says.
bool work(RobotInClass& in, const Control& control) {
  const std::string before = in.robot.text("headline");
  bool has_changed = false;
  const auto look = [&] {
    has_changed |= in.robot.text("headline") != before;
    CHECK(in.robot.sees(in.classroom.stage().refusal.empty() ? in.step_text() : "Refused",
                        "headline"));
    check_fit(in.robot);
  };
  if (control.kind == Control::Kind::slider) {
    for (const float end : {0.001F, 0.999F}) {
      in.robot.click_at(in.robot.place_in(control.label, end));
      look();
    }
    in.robot.click_at(in.robot.place_in(control.label), ImGuiMouseButton_Right);
    return has_changed;
  }
  for (std::size_t i = 1; i < control.options.size(); ++i) {
    in.robot.click(control.options[i].label);
    look();
  }
  return has_changed;
}

void switch_captures(RobotInClass& in) {
  for (const SharedExhibit& capture : in.classroom.step().shown) {
    in.robot.click(capture->label);
    const Session& session = in.classroom.stage().session;
    CHECK(session.run(Side::reference) == capture->source.recording.get());
    CHECK(session.shows_error());
    CHECK(in.robot.sees("real H100"));
    CHECK(in.robot.sees(to_text(amount_of(capture->source.recording->step.median)), "headline"));
    CHECK(in.robot.sees(in.step_text(), "headline"));
    check_fit(in.robot);
  }
}

TEST_CASE("The course goes from latency to pipelines") {
  const std::vector<LessonEntry> entries = course();
  REQUIRE(entries.size() >= 14);
  CHECK(entries[0].name == "latency");
  CHECK(entries[8].name == "worth");
  CHECK(entries[13].name == "pipeline");
}

TEST_CASE("A clicker alone shows each result of a step, and then turns the page") {
  RobotInClass in(example_path("lessons/bottlenecks.yaml"));
  const PlotRange axes = in.classroom.stage().views.roofline.gemms_view.shown;
  for (const double option : {1, 2}) {
    const Seconds before = in.step_time();
    in.robot.press(ImGuiKey_PageDown);
    CHECK(in.classroom.position(0) == option);
    CHECK(in.step_time() < before);
    CHECK(in.classroom.stage().views.roofline.gemms_view.shown == axes);
  }
  in.robot.press(ImGuiKey_PageDown);
  CHECK(in.classroom.place() == 1);

  in.classroom.go_to(4);
  in.robot.press(ImGuiKey_PageDown);
  CHECK(in.classroom.stage().exhibit == in.classroom.step().shown.at(1));
}

TEST_CASE("A scenario alongside follows the controls, so the CPU is seen to win and to lose") {
  RobotInClass in(example_path("lessons/latency.yaml"));
  in.classroom.go_to(3);
  const auto on_cpu = [&] {
    return in.classroom.stage().session.run(Side::reference)->step.median;
  };
  in.robot.press(ImGuiKey_PageDown);
  CHECK(on_cpu() < in.step_time());
  in.robot.press(ImGuiKey_PageDown);
  CHECK(on_cpu() > in.step_time() * 100);
}

TEST_CASE("The pictures number their steps, name a fused kernel's parts, and own up to the watts") {
  const auto shows = [](const char* lesson, int step, const char* text) {
    RobotInClass in(example_path(fmt::format("lessons/{}.yaml", lesson)));
    in.classroom.skip_to(step);
    in.robot.draw_frames(3);
    return in.robot.sees(text, "illustration");
  };
  CHECK(shows("queue", 3, "step 2"));
  CHECK(shows("fusion", 2, "+relu+add"));
  CHECK(shows("copies", 2, "power limit"));
  CHECK(shows("kernel", 3, "128 B in all"));
}

TEST_CASE("A typed metric is told from a computed one") {
  CHECK(typed_metric("It takes 3.2 ms.") == "2 ms");
  CHECK(typed_metric("It is 4 times as fast.") == "4 times");
  CHECK(typed_metric("{a.step - 2 ms} for 32 sums, or {100 * a.idle / a.step}%").empty());
}

TEST_CASE("Each lesson has every part, computes its metrics, and makes only true claims") {
  const LessonEntry entry = GENERATE(from_range(course()));
  const Lesson lesson = read_lesson(entry.path);
  INFO(entry.name);
  for (const LessonStep& step : lesson.steps) {
    INFO(step.title);
    CAPTURE(step.warnings, typed_metric(words_of(step)));
    CHECK(step.warnings.empty());
    CHECK((step.quiz || !step.claims.empty()));
    CHECK(typed_metric(words_of(step)).empty());
    for (const SharedExhibit& exhibit : step.shown) check_machine(*exhibit);
  }
  const auto has = [&](auto part) { return std::ranges::any_of(lesson.steps, part); };
  CHECK(has([](const LessonStep& step) { return step.quiz.has_value(); }));
  CHECK(has([](const LessonStep& step) { return !step.controls.empty(); }));
  CHECK(has([](const LessonStep& step) { return !step.code.empty(); }));
  CHECK(has([](const LessonStep& step) { return step.illustration != Illustration::roofline; }));
  const LessonStep& last = lesson.steps.back();
  if (last.shown.front()->predicted->machine.gpus == 1) {
    CHECK(last.shown.size() > 1);
  } else {
    CHECK(last.text.text.find("forecast") != std::string::npos);
  }
}

TEST_CASE("Each lesson can be walked through, and nothing in it is cut off") {
  const LessonEntry entry = GENERATE(from_range(course()));
  RobotInClass in(entry.path);
  INFO(entry.name);
  for (const LessonStep& step : in.classroom.lesson().steps) {
    INFO(step.title);
    REQUIRE(in.robot.sees(step.title, "page"));
    check_fit(in.robot);
    if (step.quiz) answer_rightly(in, *step.quiz);
    check_fit(in.robot);
    for (const Control& control : step.controls) {
      INFO(control.label);
      CHECK(work(in, control));
    }
    if (step.shown.size() > 1) switch_captures(in);
    if (in.robot.sees("Play\n", "illustration")) {
      in.robot.click_at(in.robot.place_in("playhead", 0.4F));
      check_fit(in.robot);
    }
    if (!in.classroom.is_at_last_step()) in.robot.click("Next");
  }
}

}  // namespace
}  // namespace stepcast
