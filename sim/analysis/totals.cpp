#include "sim/analysis/totals.hpp"

#include <algorithm>

namespace stepcast {

GpuTotals gpu_totals(const Timeline& timeline) {
  GpuTotals totals;
  std::vector<Interval> work;
  for (const Event& event : timeline.events) {
    if (!event.on_gpu()) continue;
    work.push_back(event);
    if (event.kind == EventKind::copy) ++totals.copies;
    if (event.kind == EventKind::memset) ++totals.memsets;
    if (event.kind != EventKind::kernel) continue;
    ++totals.kernels;
    totals.kernel_time += event.length();
  }
  if (work.empty()) return totals;

  std::ranges::sort(work, {}, &Interval::start);
  Nanoseconds covered = work.front().start;
  for (const Interval& interval : work) {
    if (interval.end <= covered) continue;
    totals.gpu_busy += interval.end - std::max(covered, interval.start);
    covered = interval.end;
  }
  totals.gpu_span = covered - work.front().start;
  return totals;
}

}  // namespace stepcast
