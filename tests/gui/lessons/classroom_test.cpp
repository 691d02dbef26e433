#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "model/ops/chain.hpp"
#include "tests/gui/lessons/in_class.hpp"

namespace stepcast {
namespace {

constexpr const char* two_steps = R"(
  - title: Guess
    show: before
    question:
      ask: How many kernels are left?
      answers: [{text: Just one, if: after.kernels = 1}, {text: Both, if: after.kernels = 2}]
      outcome: after
      reason: They merge into {after.kernels}.
    controls: [{label: Faster CPU, what_if: host=2x}]
  - title: Try
    text: There are {live.kernels} kernels.
    show: before
    controls:
      - {label: Chain, set: experiment.count, from: 1, to: 16, start: 2}
      - {label: Speed, what_if: host, from: 1, to: 4, start: 1}
)";

struct SmallClass : TeachersFolder, RobotInClass {
  SmallClass() : RobotInClass(lesson(two_steps)) {}
};

TEST_CASE("A wrong guess is called wrong, beside the right one and the reason") {
  SmallClass in;
  CHECK_FALSE(in.robot.sees("right"));
  CHECK_FALSE(in.robot.sees("Faster CPU"));
  in.robot.click("Both");
  CHECK(in.robot.sees("Not so. They merge into 1."));
  CHECK(in.robot.find("wrong").top > in.robot.find("Both").top);
  CHECK(in.robot.find("right").bottom < in.robot.find("Both").top);
  CHECK(in.robot.sees("Faster CPU"));

  in.robot.click("Just one");
  CHECK(in.robot.sees("Not so."));
}

TEST_CASE("A number key answers, and the answer is still there on the way back") {
  SmallClass in;
  in.robot.press(ImGuiKey_3);
  CHECK(in.classroom.is_asking());
  in.robot.press(ImGuiKey_1);
  in.robot.click("Next");
  CHECK(in.robot.sees("There are 2 kernels."));
  in.robot.press(ImGuiKey_PageUp);
  CHECK(in.robot.sees("Yes. They merge into 1."));
}

TEST_CASE("A clicker shows the answer before it turns the page") {
  SmallClass in;
  in.robot.press(ImGuiKey_PageDown);
  CHECK(in.robot.sees("\nThey merge into 1."));
  CHECK_FALSE(in.robot.sees("wrong"));
  while (!in.classroom.is_at_last_step()) in.robot.press(ImGuiKey_PageDown);
  CHECK(in.robot.sees("The end"));
  in.robot.click("Back");
  CHECK(in.robot.sees("Guess"));
}

TEST_CASE("Text follows a slider while it is dragged, and the slider keeps to its stops") {
  SmallClass in;
  in.robot.click("Step 2");
  in.robot.move_to(in.robot.place_in("Chain", 0.7F));
  in.robot.hold(ImGuiMouseButton_Left, /*is_down=*/true);
  in.robot.draw_frames();
  CHECK(in.robot.sees("There are 8 kernels."));
  in.robot.hold(ImGuiMouseButton_Left, /*is_down=*/false);

  const Seconds before = in.step_time();
  in.robot.slide("Speed", 0.5F, 1);
  CHECK(in.robot.sees("4×"));
  CHECK(in.step_time() < before * 0.6);
}

TEST_CASE("The playhead moves until it is paused or ends, and then no frames are needed") {
  SmallClass in;
  const std::optional<Nanoseconds>& playhead = in.classroom.stage().timeline.playhead;
  CHECK(in.classroom.poll() == Polled::idle);
  CHECK_FALSE(playhead);

  in.robot.press(ImGuiKey_Space);
  const auto early = playhead;
  in.robot.draw_frames(10);
  CHECK(in.classroom.poll() == Polled::busy);
  CHECK(playhead > early);

  in.robot.click("Pause");
  const auto paused = playhead;
  in.robot.draw_frames(3);
  CHECK(playhead == paused);
  CHECK(in.classroom.poll() == Polled::idle);

  in.robot.slide("playhead", 0.2F, 0.96F);
  CHECK(playhead > paused);
  in.robot.click("Play");
  in.robot.wait();
  CHECK_FALSE(playhead);
  CHECK(in.robot.sees("Play\n"));
}

TEST_CASE("A step that is opened by its number is not dimmed by its playhead") {
  const TeachersFolder folder;
  RobotInClass in(folder.lesson("  - {title: Look, show: before, playhead: 0%}\n"));
  CHECK(in.classroom.playhead().share() == 0);
  in.classroom.skip_to(1);
  CHECK(in.classroom.playhead().is_at_end());
}

TEST_CASE("Controls that cannot be forecast together say why, until one is taken back") {
  const TeachersFolder folder;
  RobotInClass in(
      folder.lesson("  - {title: Look, show: before, controls: [{label: Twice, what_if: host=2x}, "
                    "{label: Thrice, what_if: host=3x}]}\n"));
  in.robot.click("Twice");
  in.robot.click("Thrice");
  CHECK(in.robot.sees("Refused"));
  CHECK(in.robot.sees("Nothing ran."));
  in.robot.click("Twice");
  CHECK(in.robot.sees(in.step_text(), "headline"));
}

TEST_CASE("Strict fusion shows the break as an error") {
  RobotInClass in(example_lesson("fusion"));
  in.robot.click("Step 4");
  in.robot.click("Strict mode");
  CHECK(in.robot.sees("fusion breaks at layers.2.opaque/forward"));
}

TEST_CASE("The last step opens the next lesson, or says why it cannot") {
  const TeachersFolder folder;
  const std::string step = "  - {title: Look, show: before}\n";
  folder.lesson(step, "b");
  folder.lesson("  - {title: Look, show: nothing}\n", "c");
  RobotInClass in(folder.lesson(step, "a"));
  in.robot.click("Next: Lesson b");
  CHECK(in.classroom.title() == "Lesson b");
  in.robot.press(ImGuiKey_PageDown);
  CHECK(in.classroom.title() == "Lesson b");
  CHECK(in.robot.sees("c.yaml:7"));
}

TEST_CASE("A picture can open at any step, answered") {
  SmallClass in;
  in.classroom.skip_to(1);
  in.robot.draw_frames();
  CHECK(in.robot.sees("They merge"));
  CHECK_THROWS_WITH(in.classroom.skip_to(3), Catch::Matchers::ContainsSubstring("from 1 to 2"));
}

TEST_CASE("A larger window shows a lesson larger") {
  const TeachersFolder folder;
  const auto title_width = [&](const Robot::Display& display) {
    const RobotInClass in(folder.lesson(two_steps), display);
    CHECK(in.robot.faults().empty());
    return in.robot.find("Guess").width();
  };
  const float usual = title_width({});
  CHECK(title_width({.size = {1920, 1080}}) > 1.4F * usual);
  CHECK(title_width({.size = {2560, 1440}, .scale = 2}) > 1.9F * usual);
}

TEST_CASE("Going back from a lesson's start returns to the end of the one before") {
  Classroom classroom(STEPCAST_SOURCE_DIR "/examples/lessons/queue.yaml");
  classroom.go_back();
  CHECK(classroom.path().stem() == "latency");
  CHECK(classroom.is_at_last_step());
}

}  // namespace
}  // namespace stepcast
