#pragma once

#include <memory>

#include "model/workload/throughput.hpp"
#include "report/kernels.hpp"
#include "sim/analysis/communication.hpp"
#include "sim/analysis/critical_path.hpp"
#include "sim/session/memory_fit.hpp"
#include "sim/session/saving.hpp"
#include "sim/session/traced_job.hpp"

namespace stepcast {

// Where a timeline came from.
enum class Provenance {
  forecast,
  measured,  // by stepcast's backend
  recorded,  // by the profiler, with its overhead left in
  later,     // a trace of the changed job, with the profiler taken out
};

struct MemoryUse {
  Bytes peak;
  MemoryParts parts;
  bool fits = true;
};

// A forecast's changes, against the same input without them.
struct Improvement {
  StepRange before;
  Saving saving;
};

// All that there is to say of one timeline. The terminal, --json and the workbench draw it, and
// none of them computes results of its own.
struct Report {
  Provenance provenance{};
  std::string input;  // in a few words
  std::string file;   // the name of a recording that is not the input's own
  bool is_of_trace = false;
  Machine machine;
  std::optional<Workload> workload;

  StepTime step;                         // a forecast's likely range, or else the steps' spread
  std::optional<Breakdown> breakdown;    // of the timeline, if it has any steps
  std::optional<Throughput> throughput;  // if it has tokens
  std::string note;                      // on how to read a recording's times; may be empty

  std::shared_ptr<const Timeline> timeline;  // never null
  std::vector<KernelFacts> kernels;
  std::vector<KernelBlocks> blocks;  // of kernels with load imbalance

  // Of a forecast.
  std::shared_ptr<const Forecast> forecast;
  bool names_code = false;  // some kernel has a module or a line
  std::vector<Effect> effects;
  std::vector<std::string> notes;       // to know before trusting it
  std::vector<std::string> pass_notes;  // what a workload's options did
  bool waits_for_other_ranks = false;

  // Of a forecast on many GPUs.
  std::vector<CollectiveGroup> collectives;
  std::shared_ptr<const Timeline> overview;  // with a lane for each stage, or for each traced rank

  // Of a workload's forecast.
  std::optional<MemoryUse> memory;  // a capture has its peak too
  std::int64_t parameters{};
  std::optional<int> steps_after_nan;
  std::optional<RunBudget> budget;  // if a number of tokens was given

  // Of a trace's forecast.
  std::optional<RecordedSteps> recorded_steps;
  std::optional<AllocatorPeaks> allocator;
  bool has_changed_kernels = false;
  Share from_shapes;  // of the changed kernels' time, or with none, of all kernels'

  // These take further forecasts or passes over the timeline, so only full_report has them.
  std::optional<PathSummary> critical_path;
  std::optional<MemoryFit> memory_fit;
  std::optional<Improvement> improvement;
};

// The subject adds its summary and its notes, where there is one.
Report report_of(Forecast made, const Subject* subject = nullptr);
Report report_of(Capture capture, std::string file = "");
Report report_as_recorded(const Trace& trace, const TracedJob& job);
Report report_as_later(const TracedJob& job, std::string file);

Report full_report(const Subject& subject, const Choices& choices);

// A capture, or a trace of the changed job, to hold a forecast against.
Report open_recording(const std::string& path, const TraceChoice& choice = {},
                      const ReadProgress& progress = {});

// The GPU work of both in one step, the largest difference first. Two runs of one program pair by
// name. With another recording of a job, only each operator's sums do.
std::vector<Pair> pairs_of(const Report& forecast, const Report& reference);
bool pairs_by_operator(const Report& reference);

// A forecast, and the recording that it is judged by.
struct Comparison {
  Comparison(Report predicted, Report recorded)
      : forecast(std::move(predicted)),
        measured(std::move(recorded)),
        pairs(pairs_of(forecast, measured)) {}

  Report forecast;
  Report measured;
  std::vector<Pair> pairs;

  Share error() const { return {forecast.step.median / measured.step.median - 1}; }
};

}  // namespace stepcast
