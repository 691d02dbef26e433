#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "gui/lessons/control.hpp"
#include "gui/lessons/formula.hpp"
#include "gui/state/source.hpp"
#include "gui/views/roofline_data.hpp"

namespace stepcast {

// A workload with some choices, or a capture on its own machine.
struct Exhibit {
  std::string name;
  std::string label;
  Source source;
  Choices choices;

  SharedRun predicted;

  bool is_capture() const { return source.recording != nullptr; }
};
using SharedExhibit = std::shared_ptr<const Exhibit>;

// The formulas' name for what is on show, under the controls.
constexpr const char* live_name = "live";

struct Guess {
  Passage text;
  bool is_right = false;  // as the simulator has it
};

struct Quiz {
  Passage ask;
  std::vector<Guess> guesses;
  SharedExhibit outcome;  // withheld until there is an answer
  Passage reason;
};

// A large metric above the picture.
struct Readout {
  std::string label;
  Passage value;
};

enum class Illustration { timeline, roofline, blocks, memory, cluster, coalescing, reduction };

constexpr bool has_playhead(Illustration illustration) {
  return illustration == Illustration::timeline || illustration == Illustration::blocks ||
         illustration == Illustration::reduction;
}

struct LessonStep {
  std::string title;
  Passage text;
  std::string code;
  std::optional<Quiz> quiz;
  std::vector<Control> controls;

  std::vector<SharedExhibit> shown;  // one, or else captures to switch between
  SharedExhibit against;             // may be null
  bool is_alongside = false;         // the controls change that one too
  Illustration illustration{};
  bool numbers_steps = false;
  std::optional<MemoryLevel> traffic;  // that a roofline counts
  std::vector<Readout> readouts;
  int cycles = 1;     // that the timeline shows
  Share playhead{1};  // where it starts

  std::vector<Passage> claims;
  std::vector<std::string> warnings;  // of the claims that do not hold, each with its line
};

struct Lesson {
  std::string title;
  std::vector<LessonStep> steps;  // never empty
  Metrics metrics;
  std::vector<std::string> files;  // of its workloads and captures
};

// Forecasts every scenario, and checks every formula and claim. Throws an InputError if the file
// is wrong. A claim that is merely false becomes a warning.
Lesson read_lesson(const std::filesystem::path& path);

}  // namespace stepcast
