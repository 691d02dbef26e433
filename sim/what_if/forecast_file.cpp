#include "sim/what_if/forecast_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/trace/capture_file.hpp"
#include "sim/trace/timeline_json.hpp"
#include "sim/what_if/workload_job.hpp"

namespace stepcast {

std::string write_forecast(const Forecast& forecast) {
  if (!forecast.workload) return write_plain_trace(forecast.prediction.timeline);

  // The file's reader may give it another --gpu, so it says if that can no longer move its kernels.
  Scenario scenario = scenario_of(forecast);
  if (std::ranges::any_of(forecast.effects, [](const Effect& effect) {
        return effect.change == Change::kernel && effect.applies;
      })) {
    scenario.program.notes.push_back(
        fmt::format("A kernel what-if has fixed every kernel's duration, as on the {}.",
                    scenario.machine.gpu.name));
  }
  return write_prediction(scenario, forecast.prediction.timeline);
}

std::string write_plain_trace(const Timeline& timeline) {
  JsonWriter json(/*line_depth=*/2);
  json.object([&] { write_trace_events(json.key("traceEvents"), timeline); });
  return json.text();
}

}  // namespace stepcast
