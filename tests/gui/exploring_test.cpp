// The workbench on today's jobs: their keys, their code, their layouts and their long forecasts.

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <fmt/format.h>

#include "gui/platform/window.hpp"
#include "gui/state/job_keys.hpp"
#include "tests/gui/examples.hpp"
#include "tests/gui/shell/at_workbench.hpp"

namespace stepcast {
namespace {

constexpr const char* small_config =
    R"({"model_type": "gpt2", "vocab_size": 1001, "n_embd": 256, "n_head": 4, "n_layer": 2})";

std::string line_of(const Session& session) { return shell_line(flags_of(session.choices())); }

void enter(Robot& robot, std::string_view control, const char* text) {
  robot.click(control);
  robot.draw_frames(3);
  robot.type(text);
  robot.press(ImGuiKey_Enter);
}

TEST_CASE("a slider takes a typed value, which it does not round, and refuses a wrong one") {
  RobotAtWorkspace at(example_workload());
  enter(at.robot, "type Batch", "1001");
  enter(at.robot, "type HBM bandwidth", "2.345 TB/s");
  CHECK(at.session.forecast().workload.value_or(Workload{}).batch == 1001);
  CHECK(to_file_text(at.session.forecast().machine.gpu.hbm_bandwidth) ==
        to_file_text(Bandwidth{2.345e12}));

  const std::string before = line_of(at.session);
  enter(at.robot, "type L2 bandwidth", "4 ms");
  CHECK(line_of(at.session) == before);
  CHECK(at.robot.sees("L2 bandwidth: error"));
}

TEST_CASE("a larger batch that trains faster shows as a gain") {
  RobotAtWorkspace at(open_source(example_path("launch-bound.yaml")));
  const Seconds before = step_of(at.session);
  at.session.choose(what_ifs({"batch=4x"}));
  at.robot.draw_frames();
  CHECK(at.robot.sees("Throughput\n" + error_text(before * 4, step_of(at.session)), "answer"));
}

TEST_CASE_METHOD(TemporaryFolder,
                 "the Job page has a config's keys, and the changes to its model") {
  RobotAtWorkspace at(open_source(write("config.json", small_config)));
  at.robot.click("Job");
  enter(at.robot, "accumulate", "2");
  at.robot.click("recompute");
  at.robot.click("selective");
  at.robot.click("Pad odd widths");
  CHECK(line_of(at.session) == "--set accumulate=2 --set recompute=selective --what-if pad");
  CHECK(contains(job_keys_of(at.session), "n_layer", &JobKey::key));

  // Each takes the value that it shows.
  for (const JobKey& key : job_keys_of(at.session)) {
    Choices choices = at.session.choices();
    set_job_key(key.key, key.value, choices);
    at.session.choose(choices);
    INFO(at.session.refusal());
    CHECK(at.session.refusal().empty());
  }
}

TEST_CASE("the palette finds a key, and takes any that is typed") {
  RobotAtWorkbench at;
  at.drop({at.folder.write("config.json", small_config)});
  for (const char* typed : {"weights bf16", "gpu.sms=66", "host=2x"}) {
    at.robot.press(ImGuiMod_Ctrl | ImGuiMod_Shift | ImGuiKey_P);
    at.enter(typed);
    at.wait_until([&] { return !at.session().is_waiting(); });
  }
  CHECK(line_of(at.session()) == "--set weights=bf16 --set gpu.sms=66 --what-if host=2x");
}

TEST_CASE("a long step is forecast in the background, which can be cancelled") {
  Session session(open_source(example_path("lessons/workloads/gradients.yaml")));
  const auto wait = [&] {
    while (session.poll() != Polled::idle)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
  };
  wait();
  const Seconds before = step_of(session);
  session.drag_to(what_ifs({"host=2x"}));
  session.poll();
  session.stop_waiting();
  wait();
  CHECK(step_of(session) == before);

  session.drag_to(what_ifs({"host=2x"}));
  session.poll();
  session.drag_to(what_ifs({"host=3x"}));
  session.release();
  CHECK(step_of(session) == before);
  wait();
  CHECK(session.choices() == what_ifs({"host=3x"}));
  session.undo();
  CHECK(step_of(session) == before);
}

TEST_CASE_METHOD(TemporaryFolder, "the plan sorts, and a row opens as the step that it gives") {
  Choices choices;
  choices.set("cluster.gpus", "2");
  choices.set("batch", "1");
  Session session(open_source(write("config.json", small_config)), choices);
  ViewsState views{.shown = View::plan};
  Robot robot([&] { backdrop([&] { draw_views(session, views); }); }, [&] { return views.poll(); });
  robot.wait();
  robot.click("reserved");
  const std::vector<const PlannedLayout*> layouts = views.planner.sorted();
  REQUIRE(layouts.size() > 1);
  CHECK(layouts.front()->memory.reserved <= layouts.back()->memory.reserved);
  robot.click("reserved");
  CHECK(views.planner.sorted().front() == layouts.back());

  robot.click(to_text(layouts.front()->step.median));
  CHECK(to_text(step_of(session)) == to_text(layouts.front()->step.median));
  CHECK(views.planner.is_current());

  enter(robot, "Global batch", "4k2");
  CHECK(robot.sees("This is no global batch"));
  enter(robot, "Global batch", "4 sequences");
  CHECK(views.planner.global_batch == 4);
}

TEST_CASE("a recording shows its code above its kernels, its modules and its tensors") {
  RobotAtWorkspace at(open_source(example_path("traces/mlp.dry.json.gz")));
  at.robot.click("Code");
  const CodeLevels& code = at.workspace.timeline.code;
  for (const auto kind : {CodeLevels::Kind::annotation, CodeLevels::Kind::module,
                          CodeLevels::Kind::line, CodeLevels::Kind::op})
    CHECK(contains(code.labels, kind, &CodeLevels::Label::kind));
  for (std::size_t level = 1; level < code.levels.size(); ++level) {
    for (const Block& block : code.levels[level].blocks())
      CHECK(code.levels[level - 1].covered_in(block) == block.length());
  }

  at.robot.click("Modules");
  const TextRows rows = at.workspace.views.modules.rows();
  at.robot.click(rows.at(1).front());
  CHECK(at.workspace.views.modules.rows().size() < rows.size());

  at.robot.click("Memory");
  at.robot.click("Tensors");
  CHECK(at.robot.sees("Alive at the peak"));
}

TEST_CASE("a range's sums account for all of its time, and show in the details") {
  RobotAtWorkspace at(example_workload());
  const Interval cycle = at.session.forecast_run().chart.cycle;
  const Interval range{cycle.length() * 0.3, cycle.length() * 0.8};
  const Nanoseconds total =
      sum_of(sums_in(at.session, range, {}).rows,
             [](const RangeSums::Row& row) { return row.time[Side::forecast]; });
  CHECK(total == range.length());

  at.robot.drag(at.robot.place_in("time axis", 0.5F), at.robot.place_in("time axis", 0.9F));
  CHECK(at.robot.sees("gemm", "details"));
  CHECK(at.robot.sees("In these", "details"));
}

TEST_CASE("a click on the strip forecasts that step alone, and keeps the what-ifs") {
  RobotAtWorkbench at;
  at.drop({example_path("traces/mlp.json.gz")});
  at.robot.click("Pinned");
  const int first = at.session().source().steps.front().number;
  at.robot.click(fmt::format("step {}", first));
  at.settle();
  CHECK(at.session().source().forecast_steps == std::vector{first});
  CHECK(line_of(at.session()) == "--what-if pinned");
  at.robot.click("Long run");
  at.settle();
  CHECK_FALSE(at.session().source().options.choice.step);
}

TEST_CASE("a trace's kernel has one name, recorded or forecast, and stays grouped after a change") {
  RobotAtWorkspace at(example_trace());
  for (const KernelPair& pair : at.session.pairing().pairs()) {
    if (pair.is_paired()) CHECK(pair.of[Side::forecast]->name == pair.of[Side::reference]->name);
  }
  at.robot.click("Pinned");
  CHECK(at.workspace.views.table.is_grouped());
}

TEST_CASE("tabs of one name show their folders") {
  RobotAtWorkbench at;
  at.drop({example_path("traces/mlp.json.gz"), example_path("captures/mlp.json.gz")});
  CHECK(at.robot.sees("traces/mlp.json.gz"));
  CHECK(at.robot.sees("captures/mlp.json.gz"));
}

TEST_CASE("no control is cut off at 960×540") {
  Workspace workspace(
      open_source(example_path(GENERATE("captures/mlp.json.gz", "traces/mlp.json.gz"))));
  Robot robot([&] { draw_under_a_bar(workspace); }, {}, {.size = {960, 540}});
  robot.draw_frames(3);
  const std::string faults = robot.faults({"views", "details", "controls", "rows"});
  INFO(faults);
  CHECK(faults.empty());
}

TEST_CASE("a dense display's scale gives way where the window would outgrow the screen") {
  CHECK(scale_that_fits(2, {3840, 2120}) == 2);
  CHECK(scale_that_fits(2, {1920, 1040}) == 1.875F);
  CHECK(scale_that_fits(1, {800, 600}) == 1);
}

}  // namespace
}  // namespace stepcast
