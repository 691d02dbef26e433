#pragma once

#include <string>
#include <vector>

#include "gui/look/widgets.hpp"
#include "gui/panels/desk.hpp"
#include "tests/gui/robot.hpp"

namespace stepcast {

inline std::string example_path(const std::string& name) {
  return STEPCAST_SOURCE_DIR "/examples/" + name;
}

inline Source example_workload() { return open_source(example_path("mlp.yaml")); }
inline Source example_capture() { return open_source(example_path("captures/mlp.json.gz")); }
inline Source example_trace() { return open_source(example_path("traces/mlp.json.gz")); }

inline Seconds step_of(const Study& study) { return study.forecast_run().step.median; }

// Advice takes tens of forecasts, and under the sanitizers each of a training step takes a second.
inline std::string quick_capture_path() { return example_path("lessons/captures/chain.json.gz"); }

inline Choices what_ifs(const std::vector<std::string>& words) { return {parse_changes(words)}; }

// As the workbench shows a desk.
inline void draw_under_a_bar(Desk& desk) {
  backdrop([&] {
    ImGui::Dummy({0, px(23)});
    draw_desk(desk);
  });
}

// A desk, and a robot at it. Nothing runs in the background
// unless that is asked for.
struct RobotAtDesk {
  explicit RobotAtDesk(Source source, const Choices& choices = {}, bool polls = false)
      : desk(std::move(source), choices),
        robot([this] { draw_under_a_bar(desk); },
              [this, polls] { return polls ? desk.poll() : Polled::idle; }) {}

  Desk desk;
  Study& study = desk.study;
  Robot robot;
};

}  // namespace stepcast
