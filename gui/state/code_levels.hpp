#pragma once

#include "gui/state/run.hpp"

namespace stepcast {

// The job's code, laid over the kernels that it launched: annotations, modules, a line and
// operators, each inside the one before.
struct CodeLevels {
  enum class Kind { phase, annotation, module, line, op };
  struct Label {
    Kind kind{};
    std::string text;
    int call = no_id;  // tells apart two calls of one operator in a row

    bool operator==(const Label&) const = default;
  };

  std::vector<Track> levels;  // a block's event is its place among the labels
  std::vector<Label> labels;
};

// Over the main stream. It has no levels unless the run is a forecast of a PyTorch job.
CodeLevels code_levels_of(const Run& run);

}  // namespace stepcast
