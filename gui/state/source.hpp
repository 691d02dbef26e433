#pragma once

#include <memory>
#include <string>

#include "gui/state/run.hpp"
#include "sim/session/choices.hpp"

namespace stepcast {

// What a file gave. Reading one can take long, and any thread may do it.
struct Source {
  std::string path;
  TraceOptions options;
  std::shared_ptr<const Subject> subject;
  SharedRun recording;  // a capture's measurement, or a trace as recorded; a workload has none,
                        // nor have a dry recording and several ranks' traces

  std::vector<Repair> repairs;

  bool is_trace = false;
  std::vector<Setting> config_keys;  // of a config.json: those that its model depends on

  // Of a profiler's trace: what else the options could choose.
  std::vector<TracedStep> steps;    // on this device, in order
  std::vector<int> forecast_steps;  // by their numbers
  std::vector<TracedDevice> devices;
  int device{};

  // Throws an InputError if a choice makes no sense.
  SharedRun run(const Choices& choices) const {
    return run_of(report_of(subject->forecast(choices), subject.get()));
  }
};

// A workload, a capture, a profiler's trace or a folder of ranks' traces.
Source open_source(const std::string& path, const TraceOptions& options = {},
                   const ReadProgress& progress = {});

}  // namespace stepcast
