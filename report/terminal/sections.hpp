#pragma once

#include <string>
#include <vector>

#include "report/report.hpp"
#include "sim/ir/capture.hpp"
#include "sim/ir/timeline.hpp"

namespace stepcast {

// What predict prints. With `all` it lists every kernel, and not just the largest.
void print_forecast(const Report& report, bool all);

// With `all`, the model's terms for each kind follow.
void print_collectives(const std::vector<CollectiveGroup>& groups, bool all);
void print_stages(const PipelineForecast& pipeline);
void print_ranks(const RankAnalysis& ranks, bool all);

struct TitledTimeline {
  std::string title;
  const Timeline* timeline;
};

// The typical cycle of each, a line for each lane, on one axis and with a key.
void print_timelines(const std::vector<TitledTimeline>& timelines);

// For each predicted kernel, how many SMs hold a block as time passes; below it, the measured
// kernel of the same name, if there is one.
void print_blocks(const std::vector<KernelBlocks>& predicted,
                  const std::vector<KernelBlocks>& measured, int sms);

}  // namespace stepcast
