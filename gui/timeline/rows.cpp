#include "gui/timeline/rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <utility>

#include "gui/timeline/spots.hpp"

namespace stepcast {
namespace {

constexpr float shortest_row = 15;

// A lane's tracks on each side. A queue has the one track `no_id`.
struct TwinLanes {
  std::string_view title;
  std::string name;
  EnumMap<Side, std::vector<int>> tracks;
};

using TitleAndName = std::pair<std::string_view, std::string_view>;

// Those of one side, each with the other side empty.
std::vector<TwinLanes> lanes_on(const Session& session, Side side) {
  const Chart* chart = chart_on(session, side);
  if (chart == nullptr) return {};
  std::vector<TwinLanes> lanes;
  for (const Lane& lane : session.run(side)->timeline->lanes)
    lanes.push_back({.title = lane.on_gpu ? "GPU" : "CPU", .name = lane.name});
  for (int track = 0; track < std::ssize(chart->tracks); ++track)
    lanes[chart->tracks[track].lane].tracks[side].push_back(track);
  std::erase_if(lanes, [&](const TwinLanes& lane) { return lane.tracks[side].empty(); });

  // With no calls recorded, nothing says when work was queued.
  if (chart->main_stream != no_id && contains(lanes, "CPU", &TwinLanes::title))
    lanes.emplace_back("Queue").tracks[side] = {no_id};
  return lanes;
}

bool is_in_reference(const TwinLanes& lane) { return !lane.tracks[Side::reference].empty(); }

// Gives each lane that has no partner the tracks of the first of `left` with the same key.
void pair_by(const auto& key_of, std::vector<TwinLanes>& lanes, std::vector<TwinLanes>& left) {
  std::multimap<TitleAndName, TwinLanes*> candidates;
  for (TwinLanes& lane : left) candidates.emplace(key_of(lane), &lane);
  for (TwinLanes& lane : lanes) {
    const auto partner = candidates.lower_bound(key_of(lane));
    if (is_in_reference(lane) || partner == candidates.end() || partner->first != key_of(lane))
      continue;
    std::swap(lane.tracks[Side::reference], partner->second->tracks[Side::reference]);
    candidates.erase(partner);
  }
  std::erase_if(left, std::not_fn(is_in_reference));
}

// Lanes pair by name, and the rest in order: another recording has other numbers for its threads.
std::vector<TwinLanes> twin_lanes(const Session& session) {
  std::vector<TwinLanes> lanes = lanes_on(session, Side::forecast);
  std::vector<TwinLanes> left = lanes_on(session, Side::reference);
  pair_by([](const TwinLanes& lane) { return TitleAndName{lane.title, lane.name}; }, lanes, left);
  pair_by([](const TwinLanes& lane) { return TitleAndName{lane.title, ""}; }, lanes, left);
  append(lanes, left);
  std::ranges::stable_sort(lanes, {}, &TwinLanes::title);  // which happens to be the order wanted
  return lanes;
}

// In rows. Each track that a lane spills into is half of one.
float height_of(std::size_t tracks) { return tracks > 0 ? static_cast<float>(tracks + 1) / 2 : 0; }

float height_of(const TwinLanes& lane, bool is_overlaid) {
  const float forecast = height_of(lane.tracks[Side::forecast].size());
  const float reference = height_of(lane.tracks[Side::reference].size());
  return is_overlaid ? std::max(forecast, reference) : forecast + reference;
}

// Threads often share their process's name.
std::string short_name_for(const TwinLanes& lane, std::map<TitleAndName, int>& uses) {
  const std::string_view name = short_lane_name(lane.name);
  const int use = ++uses[{lane.title, name}];
  return use > 1 ? fmt::format("{} ({})", name, use) : std::string(name);
}

// Returns where they end.
float add_rows(const TwinLanes& lane, TimelineRow row, float height, float seam, RowGroup& group) {
  float bottom = row.top;
  for (const int track : lane.tracks[row.side]) {
    const float top = bottom;
    bottom += std::floor(row.is_spill ? height / 2 : height);
    const bool is_inset = row.look == RowLook::over && track != no_id;
    const float inset = is_inset ? std::round((bottom - top) / 5) : 0;
    row.track = track;
    row.top = top + inset;
    row.bottom = bottom - seam - inset;
    group.rows.push_back(row);
    row.is_spill = true;
  }
  return bottom;
}

}  // namespace

std::vector<RowGroup> arrange_rows(const Session& session, const RowRoom& room) {
  const std::vector<TwinLanes> lanes = twin_lanes(session);
  const bool is_paired = chart_on(session, Side::reference) != nullptr;
  const bool is_overlaid = is_paired && room.is_overlaid;

  float rows = 0;
  for (const TwinLanes& lane : lanes) rows += height_of(lane, is_overlaid);
  const bool is_tight = room.height < rows * 24 * room.scale;
  const float seam = std::round((is_tight ? 1.0F : 2.0F) * room.scale);
  const float space = std::round((is_tight ? 4.0F : 6.0F) * room.scale);
  const float shortest = shortest_row * room.scale + seam;
  const float free = room.height - room.for_code - space * static_cast<float>(lanes.size());
  const float for_arrows = std::floor(std::clamp(free - rows * shortest, 0.0F, room.for_arrows));
  const float height =
      std::clamp((free - for_arrows) / std::max(rows, 1.0F), shortest, room.tallest);

  std::vector<RowGroup> groups;
  std::map<TitleAndName, int> name_uses;
  float top = room.top;
  for (const TwinLanes& lane : lanes) {
    if (lane.title == "GPU" && !groups.empty() && groups.back().title == "CPU") top += for_arrows;
    if (lane.title == "GPU" && !contains(groups, "GPU", &RowGroup::title)) top += room.for_code;
    RowGroup& group = groups.emplace_back(lane.title, lane.name, short_name_for(lane, name_uses));
    const auto add = [&](Side side, RowLook look, float from) {
      return add_rows(lane, {.side = side, .look = look, .top = from}, height, seam, group);
    };
    group.top = top + space;
    if (is_overlaid) {
      top = add(Side::reference, RowLook::under, group.top);
      top = std::max(top, add(Side::forecast, RowLook::over, group.top));
    } else {
      top = add(Side::forecast, is_paired ? RowLook::outlined : RowLook::filled, group.top);
      top = add(Side::reference, RowLook::filled, top);
    }
    group.bottom = top - seam;
  }
  return groups;
}

std::string_view short_lane_name(std::string_view name) {
  if (name.starts_with("rank ")) return name.substr(0, name.find(':'));
  if (const std::size_t open = name.find(" (");
      name.starts_with("thread ") && name.ends_with(')') && open != std::string_view::npos)
    return name.substr(open + 2, name.size() - open - 3);
  const std::size_t stream = name.find(" stream ");
  return stream != std::string_view::npos ? name.substr(stream + 1) : name;
}

}  // namespace stepcast
