#include "gui/state/range_sums.hpp"

#include <map>

#include "model/ranges.hpp"

namespace stepcast {

RangeSums sums_in(const Session& session, Interval range, Nanoseconds shift) {
  std::map<std::string_view, RangeSums::Row> rows;
  for (const auto& [side, run] : session.runs()) {
    const Interval own = side == Side::reference ? range - shift : range;
    const auto add = [&](const Track& track) {
      for (const Fold& fold : track.visible(own, Nanoseconds{})) {
        const Block& block = *fold.first;
        const KernelPair* pair =
            block.is_gap() ? nullptr
                           : session.pairing().pair_of(side, run.chart.events[block.event].name);
        if (pair == nullptr && !block.is_gap()) continue;
        RangeSums::Row& row =
            rows[pair != nullptr ? std::string_view(pair->facts().group) : label_of(block.cause)];
        ++row.count[side];
        row.time[side] += overlap_of(block, own).length();
      }
    };
    add(run.chart.gaps);
    for (const LaneTrack& track : run.chart.tracks) {
      const Lane& lane = run.timeline->lanes[track.lane];
      if (lane.on_gpu && !lane.on_other_gpu) add(track);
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
