#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "gui/look/widgets.hpp"
#include "gui/panels/panels.hpp"
#include "model/text/counted.hpp"
#include "model/text/quantity_text.hpp"
#include "report/wording.hpp"
#include "sim/session/saving.hpp"
#include "sim/session/sweep.hpp"

namespace stepcast {
namespace {

struct Metric {
  std::string label;
  std::string value;
  std::string remark;
  std::string meaning;  // shown under the pointer
  Colour value_colour = palette().text;
  Colour remark_colour = palette().quiet_text;
};

Metric forecast_metric(const Session& session) {
  const StepTime& step = session.forecast_run().step;
  return {.label = session.reference() == Reference::baseline ? "What-if step" : "Predicted step",
          .value = to_text(step.median),
          .remark = "likely " + range_text(step.low, step.high),
          .meaning = "One step in the steady state, with no profiler attached."};
}

Metric reference_metric(const Session& session, const Run& run) {
  constexpr std::array labels{"Baseline step", "Measured step", "Step under the profiler",
                              "Later trace's step"};
  constexpr std::array ranges{"likely ", "mostly ", "from ", "likely "};
  const auto kind = static_cast<std::size_t>(run.provenance);
  Metric metric{.label = labels.at(kind),
                .value = to_text(run.step.median),
                .remark = ranges.at(kind) + range_text(run.step.low, run.step.high),
                .meaning = run.note};
  if (run.provenance == Provenance::recorded && run.timeline->steps.size() == 1)
    metric.remark = "its only step";
  if (run.provenance == Provenance::forecast) {
    const std::string flags = shell_line(flags_of(session.baseline_choices()));
    metric.meaning = flags.empty() ? "The input with no changes." : "The input with " + flags;
  }
  if (session.is_stale()) {
    metric.value_colour = palette().grey;
    metric.remark = "with other settings";
    metric.remark_colour = palette().warning;
  }
  return metric;
}

void judge_kernels(const Pairing& pairing, Metric& metric) {
  if (pairing.paired_share() >= Share{0.5}) {
    metric.remark = "kernels off by " + to_text(pairing.kernel_error());
    return;
  }
  metric.remark = "few kernels pair up";
  metric.remark_colour = palette().warning;
  metric.meaning = fmt::format(
      "Only {} of the recording's kernel time has a partner in the forecast. Is it the same job, "
      "with the same changes?",
      to_text(pairing.paired_share()));
}

// A step may take longer because it does more.
Metric throughput_metric(const Session& session, const Run& baseline) {
  const auto work = work_in_step(session.forecast(), session.choices().changes);
  const auto work_before = work_in_step(*baseline.forecast, session.baseline_choices().changes);
  const WorkUnit unit = finest_unit(std::array{work, work_before});
  const Seconds step = session.forecast_run().step.median * (work_before[unit] / work[unit]);
  const Seconds before = baseline.step.median;
  Metric metric{.label = "Throughput",
                .value = error_text(before, step),
                .remark = step <= before ? fmt::format("{:.2f} times as fast", before / step)
                                         : fmt::format("{:.2f} times as slow", step / before),
                .meaning = fmt::format("In {} a second.", enum_name(unit))};
  if (step != before) metric.value_colour = step < before ? palette().gain : palette().warning;
  return metric;
}

Metric difference_metric(const Session& session, const Run& reference) {
  const Seconds step = session.forecast_run().step.median;
  const Seconds other = reference.step.median;
  Metric metric{.label = "Difference", .value = error_text(step, other)};
  if (session.shows_error()) {
    metric.label = "Error";
    if (reference.breakdown) judge_kernels(session.pairing(), metric);
  } else if (session.is_stale()) {
    metric.remark = "a what-if, not an error";
  } else if (reference.provenance == Provenance::recorded) {
    metric = {"Profiler's overhead", error_text(other, step), "not in the forecast",
              reference.note};
  } else {
    metric = throughput_metric(session, reference);
  }
  if (session.forecast().waits_for_other_ranks && !session.shows_error()) {
    metric.remark = "if other ranks keep up";
    metric.remark_colour = palette().warning;
    metric.meaning = why_only_bounds;
  }
  return metric;
}

// With nothing to compare, the next things that one would ask.
std::vector<Metric> lone_metrics(const Breakdown& parts) {
  return {{.label = "GPU busy",
           .value = to_text(Share{parts.gpu_busy() / parts.step}),
           .remark = to_text(parts.gpu_busy()) + " of the step"},
          {.label = "Kernels",
           .value = fmt::format("{:.0f}", parts.kernels),
           .remark = to_text(parts.kernel_time) + " in all"}};
}

std::vector<Metric> other_metrics(const Session& session) {
  const Run* reference = session.run(Side::reference);
  if (reference != nullptr)
    return {reference_metric(session, *reference), difference_metric(session, *reference)};
  std::vector<Metric> metrics = lone_metrics(session.forecast().prediction.breakdown);
  if (const std::optional<Throughput>& rate = session.forecast_run().throughput)
    metrics.back() = {"Tokens a second", grouped(std::llround(rate->tokens_per_second)),
                      to_text(rate->mfu()) + " MFU", mfu_formula(*rate)};
  return metrics;
}

// A fixed width keeps the next metric still while a slider changes this one's digits.
void draw_metric(const Metric& metric, float width) {
  const float left = ImGui::GetCursorPosX();
  ImGui::BeginGroup();
  write(metric.label, font::caption, palette().quiet_text);
  write(metric.value, font::metric, metric.value_colour);
  write(metric.remark, font::caption, metric.remark_colour);
  ImGui::EndGroup();
  hint(metric.meaning);
  ImGui::SameLine(left + width);
}

void choose_reference(Session& session) {
  const auto title = [&](Reference reference) {
    const Run* run = session.run(reference);
    const bool has_file = run != nullptr && !run->file.empty();
    return fmt::format("Against: {}", has_file ? run->file : session.label(reference));
  };
  dropdown("Against", title(session.reference()), ImGui::GetContentRegionAvail().x, [&] {
    for (const Reference reference : enum_values<Reference>()) {
      if (reference != Reference::nothing && session.run(reference) == nullptr) continue;
      if (option(title(reference), reference == session.reference()))
        session.hold_against(reference);
    }
  });
}

// What is amiss takes the host's place, which the details give too.
void draw_machine(const Session& session) {
  const Gpu& gpu = session.forecast().machine.gpu;
  const Host& host = session.forecast().machine.host;
  const std::vector<Repair>& repairs = session.source().repairs;
  write_shortened(named_with_source(gpu), font::caption, palette().quiet_text);
  if (const std::optional<MemoryUse>& memory = session.forecast_run().memory;
      memory && !memory->fits) {
    write_shortened("Does not fit: " + to_text(memory->peak), font::caption, palette().warning);
  } else if (!repairs.empty()) {
    write_shortened(fmt::format("Faults in the trace: {}",
                                fmt::join(repairs | std::views::transform(&Repair::what), " ")),
                    font::caption, palette().warning);
  } else {
    write_shortened(named_with_source(host), font::caption, palette().quiet_text);
  }
}

}  // namespace

void draw_summary(Session& session) {
  const float width = std::clamp(ImGui::GetContentRegionAvail().x * 0.24F, px(150), px(230));
  ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, 0);
  draw_metric(forecast_metric(session), width);
  std::vector<Metric> others = other_metrics(session);
  // The bars below give the reference's step too, so a narrow card leaves that out.
  if (ImGui::GetContentRegionAvail().x < 2 * width + px(120)) others.erase(others.begin());
  for (const Metric& metric : others) draw_metric(metric, width);
  ImGui::PopStyleVar();

  ImGui::BeginGroup();
  choose_reference(session);
  ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, px(3));
  draw_machine(session);
  ImGui::PopStyleVar();
  ImGui::EndGroup();
}

}  // namespace stepcast
