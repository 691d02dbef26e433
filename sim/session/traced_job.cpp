#include "sim/session/traced_job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "model/text/counted.hpp"
#include "model/text/quantity_text.hpp"
#include "sim/analysis/critical_path.hpp"
#include "sim/engine/engine.hpp"
#include "sim/import/lift/extent.hpp"
#include "sim/import/lift/notes.hpp"
#include "sim/import/lift/recorded_machine.hpp"
#include "sim/passes/passes.hpp"
#include "sim/session/change_words.hpp"
#include "sim/session/changed_job.hpp"
#include "sim/session/saving.hpp"

namespace stepcast {
namespace {

// These hold the unprofiled time in about nine of ten jobs that were timed both ways.
constexpr Share estimated_host{0.18};
constexpr Share measured_host{0.04};
constexpr Share recorded_kernels{0.02};
// Of a dry recording, whose kernels are all modelled.
constexpr Share modelled_kernels{0.08};

void scale_kernel_time(double factor, Program& program) {
  for (Command& command : flattened(program.cycle)) {
    if (is_kernel(command) && launch_of(command).recorded)
      launch_of(command).recorded = Recorded{recorded_time(command) * factor};
  }
}

// With the host and the kernels both slower (+1) or faster (−1) by those shares.
Seconds step_if_scaled(double direction, Share host, Share kernels, const Program& program,
                       Timings timings) {
  const auto factor = [&](Share share) { return 1 + direction * std::min(share.value, 0.9); };
  for (Timing& timing : timings.cycle) {
    timing.before_call = timing.before_call * factor(host);
    timing.call = timing.call * factor(host);
    // A copy that the CPU waits for is CPU-bound.
    timing.on_gpu = timing.on_gpu * factor(timing.blocks ? host : kernels);
  }
  return steady_step_time(program, timings);
}

// Only a collective that one rank recorded alone has waiting in its time.
bool waits_for_collective(const Program& program, const Timeline& timeline) {
  const auto is_recorded_alone = [](const Command& command) {
    return command.phase == Phase::communication && is_launch(command) &&
           launch_of(command).recorded;
  };
  return program.meetings.empty() &&
         std::ranges::any_of(flattened(program.cycle), is_recorded_alone) &&
         contains(critical_path(timeline), PathPart::communication, &PathStretch::part);
}

void add_memory(TracedMemory memory, Forecast& forecast) {
  forecast.allocator = {memory.peak(), memory.reserved};
  forecast.prediction.peak_memory = memory.peak();
  forecast.prediction.memory_parts = memory.parts;
  // Joined ranks have their origins numbered anew.
  if (forecast.program.lane_ranks.empty()) {
    forecast.memory_by_command =
        mapped(flattened(forecast.program.cycle), [&](const Command& command) {
          const int moment = forecast.program.origin_of(command).moment;
          return moment != no_id ? memory.levels[moment] : memory.levels.front();
        });
  }
  forecast.alive_at_peak = memory.holders;
  forecast.traced_memory = std::move(memory);
}

bool trains(const StepSample& sample, const Job& job) {
  return sample.steps.front().backward_operations > 0 || sample.steps.front().updates > 0 ||
         std::ranges::any_of(flattened(job.program.cycle), [](const Command& command) {
           return command.phase == Phase::backward || command.phase == Phase::optimizer;
         });
}

}  // namespace

TracedJob::TracedJob(const Trace& trace, const TraceOptions& options, const std::string& file)
    : TracedJob(trace, options, file, constants_of(options)) {}

TracedJob::TracedJob(const Trace& trace, const TraceOptions& options, const std::string& file,
                     PyTorchConstants constants)
    : constants_(std::move(constants)),
      format_(trace.format),
      steps_(find_steps(trace, options.choice, file)),
      measured_step_(options.measured_step),
      recorder_(trace.recorder),
      host_uncertainty_(estimated_host),
      kernel_uncertainty_(recorded_kernels) {
  if (options.rank)
    throw InputError(
        {"--rank"},
        fmt::format("this chooses among several ranks' traces, and {} is one; leave it out", file));
  const Dependencies dependencies(trace);
  sample_ = sample_of(steps_, trace, dependencies);
  machine_ = recorded_machine(trace, steps_.device, dependencies.usual_launch());
  Extent extent = extent_of_steps(trace, dependencies, steps_, sample_.steps, file);
  // Among several steps, a one-off shows by comparison. A step that was asked for is taken whole.
  if (steps_.steps.size() == 1 && !options.choice.step)
    extent.start_up = find_start_up(trace, dependencies, extent);
  job_ = lift(trace, dependencies, extent, machine_.gpu, constants_);
  if (const auto gpu = gpu_as_kernels_show(trace, steps_.device, job_)) {
    machine_.gpu = *gpu;
    job_ = lift(trace, dependencies, extent, machine_.gpu, constants_);
  }
  scale_to_average(sample_, job_.program);

  if (trace.is_dry()) {
    host_uncertainty_ = machine_.host.uncertainty;
    kernel_uncertainty_ = std::max(modelled_kernels, machine_.gpu.uncertainty);
  }

  warnings_ = warnings_on(trace, sample_, extent, job_);
  notes_ = notes_on_step(trace, steps_, sample_, extent, job_);
  // The time that a job stores is that of its own usual iteration.
  if (!measured_step_ && !steps_.differ_from_iterations && !sample_.steps_differ)
    measured_step_ = trace.measured_step;
  if (measured_step_) pin_to(*measured_step_);
  append(notes_, trace.is_dry() ? notes_on_dry_run(trace)
                                : std::vector{profiler_note(steps_, measured_step_)});
}

// Scales the host's time until the step takes as long as it was measured to. Where the step is
// GPU-bound, a small difference is its clock's, and says nothing of the host.
void TracedJob::pin_to(Seconds measured_step) {
  constexpr double clock_drift = 0.1;
  const auto step_with = [&](double host_factor) {
    Program program = job_.program;
    scale_host_time(program, host_factor);
    return steady_step_time(program, time_commands(program, machine_));
  };
  double low = 0.1;
  double high = 4;
  const Seconds shortest = step_with(low);
  const Seconds longest = step_with(high);
  if (measured_step < shortest * (1 - clock_drift) ||
      measured_step > std::max(longest, shortest * (1 + clock_drift))) {
    notes_.push_back(
        fmt::format("The measured step of {} was not used: with a host from ten times as fast to "
                    "a quarter, this one takes {} to {}. "
                    "Time whole steps, between two calls of torch.cuda.synchronize().",
                    to_text(measured_step), to_text(shortest), to_text(longest)));
    measured_step_.reset();
    return;
  }

  const double close = 1 + recorded_kernels.value;
  const bool host_has_room = step_with(1 + estimated_host.value) < shortest * close;
  if (measured_step <= shortest * (host_has_room ? 1 + clock_drift : 1)) {
    scale_kernel_time(measured_step / shortest, job_.program);
    if (host_has_room) return;
    high = 1;
    measured_step = measured_step * std::sqrt(close);  // the least at which the host shows
  }
  while (high / low > 1.0005) {
    const double middle = std::sqrt(low * high);
    (step_with(middle) < measured_step ? low : high) = middle;
  }
  scale_host_time(job_.program, low);
  job_.usual_launch = job_.usual_launch * low;
  host_uncertainty_ = measured_host;
}

Forecast TracedJob::simulate(const Choices& choices) const {
  return forecast_of(changed(choices), choices);
}

Forecast TracedJob::forecast_of(ChangedJob changed, const Choices& choices) const {
  Forecast forecast{.effects = std::move(changed.effects),
                    .extrapolation = changed.retiming.extrapolation};
  const Program& program = changed.program;
  const Timings& timings = changed.retiming.timings;

  const Nanoseconds uncertain_dispatch = sum_of(program.cycle, [](const Command& command) {
    return command.dispatch * command.dispatch_uncertainty.value;
  });
  const Nanoseconds host_time =
      sum_of(timings.cycle, &Timing::before_call) + sum_of(timings.cycle, &Timing::call);
  const Share of_dispatch = share_of(to_seconds(uncertain_dispatch), to_seconds(host_time));
  const Share of_changed_kernels = share_of(forecast.extrapolation.uncertainty,
                                            to_seconds(sum_of(timings.cycle, &Timing::on_gpu)));
  const Share host = choices.overrides.host.empty()
                         ? host_uncertainty_
                         : host_uncertainty_ + changed.machine.host.uncertainty;
  // A slider waits for all four simulations, so they run side by side.
  const auto start = [&](double direction, Share of_host, Share of_kernels) {
    return std::async(std::launch::async | std::launch::deferred, step_if_scaled, direction,
                      of_host, of_kernels, std::cref(program), timings);
  };
  std::future<Seconds> low = start(-1, host, kernel_uncertainty_);
  std::future<Seconds> high = start(+1, host, kernel_uncertainty_);
  std::future<Seconds> if_uncertain;
  if (of_dispatch.value > 0 || of_changed_kernels.value > 0)
    if_uncertain = start(+1, of_dispatch, of_changed_kernels);

  Prediction& prediction = forecast.prediction;
  prediction.timeline = simulate_steady_state(program, timings);
  prediction.breakdown = break_down(prediction.timeline);
  prediction.costs = std::move(changed.retiming.costs);
  const Seconds step = prediction.breakdown.step;
  const Seconds shortest = std::min(low.get(), step);
  Seconds& margin = forecast.margins.uncertainty;
  if (if_uncertain.valid()) margin = std::clamp(if_uncertain.get() - step, {}, shortest * 0.75);
  prediction.step_low = shortest - margin;
  prediction.step_high = std::max(high.get(), step) + margin;

  forecast.waits_for_other_ranks = waits_for_collective(program, prediction.timeline);
  forecast.caveats = std::move(changed.caveats);
  forecast.replicas = real(changed.machine.gpus) / machine_.gpus;
  forecast.machine = std::move(changed.machine);
  forecast.program = std::move(changed.program);
  forecast.model_uncertainty = std::max(of_changed_kernels, of_dispatch);
  forecast.trains = trains(sample_, job_);
  if (changed.memory) add_memory(*std::move(changed.memory), forecast);
  return forecast;
}

// The uncertainty counts even where another bottleneck hides it, since a further change may expose
// it.
TracedJob::Spread TracedJob::spread_of_one(const Choices& choices, const Forecast* known) const {
  {
    const std::scoped_lock lock(spreads_lock_);
    const auto found = std::ranges::find(spreads_, choices, &std::pair<Choices, Spread>::first);
    if (found != spreads_.end()) return found->second;
  }
  const Forecast simulated = known == nullptr ? simulate(choices) : Forecast{};
  const Forecast& forecast = known != nullptr ? *known : simulated;
  const StepRange range = range_of(forecast);
  const Spread spread{.below = 1 - range.if_fast() / range.step,
                      .above = range.if_slow() / range.step - 1,
                      .uncertainty = forecast.model_uncertainty.value};
  const std::scoped_lock lock(spreads_lock_);
  return spreads_.emplace_back(choices, spread).second;
}

// A change can hide the error of another, but a forecast that is further from the trace is never a
// surer one. So the range is at least the widest that the trace or any one change has from the
// machine, plus the changes' uncertainties added as squares.
void TracedJob::widen(const Choices& choices, Forecast& forecast) const {
  std::vector<Choices> parts{{}, {{}, choices.overrides}};
  for (const std::string& word : words_of(choices.changes))
    parts.push_back({parse_changes({&word, 1})});
  if (choices.overrides == Overrides{}) parts.erase(parts.begin());

  Spread widest;
  for (const Choices& part : parts) {
    const Spread spread = spread_of_one(part, part == choices ? &forecast : nullptr);
    widest = {.below = std::max(widest.below, spread.below),
              .above = std::max(widest.above, spread.above),
              .uncertainty = std::hypot(widest.uncertainty, spread.uncertainty)};
  }
  constexpr double most_below = 0.8;
  Prediction& prediction = forecast.prediction;
  const Seconds step = prediction.breakdown.step;
  const Seconds low = step * (1 - std::min(widest.below + widest.uncertainty, most_below));
  const Seconds high = step * (1 + widest.above + widest.uncertainty);
  forecast.margins.below = std::max(prediction.step_low - low, Seconds{});
  forecast.margins.above = std::max(high - prediction.step_high, Seconds{});
  prediction.step_low = prediction.step_low - forecast.margins.below;
  prediction.step_high += forecast.margins.above;
}

Forecast TracedJob::forecast(const Choices& choices) const {
  Forecast forecast = simulate(choices);
  widen(choices, forecast);
  return forecast;
}

std::optional<Forecast> TracedJob::rough_forecast(const Choices& choices) const {
  ChangedJob after = changed(choices);
  Forecast forecast{.machine = std::move(after.machine), .effects = std::move(after.effects)};
  forecast.prediction.breakdown.step = steady_step_time(after.program, after.retiming.timings);
  if (after.memory) forecast.allocator = {after.memory->peak(), after.memory->reserved};
  return forecast;
}

std::string TracedJob::summary() const {
  const TracedStep& first = sample_.steps.front();
  const std::string recorded = counted(std::ssize(steps_.steps), "step");
  if (sample_.steps.size() > 1) {
    return fmt::format("{}: {}; the forecast averages steps {} to {}", format_, recorded,
                       first.number, sample_.steps.back().number);
  }
  const std::string kernels = counted(first.kernels, "kernel");
  if (steps_.steps.size() == 1)
    return fmt::format("{}: step {}, with {}", format_, first.number, kernels);
  return fmt::format("{}: {}; the forecast uses step {}, with {}", format_, recorded, first.number,
                     kernels);
}

Seconds TracedJob::step_after(const Changes& changes) const {
  const ChangedJob after = changed({changes});
  return steady_step_time(after.program, after.retiming.timings);
}

}  // namespace stepcast
