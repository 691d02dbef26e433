// Times the CPU's part of the workbench's frames, for a short timeline and a long one, and of a
// slider's move. Nothing is rendered. Times are this thread's own, so other programs barely count.

#include <fmt/format.h>

#include <ctime>
#include <thread>

#include "gui/look/transcript.hpp"
#include "gui/look/widgets.hpp"
#include "gui/panels/workspace.hpp"
#include "model/statistics.hpp"
#include "model/text/quantity_text.hpp"
#include "sim/engine/engine.hpp"

namespace stepcast {
namespace {

constexpr int repeats = 101;

enum class Extra { nothing, arrows, search, path, hover, selection, all };

double seconds_of(const auto& action) {
  const auto now = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return real(time.tv_sec) + real(time.tv_nsec) / 1e9;
  };
  const double start = now();
  action();
  return now() - start;
}

// A workload whose forecast goes on for so many events.
class LongJob : public Subject {
 public:
  LongJob(std::shared_ptr<const Subject> job, std::size_t events)
      : job_(std::move(job)), events_(events) {}

  Forecast forecast(const Choices& choices) const override {
    Forecast whole = job_->forecast(choices);
    const Timings timings = time_commands(whole.program, whole.machine, whole.prediction.costs);
    const std::size_t each = simulate(whole.program, timings, 2).events.size() -
                             simulate(whole.program, timings, 1).events.size();
    whole.prediction.timeline =
        simulate(whole.program, timings, static_cast<int>(events_ / each + 1));
    return whole;
  }
  std::string summary() const override { return job_->summary(); }
  std::vector<std::string> notes() const override { return {}; }

 private:
  std::shared_ptr<const Subject> job_;
  std::size_t events_;
};

// It shows a what-if against its baseline, and each has that many events.
Workspace workspace_of(const std::string& example, std::size_t events,
                       std::vector<Setting> settings = {}) {
  Source source = open_source(STEPCAST_SOURCE_DIR "/examples/" + example);
  source.subject = std::make_shared<LongJob>(source.subject, events);
  return Workspace(source, {{.host_speed = 2}, {.settings = std::move(settings)}});
}

void draw_frame(Workspace& workspace) {
  ImGui::NewFrame();
  backdrop([&] { draw_workspace(workspace); });
  ImGui::Render();
}

ImVec2 middle_of_gpu_row(Workspace& workspace) {
  const Transcript transcript;
  draw_frame(workspace);
  const auto row = std::ranges::find(transcript.entries, "GPU what-if", &Transcript::Entry::text);
  if (row == transcript.entries.end()) throw std::logic_error("the timeline has no GPU row");
  return {(row->box.left + row->box.right) / 2, row->box.middle()};
}

// Shows that share of the timeline, around a kernel of the typical step.
void set_up(Workspace& workspace, double share, Extra extra) {
  const auto has = [&](Extra one) { return extra == one || extra == Extra::all; };
  const Chart& chart = workspace.session.forecast_run().chart;
  const Block& kernel =
      *chart.tracks[chart.main_stream].block_at(chart.cycle.length() * 0.7, chart.cycle.length());
  const Nanoseconds half = chart.extent.length() * (share / 2);
  TimelineState& timeline = workspace.timeline;
  timeline.shows_arrows = has(Extra::arrows);
  timeline.shows_critical_path = has(Extra::path);
  timeline.pattern = has(Extra::search) ? "linear" : "";
  has(Extra::selection) ? workspace.session.select({Side::forecast, kernel})
                        : workspace.session.select(nullptr);

  const ImVec2 pointer = middle_of_gpu_row(workspace);
  ImGui::GetIO().AddMousePosEvent(pointer.x, has(Extra::hover) ? pointer.y : -1);
  timeline.view.show(share < 1 ? Interval{kernel.start - half, kernel.start + half} : chart.extent);
  for (int frame = 0; frame < 3; ++frame) draw_frame(workspace);
}

// The view slides from frame to frame, as it does in a drag.
double time_frame(Workspace& workspace, int frame) {
  TimeView& view = workspace.timeline.view;
  view.pan(view.range().length() * (frame < repeats / 2 ? 0.001 : -0.001));
  return seconds_of([&] { draw_frame(workspace); });
}

// The two take turns, since a shared machine's speed drifts.
void compare_frames(Workspace& few, Workspace& many) {
  std::vector<double> short_times;
  std::vector<double> long_times;
  for (int frame = 0; frame < repeats; ++frame) {
    short_times.push_back(time_frame(few, frame));
    long_times.push_back(time_frame(many, frame));
  }
  fmt::print("  {:.2f} {:.2f} {:4.1f}x", 1e3 * median(short_times), 1e3 * median(long_times),
             median(long_times) / median(short_times));
}

void time_zooms(Workspace& few, Workspace& many) {
  fmt::print("{:<10}", "in view");
  for (const Extra extra : enum_values<Extra>()) fmt::print(" {:>16}", enum_name(extra));
  for (int fraction = 1; fraction <= 1'000'000; fraction *= 10) {
    fmt::print("\n1/{:<8}", fraction);
    for (const Extra extra : enum_values<Extra>()) {
      set_up(few, 1.0 / fraction, extra);
      set_up(many, 1.0 / fraction, extra);
      compare_frames(few, many);
    }
  }
  fmt::print("\n");
}

void time_plots(Workspace& few, Workspace& many) {
  for (const View view : {View::roofline, View::versus}) {
    for (Workspace* workspace : {&few, &many}) {
      workspace->views.shown = view;
      set_up(*workspace, 1, Extra::all);
    }
    fmt::print("{:<10}", enum_name(view));
    compare_frames(few, many);
    fmt::print("\n");
  }
}

void time_frames(std::string_view title, Workspace few, Workspace many) {
  fmt::print("\n{}\n", title);
  time_zooms(few, many);
  time_plots(few, many);
}

void time_frames() {
  fmt::print(
      "A frame at 1280x720, with 10,000 and with 1,000,000 events on each of two sides.\n"
      "Each entry is the two medians in ms, and their ratio.\n");
  time_frames("Many steps", workspace_of("mlp.yaml", 10'000), workspace_of("mlp.yaml", 1'000'000));
  time_frames("A few steps, of 1,000 and of 100,000 kernels",
              workspace_of("experiments/sums.yaml", 10'000, {{"experiment.count", "1000"}}),
              workspace_of("experiments/sums.yaml", 1'000'000, {{"experiment.count", "100000"}}));
  fmt::print("\n");
}

void time_slider(const std::string& example) {
  Session session(open_source(STEPCAST_SOURCE_DIR "/" + example));
  std::vector<double> moves;
  std::vector<double> charts;
  for (int move = 0; move < repeats; ++move) {
    Choices choices;
    choices.set("gpu.hbm_bandwidth", fmt::format("{} GB/s", 2000 + 10 * move));
    moves.push_back(seconds_of([&] { session.drag_to(choices); }));
    charts.push_back(seconds_of([&] { chart_of(*session.forecast_run().timeline); }));
  }
  if (!session.refusal().empty()) throw std::logic_error(session.refusal());
  fmt::print("A move of the HBM slider on {}: {}, of which the chart is {}\n", example,
             to_text(Seconds{median(moves)}), to_text(Seconds{median(charts)}));
}

// The window's own thread, while a slider moves in every frame and forecasts land behind it.
void time_long_drag() {
  constexpr int frames = 240;
  constexpr std::chrono::microseconds frame_at_60_hz{16'667};
  Choices choices;
  choices.set("cluster.gpus", "64");
  choices.set("parallel.sharding", "zero3");
  Workspace workspace(open_source(STEPCAST_SOURCE_DIR "/examples/transformers/llama-3.1-8b.json"),
                      choices);
  double longest = 0;
  int landed = 0;
  for (int frame = 0, seen = 0; frame < frames; ++frame) {
    choices.set("gpu.hbm_bandwidth", fmt::format("{} GB/s", 2000 + frame));
    const double time = seconds_of([&] {
      workspace.poll();
      if (frame > 0) workspace.session.drag_to(choices);
      ImGui::NewFrame();
      backdrop([&] { draw_workspace(workspace); });
      ImGui::EndFrame();
    });
    if (frame > 0) longest = std::max(longest, time);
    landed += workspace.session.has_changed_since(seen) ? 1 : 0;
    std::this_thread::sleep_for(frame_at_60_hz);
  }
  fmt::print(
      "Dragging it on Llama 3.1 8B and 64 GPUs: the longest frame takes {}, and a forecast lands "
      "every {} frames\n",
      to_text(Seconds{longest}), frames / landed);
}

}  // namespace
}  // namespace stepcast

int main() try {
  const stepcast::Theme theme(STEPCAST_FONT_DIR);
  ImGuiIO& io = ImGui::GetIO();
  io.DisplaySize = {1280, 720};
  io.BackendFlags |= ImGuiBackendFlags_RendererHasTextures | ImGuiBackendFlags_RendererHasVtxOffset;
  stepcast::time_frames();
  stepcast::time_slider("examples/mlp.yaml");
  stepcast::time_slider("examples/traces/mlp.json.gz");
  stepcast::time_long_drag();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
