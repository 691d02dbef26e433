// A trace's steps and devices, to choose from.

#include <fmt/format.h>

#include "gui/look/text.hpp"
#include "gui/look/transcript.hpp"
#include "gui/look/widgets.hpp"
#include "gui/panels/panels.hpp"
#include "model/text/quantity_text.hpp"

namespace stepcast {
namespace {

// A bar is as high as its step is long. Returns the step that was clicked, or null.
const TracedStep* draw_step_bars(const Source& source, float width) {
  const bool is_clicked = ImGui::InvisibleButton("steps", {width, control_height()});
  const Box strip = last_item_box();
  const float each = std::min(width / static_cast<float>(source.steps.size()), px(64));
  const Nanoseconds longest = std::ranges::max(source.steps, {}, &TracedStep::length).length();
  const TracedStep* pointed = nullptr;
  Box box{strip.left, strip.top, strip.left, strip.bottom};
  for (const TracedStep& step : source.steps) {
    box.left = std::exchange(box.right, box.right + each);
    const float height = strip.height() * static_cast<float>(real(step.length().count) /
                                                             std::max(real(longest.count), 1.0));
    const bool is_forecast = contains(source.forecast_steps, step.number);
    fill_box({box.left, box.bottom - std::max(height, px(2)), box.right - std::min(px(2), each / 4),
              box.bottom},
             is_forecast ? faded(palette().blue, 0.6F) : palette().control_hovered);
    if (each >= px(60)) {
      const std::string label = fmt::format("step {}", step.number);
      paint_within(each - px(8), {box.left + px(6), box.middle()}, label, font::caption,
                   palette().text);
    }
    if (ImGui::IsItemHovered() &&
        ImGui::IsMouseHoveringRect({box.left, box.top}, {box.right, box.bottom}))
      pointed = &step;
  }
  if (pointed != nullptr)
    hint(fmt::format("Step {}: {} on the CPU, and {} of kernels. Click to forecast it alone.",
                     pointed->number, to_text(pointed->length()), to_text(pointed->kernel_time)));
  return is_clicked ? pointed : nullptr;
}

}  // namespace

void draw_step_strip(const Source& source, std::optional<TraceOptions>& wanted) {
  const bool has_devices = source.devices.size() > 1;
  if (source.steps.size() < 2 && !has_devices) return;
  const auto choose = [&](std::optional<int> device, std::optional<int> step) {
    wanted = source.options;
    wanted->choice.device = device;
    wanted->choice.step = step;
  };
  const TraceChoice& now = source.options.choice;
  if (has_devices) {
    dropdown("Device", fmt::format("GPU {}", source.device), px(80), [&] {
      for (const TracedDevice& device : source.devices) {
        if (option(fmt::format("GPU {}: {}", device.id, device.name), device.id == source.device))
          choose(device.id, std::nullopt);
      }
    });
    ImGui::SameLine(0, px(4));
  }
  if (button("Long run", {now.step ? Emphasis::plain : Emphasis::chosen}) && now.step)
    choose(now.device, std::nullopt);
  hint("Forecast the average step of a long run, from the steps that are lit.");
  ImGui::SameLine(0, px(8));
  if (const TracedStep* step = draw_step_bars(source, ImGui::GetContentRegionAvail().x))
    choose(now.device, step->number);
}

}  // namespace stepcast
