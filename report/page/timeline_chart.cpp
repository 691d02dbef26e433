#include <fmt/format.h>

#include <map>

#include "report/page/charts.hpp"
#include "report/wording.hpp"
#include "sim/ir/cycles.hpp"

namespace stepcast {
namespace {

// The script has a colour for each.
std::string_view activity_of(const Event& event) {
  if (event.is_fold()) return "folded repeats";
  switch (event.kind) {
    case EventKind::prepare: return "prepare";
    case EventKind::cpu_work: return "CPU work";
    case EventKind::launch_call: return event.until == no_id ? "launch" : "wait";
    case EventKind::dispatch:
    case EventKind::event_call: return "launch";
    case EventKind::sync_call:
    case EventKind::thread_wait: return "wait";
    case EventKind::copy_call:
    case EventKind::copy: return "copy";
    default: break;
  }
  constexpr std::array named{Phase::forward,   Phase::loss,          Phase::backward,
                             Phase::optimizer, Phase::communication, Phase::bubble};
  return contains(named, event.phase) ? enum_name(event.phase) : "other kernels";
}

// Thousands of events share a few descriptions, so each is kept once.
class EventLabels {
 public:
  int number_of(const Event& event, const Timeline& timeline, const KernelFacts* kernel) {
    constexpr std::size_t longest = 120;
    std::vector<std::string> lines{
        std::string(activity_of(event)),
        shortened(std::string(operator_of(timeline.names[event.name])), longest)};
    if (kernel != nullptr)
      append(lines, {op_text(*kernel), shortened(kernel->module, longest),
                     shortened(kernel->source, longest)});
    std::erase(lines, "");
    const auto [entry, is_new] = numbers_.try_emplace(std::move(lines), std::ssize(numbers_));
    if (is_new) all_.push_back(entry->first);
    return entry->second;
  }

  const Json& all() const { return all_; }

 private:
  std::map<std::vector<std::string>, int> numbers_;
  Json all_ = Json::array();
};

// A lane's events are three numbers each: the nanoseconds since the last one's start, its length
// and its label.
Json lanes_of(const Report& report, EventLabels& labels) {
  const Timeline& timeline = *(report.overview ? report.overview : report.timeline);
  const Cycle cycle = typical_cycle(timeline);
  std::map<std::string_view, const KernelFacts*> kernels;
  for (const KernelFacts& kernel : report.kernels) kernels[kernel.name] = &kernel;

  std::vector<std::vector<std::int64_t>> numbers(timeline.lanes.size());
  std::vector<Nanoseconds> reached(timeline.lanes.size(), cycle.start);
  for (const Event& event : timeline.events) {
    const Interval shown = overlap_of(event, cycle);
    if (shown.length().count <= 0) continue;
    const auto kernel = event.on_gpu() ? kernels.find(timeline.names[event.name]) : kernels.end();
    append(numbers[event.lane],
           {(shown.start - std::exchange(reached[event.lane], shown.start)).count,
            shown.length().count,
            labels.number_of(event, timeline, kernel != kernels.end() ? kernel->second : nullptr)});
  }

  Json lanes = Json::array();
  for (std::size_t lane = 0; lane < numbers.size(); ++lane) {
    if (!numbers[lane].empty())
      lanes.push_back(
          {{"name", (timeline.lanes[lane].on_gpu ? "GPU " : "CPU ") + timeline.lanes[lane].name},
           {"events", numbers[lane]}});
  }
  return lanes;
}

}  // namespace

Json timeline_chart(const std::vector<const Report*>& reports) {
  EventLabels labels;
  Json runs = Json::array();
  for (const Report* report : reports) {
    if (report->timeline->steps.empty()) continue;
    const std::string_view title = word_for(
        report->provenance, {"Forecast", "Measured", "Recorded, with the profiler's overhead",
                             "Recorded, with the profiler taken out"});
    runs.push_back({{"title", report->file.empty() ? std::string(title)
                                                   : fmt::format("{}: {}", title, report->file)},
                    {"lanes", lanes_of(*report, labels)}});
  }
  if (runs.empty()) return {};
  return {{"kind", "timeline"},
          {"data", json_text({{"runs", runs}, {"labels", labels.all()}}, -1)}};
}

}  // namespace stepcast
