#pragma once

#include <functional>
#include <optional>

#include "model/workload/throughput.hpp"
#include "sim/session/advice.hpp"
#include "sim/session/axes.hpp"
#include "sim/session/choices.hpp"
#include "sim/session/prices.hpp"

namespace stepcast {

// What throughput is counted in. A trace shows neither its tokens nor its samples.
enum class WorkUnit { tokens, samples, steps };

// Zero in a unit that the input does not show. With a batch what-if, a trace's step does the work
// of that many recorded ones.
EnumMap<WorkUnit, double> work_in_step(const Forecast& forecast, const Changes& changes);

// The finest in which all of them are counted.
WorkUnit finest_unit(std::span<const EnumMap<WorkUnit, double>> works);

// A number that follows from a step's time, and the ends of its likely range.
struct Estimate {
  double median{};
  double low{};
  double high{};
};

struct SweepRow {
  std::vector<std::string> values;  // by axis
  std::string error;                // why it cannot be forecast; then it has no results
  std::string problem;              // the error without its place

  Machine machine;
  Breakdown breakdown;
  StepTime step;
  Bytes peak_memory;  // zero where the input does not show it
  // What must fit, where the input shows it. Under PyTorch, that is what its allocator reserves.
  std::optional<Bytes> needed_memory;
  bool fits = true;  // also where that is not known
  std::optional<Throughput> throughput;

  EnumMap<WorkUnit, double> work;  // of one step
  Estimate rate;                   // work a second, in the unit that all rows have
  std::optional<double> price;     // of its GPU for an hour
  std::optional<Estimate> cost;    // of a fixed amount of work
  // To those of the first row that has a forecast.
  double step_ratio{};
  double rate_ratio{};

  bool is_of_trace = false;
  bool waits_for_other_ranks = false;
  std::vector<std::string> notes;  // the forecast's caveats, and the workload's own
  std::vector<Effect> effects;
  std::optional<Advice> advice;  // the top one, if it was asked for and any pays

  bool has_forecast() const { return error.empty(); }
};

struct SweepRequest {
  std::vector<Axis> axes;
  Choices choices;  // in every row, unless an axis has the same key
  bool advises = false;
  std::vector<Price> prices;

  // As --gpu names them. An empty name stands for the input's own card.
  std::vector<std::string> cards() const;
  bool has_every_card() const;
  // Otherwise the rows keep the order of the axes' values.
  bool ranks() const { return has_every_card() || !prices.empty(); }
};

// A row for each combination of the axes' values. `progress` is told the share that is done. If no
// row at all can be forecast, throws the first one's InputError.
std::vector<SweepRow> sweep(const Subject& subject, const SweepRequest& request,
                            const std::function<void(double)>& progress = {});

}  // namespace stepcast
