#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>

#include "tests/gui/views/robot_at_views.hpp"

namespace stepcast {
namespace {

using Catch::Matchers::WithinRel;

Source experiment(const std::string& name) {
  return open_source(example_path("experiments/" + name + ".yaml"));
}

int kernels_in(const Scatter& scatter, Side side) {
  int count = 0;
  for (const ScatterDot& dot : scatter.dots()) count += dot.side == side ? dot.count : 0;
  return count;
}

TEST_CASE("every view fits its card, whatever the input") {
  const int input = GENERATE(0, 1, 2, 3, 4);
  const std::array<std::function<Source()>, 5> sources{
      example_workload, example_capture, example_trace, [] { return experiment("one-add"); },
      [] { return open_source(example_path("captures/sums-skewed.json.gz")); }};
  RobotAtViews at(sources.at(input)(),
                  input == 3 ? choices_setting({{"experiment.device", "cpu"}}) : Choices{});
  for (const bool has_selection : {false, true}) {
    if (has_selection && !at.session.pairing().pairs().empty())
      at.session.select(&at.session.pairing().pairs().back());
    for (const char* tab : {"Kernels", "Roofline", "Versus", "Sweep", "Blocks", "Memory"}) {
      CAPTURE(input, has_selection, tab);
      if (tab == title_of(View::blocks)) at.views.shown = View::blocks;  // a trace has no such tab
      at.robot.draw_frames();
      at.robot.click(tab);
      at.robot.wait();
      const std::string faults = at.robot.faults({"kernel table", "details"});
      CAPTURE(faults);
      CHECK(faults.empty());
    }
  }
}

TEST_CASE("the roofline labels its ceilings with the GPU's parameters") {
  const RobotAtViews at(example_capture(), {}, View::roofline);
  const Gpu& gpu = at.session.forecast().machine.gpu;
  CHECK(at.robot.sees("bf16 " + to_text(gpu.bf16_rate)));
  // Once in each of the two plots.
  CHECK(at.robot.find("HBM " + to_text(gpu.hbm_bandwidth), 1).width() > 0);
  CHECK(at.robot.find("L2 " + to_text(gpu.l2_bandwidth), 1).width() > 0);
  CHECK(at.robot.find("shared " + to_text(gpu.shared_bandwidth), 1).width() > 0);
}

TEST_CASE("a GEMM lies at its FLOPs over the chosen level's traffic, and over its time") {
  RobotAtViews at(experiment("product"), {}, View::roofline);
  const KernelFacts& gemm = at.session.forecast_run().kernels.front();
  const Cost cost = gemm.cost.value_or(Cost{});
  const auto dot = [&] { return at.views.roofline.data_for(at.session).gemms.dots().at(0); };

  at.robot.click("L2");
  CHECK_THAT(dot().x, WithinRel(cost.flops.value / cost.l2_traffic.value));
  CHECK_THAT(dot().y, WithinRel(2.0 * 2048 * 2048 * 2048 / gemm.time.value, 1e-6));
  at.robot.click("shared");
  CHECK_THAT(dot().x, WithinRel(cost.flops.value / cost.shared_traffic.value));
}

TEST_CASE("the roofline places every kernel, or says how many it left out") {
  RobotAtViews at(example_capture(), {}, View::roofline);
  for (const std::string_view level : memory_labels) {
    at.robot.click(level);
    const RooflineData& data = at.views.roofline.data_for(at.session);
    CHECK(kernels_in(data.gemms, Side::forecast) + kernels_in(data.streams, Side::forecast) +
              data.without_traffic ==
          std::ranges::count(at.session.forecast_run().kernels, true, &KernelFacts::is_kernel));
    CHECK(kernels_in(data.gemms, Side::reference) == kernels_in(data.gemms, Side::forecast));
    CHECK(at.robot.sees("Left out") == (data.without_traffic > 0));
  }
  CHECK(at.robot.sees("with no shared traffic"));
}

TEST_CASE("kernels that never reach HBM start on L2's roofline") {
  const RobotAtViews at(experiment("tiny-kernels"), {}, View::roofline);
  CHECK(at.views.roofline.level == MemoryLevel::l2);
  CHECK(at.robot.sees("bandwidth plot"));
}

TEST_CASE("a click on a dot shows its formula, and the other views show the selection") {
  RobotAtViews at(example_capture(), {}, View::roofline);
  CHECK_FALSE(at.robot.sees("selected dot"));
  at.robot.click("layers.1.linear/forward");
  const std::string name = at.selected();
  CHECK(at.pair(name).facts().group.starts_with("gemm"));
  CHECK(at.robot.sees("GFLOP ÷", "details"));
  CHECK(at.robot.sees("error", "details"));
  CHECK(at.robot.sees("FLOP/B of HBM traffic", "Tooltip"));

  at.robot.click("Versus");
  CHECK(at.robot.sees("selected dot"));
  at.robot.click("Kernels");
  CHECK(at.robot.find("selected row").top == at.robot.find(name).top);
}

TEST_CASE("the plot of one side against the other gives the weighted error, and selects") {
  RobotAtViews at(example_capture(), {}, View::versus);
  CHECK(at.robot.sees("Time-weighted error " + to_text(at.session.pairing().kernel_error())));
  at.robot.click("layers.0.linear/forward", 1);
  CHECK(at.selected() == "layers.0.linear/forward");
}

TEST_CASE("with no reference, the plot of one side against the other says how to get one") {
  const RobotAtViews at(example_workload(), {}, View::versus);
  CHECK(at.robot.sees("press Measure"));
}

TEST_CASE("a plot pans and zooms with no change of selection, and a double click fits it again") {
  RobotAtViews at(example_capture(), {}, View::roofline);
  at.select("layers.1.linear/forward");
  const PlotRange& shown = at.views.roofline.gemms_view.shown;
  const PlotRange whole = shown;
  at.robot.slide("roofline plot", 0.2F, 0.4F);
  CHECK(shown.x.least < whole.x.least);
  CHECK(at.selected() == "layers.1.linear/forward");
  at.robot.turn_wheel(1);
  CHECK(shown.y.most / shown.y.least < whole.y.most / whole.y.least);

  at.robot.draw_frames(30);
  at.robot.click("roofline plot");
  at.robot.click("roofline plot");
  CHECK(shown == whole);
}

TEST_CASE("a plot survives any amount of zooming") {
  RobotAtViews at(open_source(example_path("captures/sums-skewed.json.gz")));
  for (const auto& [tab, plot] : {std::pair{"Roofline", "bandwidth plot"},
                                  {"Versus", "ratios plot"},
                                  {"Sweep", "sweep plot"},
                                  {"Blocks", "blocks plot"}}) {
    at.robot.click(tab);
    at.robot.wait();
    at.robot.move_to(at.robot.place_in(plot));
    for (int turn = 0; turn < 500; ++turn) at.robot.turn_wheel(turn < 150 ? 1 : -1);
    CHECK(at.robot.faults({"details"}).empty());
    CHECK(ImGui::GetDrawData()->TotalVtxCount < 50'000);
  }
}

TEST_CASE("axes hold still under a slider, and follow the data once it is let go") {
  PlotView view;
  const PlotRange first{{1, 10}, {1, 10}};
  const PlotRange far{{1, 100}, {1, 10}};
  view.follow(first, /*may_move=*/false);
  view.follow(far, /*may_move=*/false);
  CHECK(view.shown == first);
  view.follow({{1, 8}, {1, 10}}, /*may_move=*/true);
  CHECK(view.shown == first);
  view.follow(far, /*may_move=*/true);
  CHECK(view.shown == far);

  view.shown.x = {2, 3};
  view.follow(first, /*may_move=*/true);
  CHECK(view.shown.x == AxisRange{2, 3});
}

TEST_CASE("in the smallest window the table keeps its names, and a plot asks for more room") {
  Session session(example_capture());
  ViewsState views;
  Robot robot(
      [&] { backdrop([&] { card("views", {415, 135}, [&] { draw_views(session, views); }); }); });
  const std::string& first = views.table.rows().front().name;
  CHECK(robot.sees(first + '\n' + first));  // the row, and its text in full
  CHECK(robot.faults({"kernel table"}).empty());
  robot.click("View");
  robot.click("Roofline");
  CHECK(robot.sees("press Enlarge"));
}

TEST_CASE("the toggle at the end of the tabs asks for more room") {
  RobotAtViews at(example_workload());
  at.robot.click("Enlarge");
  CHECK(at.views.is_enlarged);
}

}  // namespace
}  // namespace stepcast
