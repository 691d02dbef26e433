#include "gui/state/range_sums.hpp"

#include <map>

#include "model/ranges.hpp"

namespace stepcast {
namespace {

using RowsByName = std::map<std::string_view, RangeSums::Row>;

void add_track(const Track& track, Side side, Interval range, const Session& session,
               RowsByName& rows) {
  const Chart& chart = session.run(side)->chart;
  for (const Fold& fold : track.visible(range, Nanoseconds{})) {
    const Block& block = *fold.first;
    const KernelPair* pair =
        block.is_gap() ? nullptr : session.pairing().pair_of(side, chart.events[block.event].name);
    if (pair == nullptr && !block.is_gap()) continue;
    RangeSums::Row& row =
        rows[pair != nullptr ? std::string_view(pair->facts().group) : label_of(block.cause)];
    ++row.count[side];
    row.time[side] += overlap_of(block, range).length();
  }
}

}  // namespace

RangeSums sums_in(const Session& session, Interval range, Nanoseconds shift) {
  RowsByName rows;
  for (const auto& [side, run] : session.runs()) {
    const Interval own = side == Side::reference ? range - shift : range;
    add_track(run.chart.gaps, side, own, session, rows);
    for (const LaneTrack& track : run.chart.tracks) {
      const Lane& lane = run.timeline->lanes[track.lane];
      if (lane.on_gpu && !lane.on_other_gpu) add_track(track, side, own, session, rows);
    }
  }
  RangeSums sums{.length = range.length()};
  for (auto& [name, row] : rows) {
    row.name = name;
    sums.rows.push_back(std::move(row));
  }
  std::ranges::stable_sort(sums.rows, std::greater{}, [](const RangeSums::Row& row) {
    return std::ranges::max(row.time.values);
  });
  return sums;
}

}  // namespace stepcast
