#pragma once

#include <string>
#include <vector>

#include "gui/state/session.hpp"
#include "gui/views/plot_range.hpp"
#include "report/memory_levels.hpp"

namespace stepcast {

// The activations that are alive over one step of a forecast.
class MemoryCurve {
 public:
  using Level = MemoryLevelAt;

  // Works it out again if the session has changed.
  void follow(const Session& session);

  // In order. There are none for a trace that does not show its memory.
  const std::vector<Level>& levels() const { return levels_; }
  const Level* level_at(Seconds time) const;
  // Whether it fits, and what would; empty for an experiment.
  const std::string& fit() const { return fit_; }

  PlotView view;

 private:
  int revision_ = -1;
  std::vector<Level> levels_;
  std::string fit_;
};

}  // namespace stepcast
