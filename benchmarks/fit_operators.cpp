// Fits configs/frameworks/operators.yaml to traces of real jobs, and prints its values with their
// errors:  stepcast-fit-operators TRACE...

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <deque>
#include <map>

#include "model/cost/power.hpp"
#include "model/fit/least_squares.hpp"
#include "model/machine/machine_file.hpp"
#include "sim/import/dry/host_work.hpp"
#include "sim/import/dry/kernel_costs.hpp"
#include "sim/import/import.hpp"
#include "sim/import/lift/dependencies.hpp"
#include "sim/import/lift/host_clock.hpp"
#include "sim/import/lift/recorded_machine.hpp"
#include "sim/import/names.hpp"

namespace stepcast {
namespace {

// All runs of one kernel on the same operands, or of one call to a library.
struct Sample {
  OperatorCall call;
  std::size_t kernel{};
  const Gpu* gpu{};
  Seconds time;  // of them all
  double runs{};
};

struct TracedRun {
  Trace trace;
  Gpu gpu;
};

// The power limit leaves a training step about this share of the clock.
constexpr Share usual_clock{0.96};

using SampleKey = std::tuple<const TracedOperands*, const char*, const char*, double>;
using Samples = std::map<SampleKey, Sample>;

void add_samples(const TracedRun& recorded, std::vector<Samples>& by_row,
                 std::map<std::string, Samples>& by_library) {
  const OperatorModel& model = built_in_operator_model();
  for (const OperatorCall& call : operator_calls(recorded.trace)) {
    bool has_counted_library = false;
    for (std::size_t i = 0; i < call.kernels.size(); ++i) {
      const KernelLaunch& kernel = call.kernels[i];
      const KernelRule* row = row_of(call, kernel, model);
      if (kernel.name.starts_with("triton_") || call.operands->empty()) continue;
      Samples& samples =
          row != nullptr ? by_row[row - model.kernels.data()] : by_library[std::string(call.name)];
      const SampleKey key{call.operands, call.name.data(),
                          row != nullptr ? kernel.name.data() : nullptr,
                          row != nullptr ? kernel.blocks : 0};
      Sample& sample = samples.try_emplace(key, call, i, &recorded.gpu).first->second;
      sample.time += to_seconds(recorded.trace.timeline.events[kernel.event].length());
      if (row != nullptr || !std::exchange(has_counted_library, true)) ++sample.runs;
    }
  }
}

Costing costing_of(const Sample& sample) {
  return {built_in_operator_model(), built_in_pytorch_constants(), *sample.gpu};
}

// Weighted by time: the mean error, and the error of the sum.
std::string errors_of(const Samples& samples, const auto& time_of) {
  Seconds all;
  Seconds off;
  Seconds over;
  for (const auto& [key, sample] : samples) {
    const Seconds excess = time_of(sample) * sample.runs - sample.time;
    all += sample.time;
    off += abs(excess);
    over += excess;
  }
  return fmt::format("{} shapes, {}, error {:.0f}%, sum {:+.0f}%", samples.size(), to_text(all),
                     100 * (off / all), 100 * (over / all));
}

// Each unknown is a factor on the value that the model has now. A weak pull
// towards that value settles what the samples leave open.
std::vector<double> fitted_factors(std::size_t count, const auto& residuals_with) {
  return solve_for_factors({.residuals = residuals_with,
                            .lower = std::vector(count, -4.0),
                            .upper = std::vector(count, 4.0),
                            .inlier_scale = 1,
                            .pull = 0.01,
                            .step = 0.05});
}

void fit_row(const KernelRule& row, const Samples& samples) {
  const auto scaled = [&](const std::vector<double>& factors) {
    KernelRule trial = row;
    trial.instructions *= factors[0];
    trial.stalls *= factors[1];
    trial.set_up *= factors[2];
    return trial;
  };
  const auto time_by = [](const KernelRule& trial, const Sample& sample) {
    return native_cost(sample.call, sample.call.kernels[sample.kernel], trial, costing_of(sample))
        .total;
  };
  const Seconds all = sum_of(samples | std::views::values, &Sample::time);
  const KernelRule best = scaled(fitted_factors(3, [&](const std::vector<double>& factors) {
    return mapped(samples | std::views::values, [&](const Sample& sample) {
      return std::sqrt(sample.time / all) *
             std::log(time_by(scaled(factors), sample) * sample.runs / sample.time);
    });
  }));
  fmt::print("{} of {}: instructions: {:.3g}, stalls: {:.0f}, set_up: {:.0f}  # {}\n", row.kernel,
             row.op, best.instructions, best.stalls, best.set_up,
             errors_of(samples, [&](const Sample& sample) { return time_by(best, sample); }));
}

Seconds library_time(const Sample& sample) {
  const std::vector<Cost> costs = kernel_costs(sample.call, costing_of(sample));
  Seconds time;
  for (std::size_t i = 0; i < costs.size(); ++i) {
    if (row_of(sample.call, sample.call.kernels[i], built_in_operator_model()) == nullptr)
      time += costs[i].total;
  }
  return time;
}

void print_worst(const Samples& samples) {
  const auto off = [](const Sample* sample) {
    return abs(library_time(*sample) * sample->runs - sample->time);
  };
  const auto all =
      mapped(samples | std::views::values, [](const Sample& sample) { return &sample; });
  for (const Sample* sample : largest_first(all, off) | std::views::take(4)) {
    fmt::print(
        "  {} for {}: {}, {}\n", to_text(library_time(*sample)),
        to_text(sample->time / sample->runs), sample->call.operand(0).shapes[0],
        sample->call
            .operand(
                sample->call.aten->operands == AtenOperator::Operands::convolution_backward ? 2 : 1)
            .shapes[0]);
  }
}

// The CPU's time over some operators in a row, with the profiler and the launch calls taken out.
struct HostStretch {
  HostCounts counts;
  Seconds time;
};

// Stretches in which the CPU waited for the GPU are left out.
void add_stretches(const Trace& trace, std::vector<HostStretch>& stretches) {
  constexpr std::size_t scopes_in_stretch = 60;
  constexpr Nanoseconds longest_call{60'000};
  const std::vector<HostCounts> counts = host_work_in(trace);
  std::vector<LaneId> threads;
  for (const Scope& scope : trace.scopes) {
    if (scope.kind == Scope::Kind::op && !contains(threads, scope.lane))
      threads.push_back(scope.lane);
  }
  HostClock clock(trace, {trace.scopes.front().start, trace.scopes.back().end}, threads, {});
  clock.take_profiler_out(Dependencies(trace).usual_launch(), built_in_pytorch_constants());

  for (std::size_t first = 0; first + scopes_in_stretch < counts.size();
       first += scopes_in_stretch) {
    const Interval window{trace.scopes[first].start, trace.scopes[first + scopes_in_stretch].start};
    HostStretch stretch{.time = to_seconds(clock.length(window))};
    for (const HostCounts& each : std::span(counts).subspan(first, scopes_in_stretch)) {
      for (const HostWork work : enum_values<HostWork>()) stretch.counts[work] += each[work];
    }
    bool has_waited = false;
    for (const Event& call : starting_in(trace.timeline.events, window)) {
      has_waited |= !call.on_gpu() && call.length() > longest_call;
      if (call.kind == EventKind::launch_call)
        stretch.time = stretch.time - built_in_operator_model().launch;
    }
    if (!has_waited) stretches.push_back(stretch);
  }
}

void fit_host(const std::vector<HostStretch>& stretches) {
  const auto& host = built_in_operator_model().host;
  const Seconds mean = sum_of(stretches, &HostStretch::time) / real(stretches.size());
  const std::vector<double> factors =
      fitted_factors(enum_count<HostWork>(), [&](const std::vector<double>& trial) {
        return mapped(stretches, [&](const HostStretch& stretch) {
          Seconds time;
          for (std::size_t i = 0; i < trial.size(); ++i)
            time += host.values[i] * (trial[i] * stretch.counts.values[i]);
          return (time - stretch.time) / mean;
        });
      });
  for (std::size_t i = 0; i < factors.size(); ++i)
    fmt::print("{}: {}\n", enum_names<HostWork>()[i], to_text(host.values[i] * factors[i]));
}

void fit(std::span<char*> paths) {
  const OperatorModel& model = built_in_operator_model();
  std::deque<TracedRun> all;
  std::vector<Samples> by_row(model.kernels.size());
  std::map<std::string, Samples> by_library;
  std::vector<HostStretch> stretches;
  for (const char* path : paths) {
    Trace trace = import_trace(path);
    const Gpu gpu = throttled(gpu_of(trace.devices.at(0)), usual_clock);
    add_samples(all.emplace_back(std::move(trace), gpu), by_row, by_library);
    add_stretches(all.back().trace, stretches);
  }
  for (std::size_t i = 0; i < by_row.size(); ++i) {
    if (!by_row[i].empty()) fit_row(model.kernels[i], by_row[i]);
  }
  for (const auto& [name, samples] : by_library) {
    fmt::print("{}  # {}\n", name, errors_of(samples, library_time));
    print_worst(samples);
  }
  fit_host(stretches);
}

}  // namespace
}  // namespace stepcast

int main(int argc, char** argv) try {
  stepcast::fit(std::span(argv, argc).subspan(1));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
