#include <fmt/format.h>

#include "gui/lessons/parts.hpp"
#include "gui/look/slider.hpp"
#include "gui/look/transcript.hpp"
#include "gui/look/widgets.hpp"
#include "model/ops/gemm.hpp"

namespace stepcast {
namespace {

void draw_scrubber(Playhead& playhead, float width) {
  ImGui::InvisibleButton("playhead", {std::max(width, px(40)), control_height()});
  transcribe_control("playhead");
  const Box box = last_item_box();
  const float from = box.left + px(8);
  const float to = box.right - px(8);
  if (ImGui::IsItemActive() && ImGui::IsMousePosValid())
    playhead.move_to((ImGui::GetMousePos().x - from) / (to - from));

  paint_track({from, box.top, to, box.bottom}, 0, static_cast<float>(playhead.share()),
              px(ImGui::IsItemHovered() ? 7 : 6));
}

// The machine's name, or why the same kernels take longer than in the step's first picture.
std::string remark_on(const LessonStep& step, const LessonStage& stage) {
  const Exhibit& first = stage.against && !step.is_alongside ? *stage.against : *step.shown.front();
  const Run& before = *first.predicted;
  const Run& now = stage.session.forecast_run();
  const auto ops_of = [](const Run& run) {
    std::vector<Op> ops;
    for (const KernelFacts& kernel : run.kernels) {
      if (kernel.is_kernel && kernel.op && kernel.op->work.is<Gemm>()) ops.push_back(*kernel.op);
    }
    return ops;
  };
  if (!before.breakdown || !now.breakdown || before.machine.gpu != now.machine.gpu ||
      before.machine.gpus + now.machine.gpus > 2)
    return now.machine.gpu.name;
  const double rise = now.breakdown->kernel_time / before.breakdown->kernel_time - 1;
  if (rise < 0.005 || now.step.median >= before.step.median || ops_of(before) != ops_of(now))
    return now.machine.gpu.name;
  return fmt::format("Kernels take {:.0f}% longer: a busier GPU is held to its power limit",
                     std::max(100 * rise, 1.0));
}

void draw_transport(Playhead& playhead, std::string_view remark) {
  if (button(playhead.is_playing() ? "Pause" : "Play", {.width = px(64)})) playhead.play_or_pause();
  hint("Space");
  ImGui::SameLine();
  const std::string name = shortened_to(px(420), remark, font::caption);
  const float name_width = width_of(name, font::caption);
  draw_scrubber(playhead, ImGui::GetContentRegionAvail().x - name_width - px(12));
  const Box box = last_item_box();
  paint_text({box.right + px(12), box.middle()}, name);
}

void draw_played(LessonStage& stage, Illustration illustration, const Playhead& playhead) {
  const std::optional<double> share =
      playhead.is_at_end() ? std::nullopt : std::optional(playhead.share());
  if (illustration == Illustration::blocks) {
    draw_blocks(stage.session, stage.views, share);
    return;
  }
  if (illustration == Illustration::reduction) {
    draw_warp_reduction(playhead.share());
    return;
  }
  // It crosses what is in view, so zooming in slows it down.
  const Interval range = stage.timeline.view.range();
  stage.timeline.playhead.reset();
  if (share) stage.timeline.playhead = range.start + range.length() * *share;
  draw_timeline(stage.session, stage.timeline);
}

void draw_still(LessonStage& stage, Illustration illustration) {
  Session& session = stage.session;
  const std::optional<Workload>& workload = session.forecast().workload;
  switch (illustration) {
    case Illustration::memory: draw_memory_plot(session, stage.views.memory); break;
    case Illustration::cluster: draw_cluster(session, stage.views.cluster); break;
    case Illustration::coalescing:
      draw_coalescing(workload && workload->experiment ? workload->experiment->stride : 1);
      break;
    default: draw_roofline(session, stage.views);
  }
}

}  // namespace

void draw_illustration(Classroom& classroom) {
  LessonStage& stage = classroom.stage();
  const Illustration illustration = classroom.step().illustration;
  if (!stage.refusal.empty()) {
    write("Nothing ran.", font::lead, palette().quiet_text);
    return;
  }
  if (!has_playhead(illustration)) {
    draw_still(stage, illustration);
    return;
  }
  const float footer = control_height() + ImGui::GetStyle().ItemSpacing.y;
  if (ImGui::BeginChild("picture", {0, -footer}))
    draw_played(stage, illustration, classroom.playhead());
  ImGui::EndChild();
  draw_transport(classroom.playhead(), remark_on(classroom.step(), stage));
}

}  // namespace stepcast
