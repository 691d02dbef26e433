#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "model/text/quantity_text.hpp"
#include "model/text/read_file.hpp"
#include "tests/gui/examples.hpp"
#include "tests/support/temporary_folder.hpp"

namespace stepcast {
namespace {

std::vector<std::string> flags(const Session& session) { return flags_of(session.choices()); }

Source quick_capture() { return open_source(quick_capture_path()); }

TEST_CASE("a workspace opens on the step, its bottleneck and the top advice") {
  RobotAtWorkspace at(quick_capture(), {}, /*polls=*/true);
  at.robot.wait();
  CHECK(at.robot.sees(to_text(step_of(at.session)), "answer"));
  CHECK(at.robot.sees("Error", "answer"));
  CHECK(at.robot.sees("GPU-bound: kernels run", "answer"));
  CHECK(at.robot.sees("running kernels", "answer"));
  CHECK(at.robot.sees("Fuse chains of kernels\nsaves", "advice"));
}

TEST_CASE("a click applies a piece of advice, which buys what it said, and the advice moves on") {
  RobotAtWorkspace at(GENERATE(quick_capture(), example_trace()), {}, /*polls=*/true);
  at.robot.wait();
  const Advice top = at.workspace.advisor.result().value_or(Plan{}).advice.at(0);
  at.robot.click("Apply");
  CHECK(flags(at.session) == std::vector<std::string>{"--what-if", std::string(top.remedy->word)});
  CHECK(step_of(at.session) == top.step);
  CHECK(at.robot.sees(to_text(top.step), "answer"));

  at.robot.wait();
  CHECK_FALSE(at.robot.sees(top.remedy->title, "advice"));
}

TEST_CASE("advice under the pointer gives its evidence, its PyTorch lines and what it alters") {
  RobotAtWorkspace at(quick_capture(), {}, /*polls=*/true);
  at.robot.wait();
  at.robot.move_to(at.robot.place_in("Fuse chains of kernels"));
  at.robot.draw_frames();
  CHECK(at.robot.sees("torch.compile(model)", "Tooltip"));
  CHECK(at.robot.sees("The first steps compile", "Tooltip"));
}

TEST_CASE("the step follows a slider while it is still held") {
  RobotAtWorkspace at(example_workload());
  const Seconds at_first = step_of(at.session);
  at.robot.move_to(at.robot.place_in("SMs", 0.5F));
  at.robot.hold(ImGuiMouseButton_Left, /*is_down=*/true);
  const Seconds halfway = step_of(at.session);
  CHECK(halfway > at_first);
  at.robot.move_to(at.robot.place_in("SMs", 0));
  CHECK(at.session.forecast().machine.gpu.sms == 8);
  CHECK(step_of(at.session) > halfway);
  CHECK(at.robot.sees(to_text(step_of(at.session)), "answer"));

  at.robot.hold(ImGuiMouseButton_Left, /*is_down=*/false);
  at.robot.press(ImGuiMod_Ctrl | ImGuiKey_Z);
  CHECK(step_of(at.session) == at_first);
}

TEST_CASE("each slider slows the step at its slow end, and a right click takes it back") {
  struct SlowEnd {
    const char* label;
    float place;
  };
  RobotAtWorkspace at(GENERATE(example_workload(), example_trace()));
  const Seconds at_first = step_of(at.session);
  for (const auto& [label, place] :
       {SlowEnd{"SMs", 0.1F}, SlowEnd{"HBM bandwidth", 0.01F}, SlowEnd{"L2 bandwidth", 0.01F},
        SlowEnd{"Shared bandwidth", 0.01F}, SlowEnd{"Launch overhead", 0.99F},
        SlowEnd{"CPU speed", 0.01F}, SlowEnd{"Batch", 0.99F}}) {
    CAPTURE(label);
    at.robot.slide(label, 0.5F, place);
    CHECK(step_of(at.session) > at_first * 1.05);
    at.robot.click_at(at.robot.place_in(label), ImGuiMouseButton_Right);
    CHECK(flags(at.session).empty());
  }
}

TEST_CASE("a workload's preparation time and precision are settings") {
  RobotAtWorkspace at(example_workload());
  at.robot.slide("Prepare a batch", 0.5F, 0);
  at.robot.click("fp32");
  CHECK(at.session.forecast().prediction.breakdown.parts[Part::prepare] == Seconds{});
  CHECK(at.session.forecast().workload.value_or(Workload{}).precision == Precision::fp32);
  CHECK(at.session.choices().overrides.settings.size() == 2);
}

TEST_CASE("each checkbox asks for its change") {
  RobotAtWorkspace at(example_workload());
  for (const Switch& each : switches) at.robot.click(each.label);
  CHECK(at.session.choices() ==
        what_ifs({"fuse+graph+no-sync+multi-tensor+pinned+copy-stream", "prepare=overlap"}));
  at.robot.click("Reset");
  CHECK(flags(at.session).empty());
  at.robot.click("Undo");
  CHECK(at.session.choices().changes.fuse);
}

TEST_CASE("an option that a workload has already can be turned off, and on again") {
  RobotAtWorkspace at(open_source(example_path("captures/mlp-everything.json.gz")));
  at.robot.click("Fuse");
  CHECK(flags(at.session) == std::vector<std::string>{"--set", "kernels.fuse=false"});
  CHECK(at.robot.sees("with other settings"));
  at.robot.click("Fuse");
  CHECK(flags(at.session).empty());
  CHECK(at.robot.sees("Error"));
}

TEST_CASE("a change that cannot apply says why") {
  RobotAtWorkspace at(open_source(example_path("experiments/product.yaml")));
  at.robot.click("Copy stream");
  CHECK(at.robot.sees("copy-stream: An experiment has no batch."));
}

TEST_CASE("a pattern and a factor speed up the kernels that match") {
  RobotAtWorkspace at(example_workload());
  const Seconds at_first = step_of(at.session);
  at.robot.click("Kernels whose names hold…");
  at.robot.type("gemm");
  at.robot.slide("Their speed", 0.5F, 1);
  CHECK(flags(at.session) == std::vector<std::string>{"--what-if", "kernel:gemm=16x"});
  CHECK(step_of(at.session) < at_first * 0.7);
}

TEST_CASE("a pattern's speed can pass through 1x, and the other patterns stay") {
  RobotAtWorkspace at(example_workload(), what_ifs({"kernel:relu=2x", "kernel:gemm=2x"}));
  at.robot.move_to(at.robot.place_in("Their speed", 3.0F / 7));  // where the mark is
  at.robot.hold(ImGuiMouseButton_Left, /*is_down=*/true);
  at.robot.draw_frames(3);
  CHECK(at.session.choices() == what_ifs({"kernel:relu=2x"}));
  at.robot.move_to(at.robot.place_in("Their speed", 1));
  at.robot.hold(ImGuiMouseButton_Left, /*is_down=*/false);
  CHECK(at.session.choices() == what_ifs({"kernel:relu=2x", "kernel:gemm=16x"}));
}

TEST_CASE_METHOD(TemporaryFolder, "the sequence slides to the last learned position, and back") {
  RobotAtWorkspace at(open_source(write(
      "a.yaml", "{batch: 1, sequence: 64, input: {features: 8}, layers: [{positions: 1500}]}")));
  at.robot.slide("Sequence", 0.5F, 1);
  CHECK(flags(at.session) == std::vector<std::string>{"--set", "sequence=1500"});
  at.robot.click_at(at.robot.place_in("Sequence"), ImGuiMouseButton_Right);
  CHECK(flags(at.session).empty());
}

TEST_CASE("another GPU comes with its own parameters") {
  RobotAtWorkspace at(example_workload());
  at.robot.slide("SMs", 0.5F, 0.1F);
  at.robot.click("GPU preset");
  at.robot.click("h200");
  CHECK(flags(at.session) == std::vector<std::string>{"--gpu", "h200"});
}

TEST_CASE("a GPU that lacks the job's precision says so") {
  RobotAtWorkspace at(GENERATE(example_workload(), example_trace()), what_ifs({"precision=tf32"}));
  at.robot.click("GPU preset");
  at.robot.click("v100");
  CHECK(at.robot.sees("has no", "controls"));
}

TEST_CASE("the Layout page spreads a model over GPUs, and says why a layout cannot be") {
  RobotAtWorkspace at(open_source(example_path("transformers/gpt2.json")));
  at.robot.click("Layout");
  at.robot.click_at(at.robot.place_in("GPUs", 0.43F));
  at.robot.click("zero3");
  at.robot.click_at(at.robot.place_in("Tensor", 0.25F));
  CHECK(flags(at.session) == std::vector<std::string>{"--set", "cluster.gpus=64", "--set",
                                                      "parallel.sharding=zero3", "--set",
                                                      "parallel.tensor=2"});

  const Seconds before = step_of(at.session);
  at.robot.click_at(at.robot.place_in("A node's network", 0));
  CHECK(step_of(at.session) > before);
  at.robot.click_at(at.robot.place_in("Tensor", 0.75F));
  CHECK_THAT(at.robot.text("controls"),
             Catch::Matchers::ContainsSubstring("8 does not divide the 12 heads"));
}

TEST_CASE("the copied command line holds every choice") {
  Choices choices = what_ifs({"fuse"});
  choices.set("gpu.hbm_bandwidth", "4 TB/s");
  RobotAtWorkspace at(example_workload(), choices);
  at.robot.click("Copy command");
  const std::string line = ImGui::GetClipboardText();
  CHECK(line.starts_with("stepcast predict "));
  CHECK(line.ends_with(" --set 'gpu.hbm_bandwidth=4 TB/s' --what-if fuse"));
  CHECK(at.robot.sees("Copied"));
}

TEST_CASE("a pinned baseline takes the measurement's place, and the user can go back to that") {
  RobotAtWorkspace at(example_capture());
  at.robot.click("Pin");
  at.robot.click("No syncs");
  CHECK(at.robot.sees("times as fast", "answer"));
  at.robot.click("Against");
  at.robot.click("Against: measured");
  CHECK(at.robot.sees("a what-if, not an error", "answer"));
}

TEST_CASE("nothing is cut off at 1280×720, on an ordinary display or a dense one") {
  const float scale = GENERATE(1.0F, 1.5F, 2.0F);
  Workspace workspace(open_source(example_path(GENERATE(
      "experiments/product.yaml", "lessons/captures/chain.json.gz", "traces/mlp.json.gz"))));
  Robot robot([&] { draw_under_a_bar(workspace); }, [&] { return workspace.poll(); },
              {.size = {1280 * scale, 720 * scale}, .scale = scale});
  robot.wait();
  CAPTURE(scale, workspace.session.source().path);
  INFO(robot.faults({"views", "details"}));
  CHECK(robot.faults({"views", "details"}).empty());
}

TEST_CASE("a recorded step is the GPU's, even where the CPU ran ahead of it") {
  const RobotAtWorkspace at(open_source(
      STEPCAST_SOURCE_DIR "/configs/validation/traces/h100.norm_relu_add.base.json.gz"));
  const Run& recorded = *at.session.run(Side::reference);
  CHECK(std::abs(recorded.step.median / step_of(at.session) - 1) < 0.05);
  CHECK(at.robot.sees("Profiler's overhead\n" +
                      error_text(recorded.step.median, step_of(at.session))));
}

TEST_CASE("a trace that is cut short gets a warning in place of advice, and its faults show") {
  const TemporaryFolder folder;
  const std::string whole = read_file(example_path("traces/mlp.json.gz"));
  RobotAtWorkspace at(open_source(folder.write("cut.json", whole.substr(0, whole.size() * 9 / 10))),
                      {},
                      /*polls=*/true);
  at.robot.wait();
  CHECK(at.robot.sees("Do not rely on this forecast", "advice"));
  CHECK_FALSE(at.robot.sees("Apply", "advice"));
  CHECK(at.robot.sees("Faults in the trace", "answer"));
  CHECK_THROWS_WITH(open_source(folder.write("stub.json", whole.substr(0, 20'000))),
                    Catch::Matchers::ContainsSubstring("cut short"));
}

TEST_CASE("a recording of another job is named, and said to pair badly") {
  RobotAtWorkspace at(example_trace());
  at.session.overlay(run_of(open_recording(
      STEPCAST_SOURCE_DIR "/configs/validation/traces/h100.many_sums.base.json.gz")));
  at.robot.draw_frames();
  CHECK(at.robot.sees("Against: h100.many", "answer"));
  CHECK(at.robot.sees("few kernels pair up", "answer"));
}

TEST_CASE("Esc closes a dropdown, and leaves the selection") {
  RobotAtWorkspace at(example_workload());
  at.session.select(&at.session.pairing().pairs().front());
  at.robot.click("GPU preset");
  CHECK(at.robot.sees("h200"));
  at.robot.press(ImGuiKey_Escape);
  CHECK_FALSE(at.robot.sees("h200"));
  CHECK(at.session.selection().pair != nullptr);
}

}  // namespace
}  // namespace stepcast
