#pragma once

// What stands out while the rest is dimmed. Each is worked out once for a timeline, and then kept.

#include <memory>
#include <string>

#include "gui/timeline/spots.hpp"

namespace stepcast {

// Parts of one side's chart.
struct Marked {
  std::weak_ptr<const Timeline> timeline;
  std::vector<Track> tracks;  // as the chart's
};

class EventSearch {
 public:
  // Finds the events whose name, or recorded name, matches.
  void update(const Session& session, const std::string& pattern);

  bool is_on() const { return !pattern_.empty(); }
  const Track& on(Side side, int track) const { return found_[side].tracks[track]; }

  // These count each command once, in the typical cycle: by its GPU work, and in the forecast if
  // that has any match.
  std::size_t count() const;
  // From one, or zero if the spot is no match.
  std::size_t number_of(const Spot& spot) const;
  // Wraps around at either end.
  std::optional<Spot> beside(const Spot& spot, Heading heading) const;

 private:
  std::string pattern_;
  int revision_ = 0;
  EnumMap<Side, Marked> found_;
  EnumMap<Side, Marked> stops_;
};

class CriticalPaths {
 public:
  void update(const Session& session);
  const Track& on(Side side, int track) const { return paths_[side].tracks[track]; }

 private:
  EnumMap<Side, Marked> paths_;
};

}  // namespace stepcast
