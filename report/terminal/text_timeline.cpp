#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "model/text/quantity_text.hpp"
#include "model/workload/repeats.hpp"
#include "report/table.hpp"
#include "report/terminal/sections.hpp"

namespace stepcast {
namespace {

constexpr int columns = 72;
constexpr char idle = '.';
constexpr char folded = '=';
constexpr std::string_view key =
    "p prepare  c copy  l launch  w wait  |  F forward  L loss  B backward  O optimizer  . idle";

char letter_of(const Event& event) {
  if (event.is_fold()) return folded;
  switch (event.kind) {
    case EventKind::prepare: return 'p';
    case EventKind::copy_call:
    case EventKind::copy: return 'c';
    case EventKind::sync_call:
    case EventKind::thread_wait: return 'w';
    case EventKind::launch_call: return event.until == no_id ? 'l' : 'w';
    case EventKind::dispatch:
    case EventKind::event_call: return 'l';
    case EventKind::cpu_work:
    case EventKind::kernel:
    case EventKind::memset: break;
  }
  if (event.is_bubble()) return idle;
  if (event.communicates()) return 'N';
  if (event.phase == Phase::forward) return 'F';
  if (event.phase == Phase::backward) return 'B';
  return event.phase == Phase::optimizer ? 'O' : 'L';
}

// Each column shows whatever takes most of its time.
std::string draw_lane(const Timeline& timeline, LaneId lane, Interval cycle, Nanoseconds axis) {
  const auto column_at = [&](Nanoseconds time) {
    const Nanoseconds along = std::clamp(time, cycle.start, cycle.end) - cycle.start;
    return columns * (real(along.count) / real(std::max<std::int64_t>(axis.count, 1)));
  };
  std::vector<std::map<char, double>> shares(columns, {{idle, 1}});
  for (const Event& event : timeline.events) {
    if (event.lane != lane) continue;
    const double from = column_at(event.start);
    const double to = column_at(event.end);
    for (int column = static_cast<int>(from); column < to; ++column) {
      const double share = std::min(to, column + 1.0) - std::max(from, real(column));
      shares[column][letter_of(event)] += share;
      shares[column][idle] -= share;
    }
  }

  std::string line;
  for (int column = 0; column < std::lround(column_at(cycle.end)); ++column) {
    line += std::ranges::max_element(shares[column], {}, [](auto& entry) {
              return entry.second;
            })->first;
  }
  return line;
}

std::string steps_shown(const Cycle& cycle, const Timeline& timeline) {
  if (timeline.steps_are_passes)
    return fmt::format("{} of {} passes", cycle.steps,
                       sum_of(std::span(timeline.steps).first(cycle.steps), &Step::count));
  if (cycle.all_steps > cycle.steps)
    return fmt::format("{} of {} steps", cycle.steps, cycle.all_steps);
  return cycle.steps > 1 ? fmt::format("{} steps", cycle.steps) : "";
}

}  // namespace

void print_timelines(const std::vector<TitledTimeline>& timelines) {
  Nanoseconds axis;
  for (const auto& [title, timeline] : timelines) {
    axis = std::max(axis, typical_cycle(*timeline).length());
  }

  const Timeline& first = *timelines.front().timeline;
  Table table("ll");
  table.add({steps_shown(typical_cycle(first), first),
             fmt::format("0{:>{}}", to_text(axis), columns - 1)});
  for (const auto& [title, timeline] : timelines) {
    const Cycle cycle = typical_cycle(*timeline);
    // Of a long pipeline, or of many ranks, the first and the last stand for the rest.
    constexpr LaneId at_each_end = 8;
    const bool are_all_gpus = timeline->lanes.front().on_gpu;
    for (LaneId id = 0; id < std::ssize(timeline->lanes); ++id) {
      if (are_all_gpus && id >= at_each_end && id < std::ssize(timeline->lanes) - at_each_end)
        continue;
      const Lane& lane = timeline->lanes[id];
      table.add({fmt::format("{}{} {}", title, lane.on_gpu ? "GPU" : "CPU", lane.name),
                 draw_lane(*timeline, id, cycle, axis)});
    }
  }
  table.print();
  fmt::print("{}\n", key);
  if (std::ranges::any_of(first.events, &Event::communicates))
    fmt::print("N a collective, with its wait for other ranks\n");
  if (!first.fold_idle.empty())
    fmt::print("{} folded passes, each like pass.{}\n", folded, typical_pass);
}

}  // namespace stepcast
