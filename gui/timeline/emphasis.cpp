#include "gui/timeline/emphasis.hpp"

#include <algorithm>
#include <tuple>

#include "sim/analysis/critical_path.hpp"

namespace stepcast {
namespace {

// Empties the tracks unless they are that run's. Returns whether they now need filling.
bool renew(Marked& marked, const Run* run) {
  if (run == nullptr) marked = {};
  if (run == nullptr || marked.timeline.lock() == run->timeline) return false;
  marked = {.timeline = run->timeline, .tracks = std::vector<Track>(run->chart.tracks.size())};
  return true;
}

void mark_matches(const Run& run, Marked& marked, std::string_view pattern) {
  const Timeline& timeline = *run.timeline;
  const std::vector<bool> is_match = timeline.names.each(
      [&](std::string_view name) { return !name.empty() && matches(pattern, name); });
  // A trace's forecast keeps the kernels' own names apart from its events.
  std::vector<bool> is_matching_kernel(timeline.names.size());
  for (const KernelFacts& kernel : run.kernels) {
    if (!kernel.own_name.empty() && matches(pattern, kernel.own_name))
      is_matching_kernel[timeline.names.find(kernel.name)] = true;
  }

  for (EventId id = 0; id < std::ssize(timeline.events); ++id) {
    const Event& event = timeline.events[id];
    const bool by_own_name = event.detail != 0 ? is_match[event.detail]
                                               : event.on_gpu() && is_matching_kernel[event.name];
    if (is_match[event.name] || by_own_name)
      marked.tracks[run.chart.track_of[id]].add(run.chart.block_of(id));
  }
}

EnumMap<Side, Marked> stops_among(const EnumMap<Side, Marked>& found, const Session& session) {
  for (const auto& [side, run] : session.runs()) {
    EnumMap<Side, Marked> stops;
    for (const Track& track : found[side].tracks) {
      Track kept;
      for (const Block& block : track.blocks()) {
        const Event& event = run.chart.events[block.event];
        const bool is_call =
            !event.on_gpu() && session.pairing().pair_of(side, event.name) != nullptr;
        if (!is_call && block.start.count >= 0 && block.start < run.chart.cycle.end)
          kept.add(block);
      }
      if (!kept.blocks().empty()) stops[side].tracks.push_back(std::move(kept));
    }
    if (!stops[side].tracks.empty()) return stops;
  }
  return found;
}

void mark_path(const Run& run, Marked& marked) {
  const Timeline& timeline = *run.timeline;
  if (timeline.steps.empty()) return;
  const Interval steps{timeline.steps.front().start, timeline.steps.back().end};
  for (const PathStretch& stretch : critical_path(timeline, steps)) {
    Track& track = marked.tracks[run.chart.track_of[stretch.event]];
    track.add({run.chart.aligned(stretch), stretch.event});
  }
}

auto order_of(const Spot& spot) {
  return std::tuple{spot.block.start, spot.side, spot.block.event};
}

// Calls `visit` for each track with the side, the matches before the spot, and those after it.
void split_at(const Spot& spot, const EnumMap<Side, Marked>& found, const auto& visit) {
  for (const Side side : enum_values<Side>()) {
    for (const Track& track : found[side].tracks) {
      const std::span<const Block> blocks = track.blocks();
      const auto same = std::ranges::equal_range(
          blocks, order_of(spot), {}, [&](const Block& block) { return order_of({side, block}); });
      visit(side, std::span(blocks.begin(), same.begin()), std::span(same.end(), blocks.end()));
    }
  }
}

}  // namespace

void EventSearch::update(const Session& session, const std::string& pattern) {
  if (pattern != pattern_) found_ = stops_ = {};
  pattern_ = pattern;
  if (!is_on()) return;
  bool is_new = session.has_changed_since(revision_);
  for (const Side side : enum_values<Side>()) {
    if (!renew(found_[side], session.run(side))) continue;
    mark_matches(*session.run(side), found_[side], pattern_);
    is_new = true;
  }
  if (is_new) stops_ = stops_among(found_, session);
}

std::size_t EventSearch::count() const {
  std::size_t count = 0;
  for (const Marked& marked : stops_.values) {
    for (const Track& track : marked.tracks) count += track.blocks().size();
  }
  return count;
}

std::size_t EventSearch::number_of(const Spot& spot) const {
  std::size_t earlier = 0;
  std::size_t others = 0;
  split_at(spot, stops_, [&](Side /*side*/, auto before, auto after) {
    earlier += before.size();
    others += before.size() + after.size();
  });
  return others < count() ? earlier + 1 : 0;
}

std::optional<Spot> EventSearch::beside(const Spot& spot, Heading heading) const {
  std::vector<Spot> near;
  std::vector<Spot> wrapped;
  const bool is_later = heading == Heading::later;
  split_at(spot, stops_, [&](Side side, auto before, auto after) {
    if (!after.empty())
      is_later ? near.push_back({side, after.front()}) : wrapped.push_back({side, after.back()});
    if (!before.empty())
      is_later ? wrapped.push_back({side, before.front()}) : near.push_back({side, before.back()});
  });
  const std::vector<Spot>& spots = near.empty() ? wrapped : near;
  if (spots.empty()) return number_of(spot) > 0 ? std::optional(spot) : std::nullopt;
  return is_later ? std::ranges::min(spots, {}, order_of) : std::ranges::max(spots, {}, order_of);
}

void CriticalPaths::update(const Session& session) {
  for (const Side side : enum_values<Side>()) {
    if (renew(paths_[side], session.run(side))) mark_path(*session.run(side), paths_[side]);
  }
}

}  // namespace stepcast
