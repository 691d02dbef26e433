#include "gui/views/details.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/cost/cost.hpp"
#include "model/text/quantity_text.hpp"

namespace stepcast {
namespace {

std::string_view label_of(EventKind kind) {
  constexpr auto labels =
      names("preparing a batch", "CPU work", "dispatch before a call", "launch call", "copy call",
            "event call", "sync call", "wait for a thread", "kernel", "copy", "memset");
  static_assert(labels.size() == enum_size<EventKind>);
  return labels.at(static_cast<std::size_t>(kind));
}

// The blocks of one side that are of the same command, and do the same part of it, as the spot.
std::vector<Block> namesakes(const Study& study, Side side, const Spot& spot) {
  const Event& event = study.timeline(spot.side).events[spot.block.event];
  const std::string& name = study.timeline(spot.side).names[event.name];
  const Timeline& timeline = study.timeline(side);
  const auto matches = [&](const Block& block) {
    if (block.is_gap()) return false;
    const Event& candidate = timeline.events[block.event];
    const bool same_part = event.on_gpu() ? candidate.on_gpu() : candidate.kind == event.kind;
    return same_part && timeline.names[candidate.name] == name;
  };

  std::vector<Block> found;
  for (const Track& track : study.chart(side).tracks) {
    std::ranges::copy_if(track.blocks, std::back_inserter(found), matches);
  }
  return found;
}

// A CPU runs ahead of its GPU by more steps on one side than on the other. So the same step is
// the one drawn in the same place, whatever its number.
std::vector<Block> same_command_on(Side side, const Study& study, const Spot& spot) {
  if (spot.block.is_gap()) return {};
  std::vector<Block> blocks = namesakes(study, side, spot);
  if (blocks.empty()) return {};

  const int step = study.chart(spot.side).step_at(spot.block.start);
  const Block nearest = std::ranges::min(blocks, {}, [&](const Block& block) {
    return std::pair{std::abs(study.chart(side).step_at(block.start) - step),
                     std::abs((block.start - spot.block.start).count)};
  });
  const std::vector<Event>& events = study.timeline(side).events;
  std::erase_if(blocks, [&](const Block& block) {
    return events[block.event].step != events[nearest.event].step;
  });
  return blocks;
}

void add_paired_times(Details& details, const EnumMap<Side, std::vector<Block>>& command) {
  EnumMap<Side, Seconds> times;
  for (const Side side : values_of<Side>()) {
    for (const Block& block : command[side]) times[side] += to_seconds(block.length());
    const std::size_t count = command[side].size();
    const std::string pieces = count > 1 ? fmt::format(" in {} pieces", count) : "";
    details.facts.push_back({.label = std::string(name_of(side)),
                             .value = count > 0 ? to_text(times[side]) + pieces : "not there"});
  }
  if (command[Side::forecast].empty() || command[Side::reference].empty()) return;
  details.facts.push_back({"error", error_text(times[Side::forecast], times[Side::reference])});
}

// The cost is always the prediction's, whichever side the pointer is on.
void add_cost(Details& details, const Study& study, const Block& predicted) {
  const Event& event = study.timeline(Side::forecast).events[predicted.event];
  if (event.command == none || !event.on_gpu()) return;
  const std::optional<Cost>& cost = study.prediction().costs[event.command];
  if (!cost) return;
  details.facts.push_back({"limiter", std::string(name_of(cost->limiter))});
  details.cost_terms = explain(*cost);
}

}  // namespace

std::vector<Block> partners_of(const Study& study, const Spot& spot) {
  return same_command_on(other(spot.side), study, spot);
}

Details details_of(const Study& study, const Spot& spot) {
  const Details::Fact duration{"duration", to_text(spot.block.length())};
  if (spot.block.is_gap()) {
    return {.title = fmt::format("GPU {}", label_of(spot.block.cause)),
            .subtitle = fmt::format("{} gap", name_of(spot.side)),
            .facts = {duration}};
  }

  const Timeline& timeline = study.timeline(spot.side);
  const Event& event = timeline.events[spot.block.event];
  Details details{.title = timeline.names[event.name],
                  .subtitle = fmt::format("{} {}, {} phase", name_of(spot.side),
                                          label_of(event.kind), name_of(event.phase)),
                  .recorded_name = timeline.names[event.detail]};
  if (const Op* op = study.op_of(spot.side, event.command)) {
    details.facts.push_back({"op", describe(*op)});
  }
  details.facts.push_back(duration);
  if (event.until != none) {
    details.facts.push_back({"blocked by", timeline.names[timeline.events[event.until].name]});
  }

  EnumMap<Side, std::vector<Block>> command;
  for (const Side side : values_of<Side>()) command[side] = same_command_on(side, study, spot);
  if (!study.chart(Side::reference).tracks.empty()) add_paired_times(details, command);
  if (!command[Side::forecast].empty()) add_cost(details, study, command[Side::forecast].front());
  if (spot.side == Side::forecast && !command[Side::reference].empty()) {
    const Timeline& measured = study.timeline(Side::reference);
    const Block longest = std::ranges::max(command[Side::reference], {}, &Block::length);
    details.recorded_name = measured.names[measured.events[longest.event].detail];
  }
  return details;
}

std::string error_text(Seconds predicted, Seconds measured) {
  if (measured.value <= 0) return "-";
  return fmt::format("{:+.1f}%", 100 * (predicted / measured - 1));
}

}  // namespace stepcast
