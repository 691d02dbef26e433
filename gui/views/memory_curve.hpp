#pragma once

#include <string>
#include <vector>

#include "gui/state/answer.hpp"
#include "gui/state/session.hpp"
#include "gui/views/plot_range.hpp"
#include "report/memory_levels.hpp"

namespace stepcast {

// What is allocated over one step of a forecast.
class MemoryCurve {
 public:
  using Level = MemoryLevelAt;

  // Works it out again if the session has changed.
  void follow(const Session& session);

  // In order. There are none for a trace that does not show its memory.
  const std::vector<Level>& levels() const { return levels_; }
  const Level* level_at(Seconds time) const;
  bool ever_holds(MemoryPart part) const { return most_[part].value > 0; }
  // Whether it fits, and what would; empty for an experiment. A workload's takes several
  // forecasts, so it comes in the background.
  std::string fit_of(const Session& session);
  Polled poll() { return fit_.poll(); }

  PlotView view;
  Bytes room;                  // that the axis has at least, so that a lesson's stays still
  bool lists_tensors = false;  // that are alive at the peak, in place of the curve

 private:
  using Job = std::pair<Workload, Machine>;
  static std::string describe_fit(const Job& job, Progress& progress);

  int revision_ = -1;
  std::vector<Level> levels_;
  MemoryParts most_;
  Answer<Job, std::string> fit_{describe_fit};
};

}  // namespace stepcast
