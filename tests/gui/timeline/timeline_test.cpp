#include <catch2/generators/catch_generators.hpp>
#include <fmt/format.h>

#include "model/text/quantity_text.hpp"
#include "tests/gui/timeline/at_timeline.hpp"
#include "tests/gui/timeline/made_up.hpp"

namespace stepcast {
namespace {

int vertices_drawn() { return ImGui::GetDrawData()->TotalVtxCount; }

// Spread evenly over 20 ms.
SharedRun run_of_launches(int launches) {
  Timeline timeline = thread_and_stream();
  const Nanoseconds each{100};
  for (int i = 0; i < launches; ++i) {
    const Nanoseconds start{std::int64_t{20'000'000} * i / launches};
    add_event(timeline, 1, {start + each, start + each + each},
              add_event(timeline, 0, {start, start + each}));
  }
  return measured_run(std::move(timeline));
}

TEST_CASE("a click selects a kernel, and its partner is the same one in the same step") {
  RobotAtTimeline at(example_capture());
  const Block measured = at.block_named(Side::reference, first_gemm);
  at.robot.click_at(at.place_of(measured, "GPU measured"));
  CHECK(at.selected().side == Side::reference);
  CHECK(at.selected().block.event == measured.event);
  REQUIRE(at.session.selection().pair != nullptr);
  CHECK(at.session.selection().pair->facts().name == first_gemm);

  const Block predicted = at.block_named(Side::forecast, first_gemm);
  const std::vector<Spot> partners = partner_spots(at.session, at.selected());
  REQUIRE(partners.size() == 1);
  CHECK(partners[0].block.event == predicted.event);
  CHECK(at.robot.sees(fmt::format("{}\nkernel, forward\npredicted\n{}\nmeasured\n{}\n", first_gemm,
                                  to_text(predicted.length()), to_text(measured.length())),
                      "Tooltip"));

  at.robot.click_at(at.place_of(measured, "Queue measured"));
  CHECK(at.session.selection().pair == nullptr);
}

TEST_CASE("a gap under the pointer gives its cause") {
  RobotAtTimeline at(example_workload());
  at.robot.move_to(at.place_of(Nanoseconds{2'000'000}, "GPU predicted"));
  CHECK(at.robot.sees("GPU idle: preparing data\ngap\npredicted\n5.00 ms", "Tooltip"));
}

TEST_CASE("a pair that is chosen elsewhere is brought into view on request") {
  RobotAtTimeline at(example_workload());
  at.state.view.show({{0}, {10'000}});
  const Block gemm = at.block_named(Side::forecast, first_gemm);
  const NameId name = at.session.forecast_run().timeline->names.find(first_gemm);
  at.session.select(at.session.pairing().pair_of(Side::forecast, name));
  at.robot.draw_frames();
  CHECK(at.view().end < gemm.start);

  at.session.reveal_selection();
  at.robot.draw_frames();
  CHECK(at.selected().block.event == gemm.event);
  CHECK(at.robot.sees(first_gemm));
}

TEST_CASE("the sides are stacked until they are overlaid, and either can then be clicked") {
  RobotAtTimeline at(example_capture());
  CHECK(at.robot.find("CPU measured").bottom < at.robot.find("GPU predicted").top);
  CHECK(at.robot.find("GPU predicted").bottom < at.robot.find("GPU measured").top);

  at.robot.click("Overlaid");
  const Box measured = at.robot.find("GPU measured");
  CHECK(measured.top < at.robot.find("GPU predicted").top);
  CHECK(measured.bottom > at.robot.find("GPU predicted").bottom);
  const ImVec2 place = at.place_of(at.block_named(Side::forecast, first_gemm), "GPU predicted");
  at.robot.click_at(place);
  CHECK(at.selected().side == Side::forecast);
  at.robot.click_at({place.x, measured.top + 2});
  CHECK(at.selected().side == Side::reference);
}

TEST_CASE("aligned at a kernel, its partner lies right under it, even after a change") {
  RobotAtTimeline at(example_workload(), what_ifs({"prepare=2x"}));
  at.robot.click_at(at.place_of(at.block_named(Side::forecast, first_gemm), "GPU what-if"));
  at.robot.click("Align here");
  at.session.choose(what_ifs({"prepare=4x"}));
  at.robot.draw_frames();
  at.robot.click_at(at.place_of(at.block_named(Side::forecast, first_gemm), "GPU baseline"));
  CHECK(at.selected().side == Side::reference);
  CHECK(at.selected_name() == first_gemm);
}

TEST_CASE("a search counts its matches, and Enter steps through them") {
  RobotAtTimeline at(example_workload());
  const Interval home = at.view();
  at.robot.press(GENERATE(ImGuiKeyChord{ImGuiKey_Slash}, ImGuiMod_Ctrl | ImGuiKey_F));
  at.robot.type("LAYERS.1.lin*/forward");
  at.robot.press(ImGuiKey_W);
  CHECK(at.view() == home);
  CHECK(at.robot.sees("1 in a step"));  // and not its call too, nor those of other steps

  at.robot.press(ImGuiKey_Enter);
  CHECK(at.robot.sees("1 of 1"));
  CHECK(at.selected().block.event == at.block_named(Side::forecast, first_gemm).event);
  CHECK(overlap_of(at.view(), at.selected().block) == at.selected().block);
  at.robot.press(ImGuiKey_Escape);
  CHECK_FALSE(at.robot.sees(" of 1"));

  at.robot.click("Search events (/)");
  at.robot.type("linear/forward");
  at.robot.press(ImGuiKey_Enter);
  const std::size_t count = at.state.search.count();
  CHECK(at.robot.sees(fmt::format("1 of {}", count)));
  at.robot.press(ImGuiMod_Shift | ImGuiKey_Enter);
  CHECK(at.robot.sees(fmt::format("{0} of {0}", count)));
  CHECK(count > 1);
}

TEST_CASE("a search finds a trace's kernels by their recorded names, on both sides") {
  RobotAtTimeline at(example_trace());
  at.robot.click("Search events (/)");
  at.robot.type("elementwise_kernel<");
  for (const Side side : enum_values<Side>())
    CHECK_FALSE(at.state.search.on(side, at.session.run(side)->chart.main_stream).blocks().empty());
  at.robot.type("of no such name");
  CHECK(at.robot.sees("no matches"));
}

TEST_CASE("the critical path takes in the batch's preparation, and not the wait for the loss") {
  RobotAtTimeline at(example_capture());
  at.robot.click("Critical path");
  for (const Side side : enum_values<Side>()) {
    const Chart& chart = at.session.run(side)->chart;
    const auto on_path = [&](const Block& block) {
      return at.state.paths.on(side, chart.track_of[block.event]).covered_in(block);
    };
    const Block prepare = at.block_named(side, "batch/prepare", EventKind::prepare);
    const Block gemm = at.block_named(side, first_gemm);
    const Block wait = at.block_named(side, "loss.read/sync", EventKind::sync_call);
    CHECK(on_path(prepare) == prepare.length());
    CHECK(on_path(gemm) == gemm.length());
    CHECK(on_path(wait) < wait.length() * 0.01);
  }
}

TEST_CASE("what is drawn follows the pixels, and not the events") {
  RobotAtTimeline at(example_workload());
  at.session.overlay(run_of_launches(2000));
  at.robot.draw_frames(2);
  const int without_arrows = vertices_drawn();
  at.robot.click("Arrows");
  at.robot.move_to({0, 0});
  const int for_few = vertices_drawn();
  CHECK(for_few > without_arrows);

  at.session.overlay(run_of_launches(20'000));
  at.robot.draw_frames(2);
  CHECK(vertices_drawn() < for_few * 1.1);
}

TEST_CASE("a measurement of other settings is marked as stale") {
  RobotAtTimeline at(example_capture());
  CHECK_FALSE(at.robot.sees("Stale"));
  at.session.choose(what_ifs({"fuse"}));
  at.robot.draw_frames();
  CHECK(at.robot.sees("Stale: measured with other settings"));
}

TEST_CASE("an event that another overlaps can still be clicked") {
  Timeline timeline = thread_and_stream();
  add_event(timeline, 1, {{0}, {9'000'000}});
  add_event(timeline, 1, {{2'000'000}, {4'000'000}});
  RobotAtTimeline at(example_workload());
  at.session.overlay(measured_run(timeline));
  at.robot.draw_frames(2);
  at.robot.click_at({at.axis().x_of({3'000'000}), at.robot.find("GPU measured").bottom + 6});
  CHECK(at.selected_name() == "made up 2");
}

TEST_CASE("a capture with no timeline says so, and the forecast is drawn alone") {
  RobotAtTimeline at(example_workload());
  at.session.overlay(measured_run({}));
  at.robot.draw_frames(2);
  CHECK(at.robot.sees("The capture has no timeline."));
  CHECK(at.robot.sees("batch/prepare"));
  CHECK_FALSE(at.robot.sees("Overlaid"));
}

TEST_CASE("work that is all on the CPU has no rows for the GPU") {
  Choices choices;
  choices.set("experiment.device", "cpu");
  const RobotAtTimeline at(open_source(example_path("experiments/one-add.yaml")), choices);
  CHECK(at.robot.sees("CPU predicted"));
  CHECK(at.view().length() < at.session.forecast_run().chart.cycle.length() * 3);
  CHECK_FALSE(at.robot.sees("GPU"));
  CHECK_FALSE(at.robot.sees("Queue"));
}

TEST_CASE("a lesson's playhead reads out the queue as it fills") {
  RobotAtTimeline at(example_workload());
  at.state.is_plain = true;
  at.state.playhead = Nanoseconds{2'000'000};
  at.robot.draw_frames(2);
  CHECK(at.robot.sees("queue empty"));
  CHECK_FALSE(at.robot.sees("Critical path"));

  // This is the forward pass's second call.
  const Block call = at.block_named(Side::forecast, first_gemm, EventKind::launch_call);
  at.state.playhead = call.end;
  at.robot.draw_frames();
  CHECK(at.robot.sees("\n2 queued"));
  CHECK(at.robot.faults().empty());
}

TEST_CASE("two threads and two streams of both sides fit, with nothing cut off") {
  Choices choices = what_ifs({"pinned", "copy-stream"});
  choices.set("pipeline.nan_check", "thread");
  RobotAtTimeline at(example_workload(), choices, GENERATE(1.0F, 2.0F));
  at.session.pin_baseline();
  for (const char* control : {"Stacked", "Arrows", "Overlaid"}) {
    at.robot.draw_frames(2);
    at.robot.click(control);
    CHECK(at.robot.find("CPU baseline", 1).bottom < at.robot.find("GPU baseline", 1).top);
    CHECK(at.robot.faults().empty());
  }
}

}  // namespace
}  // namespace stepcast
