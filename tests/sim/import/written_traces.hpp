#pragma once

// Small traces in PyTorch's format, from process 10 on GPU 0. Times are microseconds.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string>
#include <vector>

#include "sim/import/import.hpp"
#include "tests/support/temporary_folder.hpp"

namespace stepcast::written {

using Events = std::vector<std::string>;

inline std::string event(std::string_view category, std::string_view name, double start,
                         double duration, std::string_view arguments = "", int thread = 10) {
  return fmt::format(R"({{"ph": "X", "cat": "{}", "name": "{}", "pid": 10, "tid": {}, )"
                     R"("ts": {}, "dur": {}, "args": {{{}}}}})",
                     category, name, thread, start, duration, arguments);
}

inline std::string call(std::string_view name, double start, double duration, int correlation) {
  return event("cuda_runtime", name, start, duration,
               fmt::format(R"("correlation": {})", correlation));
}

inline std::string work(std::string_view category, std::string_view name, double start,
                        double duration, int correlation, std::string_view more = "",
                        int device = 0) {
  return event(
      category, name, start, duration,
      fmt::format(R"("device": {}, "stream": 7, "correlation": {}{})", device, correlation, more));
}

inline std::string kernel(std::string_view name, double start, double duration, int correlation) {
  return work("kernel", name, start, duration, correlation);
}

// For each letter, a launch of 4 us and a kernel of that name and 5 us, every 10 us from 100 us.
// A '|' is a sync of the stream, and a '!' one of the device.
inline Events launches(std::string_view letters) {
  Events events;
  for (int index = 0; index < std::ssize(letters); ++index) {
    const double start = 100 + 10 * index;
    const char letter = letters[index];
    if (letter == '|' || letter == '!') {
      const char* name = letter == '|' ? "cudaStreamSynchronize" : "cudaDeviceSynchronize";
      events.push_back(call(name, start, 4, index + 1));
    } else {
      events.push_back(call("cudaLaunchKernel", start, 4, index + 1));
      events.push_back(kernel(letters.substr(index, 1), start + 5, 5, index + 1));
    }
  }
  return events;
}

inline std::string json(const Events& events, std::string_view metadata = "") {
  return fmt::format("{{{}\"traceEvents\": [\n{}\n]}}", metadata, fmt::join(events, ",\n"));
}

inline Trace import_text(const std::string& text) {
  const TemporaryFolder folder;
  return import_trace(folder.write("trace.json", text));
}

inline Trace import_events(const Events& events) { return import_text(json(events)); }

inline std::vector<std::string> kernel_names(const Trace& trace) {
  std::vector<std::string> found;
  for (const Event& kernel : trace.timeline.events) {
    if (kernel.kind == EventKind::kernel) found.push_back(trace.timeline.names[kernel.name]);
  }
  return found;
}

// A line for each.
inline std::string repairs_of(const Trace& trace) {
  std::string text;
  for (const Repair& repair : trace.repairs) text += repair.what + '\n';
  return text;
}

}  // namespace stepcast::written
