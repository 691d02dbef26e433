#include "sim/lift/typical_step.hpp"

#include <algorithm>
#include <map>

#include "model/statistics.hpp"
#include "sim/rewrite/lifted/rewrites.hpp"

namespace stepcast {

StepTime spread_of(const TracedSteps& steps) {
  std::vector<Seconds> lengths;
  lengths.reserve(steps.steps.size());
  for (const TracedStep& step : steps.steps) lengths.push_back(to_seconds(step.length()));
  return {median(lengths), quantile(lengths, 0), quantile(lengths, 1)};
}

std::vector<TracedStep> usual_steps(std::vector<TracedStep> steps, bool is_cut_short) {
  std::map<int, int> counts;
  for (const TracedStep& step : steps) ++counts[step.kernels];
  if (counts.size() > 1) counts.erase(0);
  const auto usual = is_cut_short ? std::prev(counts.end())
                                  : std::ranges::max_element(
                                        counts, {}, [](const auto& each) { return each.second; });
  std::erase_if(steps, [&](const TracedStep& step) {
    return is_cut_short || usual->second > 1 ? step.kernels != usual->first
                                             : !counts.contains(step.kernels);
  });
  return steps;
}

TracedStep typical_of(const std::vector<TracedStep>& steps, const Trace& trace,
                      const Dependencies& dependencies) {
  const std::vector<Event>& events = trace.timeline.events;
  std::vector<std::pair<Nanoseconds, std::size_t>> by_work;
  by_work.reserve(steps.size());
  for (const TracedStep& step : steps) {
    Nanoseconds working = step.length();
    for (auto call = std::ranges::lower_bound(events, step.start, {}, &Event::start);
         call != events.end() && call->start < step.end; ++call) {
      if (dependencies[static_cast<EventId>(call - events.begin())].found_queue_full)
        working = working - call->length();
    }
    by_work.emplace_back(working, by_work.size());
  }
  return steps[quantile(std::move(by_work), 0.49).second];
}

void take_median_kernel_time(const std::vector<TracedStep>& steps, const TracedStep& typical,
                             Job& job) {
  std::vector<Nanoseconds> totals;
  for (const TracedStep& step : steps) {
    if (step.kernels == typical.kernels) totals.push_back(step.kernel_time);
  }
  if (typical.kernel_time.count == 0) return;
  scale_kernel_time(real(median(totals).count) / real(typical.kernel_time.count), job.program);
}

}  // namespace stepcast
