#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/non_copyable.hpp"
#include "sim/analysis/memory_profile.hpp"
#include "sim/analysis/straggler.hpp"
#include "sim/engine/pipeline_schedule.hpp"
#include "sim/engine/retime.hpp"
#include "sim/import/import.hpp"
#include "sim/import/steps.hpp"
#include "sim/passes/evidence.hpp"
#include "sim/predict.hpp"
#include "sim/session/choices.hpp"

namespace stepcast {

// What a step's range holds on either side beyond the machine's or the trace's own uncertainty,
// which moves two forecasts of one subject together.
struct Margins {
  Seconds uncertainty;  // from modelling the changes
  // Added so that the range is no narrower than that of a forecast with fewer changes.
  Seconds below;
  Seconds above;
};

// The peaks of PyTorch's caching allocator.
struct AllocatorPeaks {
  Bytes allocated;  // to tensors
  Bytes reserved;   // from CUDA, which is what must fit
};

struct TracedMemory : MemoryProfile {
  Bytes reserved;
  Allocations::Basis basis{};
};

// All the stages of a pipeline. The rest of the forecast is of the busiest.
struct PipelineForecast {
  struct Stage {
    Seconds busy;
    Bytes peak_memory;
  };

  PipelineSchedule schedule;
  std::vector<Stage> stages;
  std::int64_t busiest{};
};

// A step's steady state, after some changes.
struct Forecast {
  Program program;
  Machine machine;
  Prediction prediction;
  std::vector<Effect> effects;  // in the order in which they apply

  std::vector<std::string> caveats;  // that hold for this machine, beyond the subject's notes

  Margins margins;
  bool trains = true;  // false for a trace with no backward pass and no optimizer
  // A collective is on the critical path, and its recorded time includes waiting for other ranks.
  bool waits_for_other_ranks = false;

  Extrapolation extrapolation;  // of a trace's kernels
  Share model_uncertainty;      // of its kernels' time or its host's, whichever has more

  std::optional<AllocatorPeaks> allocator;  // of a PyTorch job, where they are known
  std::optional<TracedMemory> traced_memory;
  // Of a PyTorch job, where they are known.
  std::vector<MemoryParts> memory_by_command;
  std::vector<MemoryHolder> alive_at_peak;
  std::optional<Workload> workload;  // with the changes; a trace has none

  double replicas = 1;  // of the input's job, each of which takes a step at once
  std::optional<PipelineForecast> pipeline;
  std::optional<RankAnalysis> ranks;  // of several ranks' traces

  // So the backend can run its Program.
  bool is_of_own_kernels() const { return workload && !workload->pytorch; }
};

// A trace's steps as the profiler saw them.
struct RecordedSteps {
  std::size_t count{};
  StepTime spread;                  // the median, the shortest and the longest
  std::optional<Seconds> measured;  // with no profiler
};

// Something to ask what-ifs of: a workload, a capture or a trace.
class Subject : NonCopyable {
 public:
  virtual ~Subject() = default;

  // Throws an InputError if an override makes no sense. A change that cannot apply is no error.
  virtual Forecast forecast(const Choices& choices) const = 0;

  // Quicker, where it can be: it need have only its step's time, its effects and its memory.
  virtual std::optional<Forecast> rough_forecast(const Choices& /*choices*/) const {
    return std::nullopt;
  }

  // A few words on what it is, for a report's heading.
  virtual std::string summary() const = 0;
  // What a reader should know before trusting any forecast of it.
  virtual std::vector<std::string> notes() const = 0;
  // Those of the notes that say not to rely on it.
  virtual std::vector<std::string> warnings() const { return {}; }

  virtual std::optional<RecordedSteps> recorded_steps() const { return std::nullopt; }
};

// What the command line says of a trace.
struct TraceOptions {
  TraceChoice choice;
  std::optional<Seconds> measured_step;  // with no profiler
  std::optional<int> rank;               // of several, the one that a report is about
  std::string constants;  // a file of PyTorch's constants, in place of the built-in ones
};

Seconds parse_measured_step(std::string_view text, const Location& at);

// Calls `visit` with the key of each option, and with that option of each of `options`.
void for_each_option(const auto& visit, auto&... options) {
  visit("process", options.choice.process...);
  visit("device", options.choice.device...);
  visit("steps", options.choice.steps...);
  visit("step", options.choice.step...);
  visit("rank", options.rank...);
  visit("measured_step", options.measured_step...);
}

// The key and the value of each of those that is set.
std::vector<Setting> settings_of(const TraceOptions& options);
std::vector<std::string> flags_of(const TraceOptions& options);

// Throws an InputError if any option is set, since the file at `path` is no profiler's trace.
void refuse_trace_options(const TraceOptions& options, const std::string& path);

// A folder stands for its config.json or its one trace, unless it has the traces of several ranks.
std::string input_path(const std::string& file_or_folder);
bool is_ranks_folder(const std::string& path);

// Tells the kinds apart by content.
std::unique_ptr<Subject> open_subject(const std::string& file_or_folder,
                                      const TraceOptions& options = {},
                                      const ReadProgress& progress = {});

// Those that the options name, or else the built-in ones.
PyTorchConstants constants_of(const TraceOptions& options);

}  // namespace stepcast
