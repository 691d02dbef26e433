// Fits the costs of stepcast's attention and of its fused cross-entropy to the kernels that
// "stepcast validate -o" saved:  stepcast-fit-transformer RESULTS
// A step's clock depends on those costs, so put the values in, and run it again until they stay.

#include <fmt/format.h>

#include <cmath>
#include <stdexcept>

#include "model/cost/attention.hpp"
#include "model/cost/power.hpp"
#include "model/cost/streaming.hpp"
#include "model/fit/least_squares.hpp"
#include "model/ops/row_wise.hpp"
#include "model/text/read_file.hpp"
#include "sim/io/trials_file.hpp"
#include "sim/lower.hpp"
#include "sim/predict.hpp"

namespace stepcast {
namespace {

struct Sample {
  Op op;
  Gpu gpu;  // at its step's clock
  Seconds predicted;
  Seconds measured;
};

std::vector<Sample> samples_of(const Trials& trials, const auto& is_wanted) {
  std::vector<Sample> samples;
  for (const Trial& trial : trials.trials) {
    const Program program = lower_unrolled(trial.workload);
    const CommandList commands = flattened(program.cycle);
    const LaunchCosts costs = predict(program, trials.machine).costs;
    for (std::size_t i = 0; i < costs.size(); ++i) {
      const std::optional<Cost>& cost = costs[i];
      const Command& command = commands[i];
      if (!cost || !is_wanted(launch_of(command).op.work)) continue;
      samples.push_back({launch_of(command).op, throttled(trials.machine.gpu, cost->clock),
                         cost->total, trial.kernels.at(command.name)});
    }
  }
  return samples;
}

using Factors = std::vector<double>;

// `time_with` costs a kernel on its own. What its step adds to that is kept as a ratio.
Factors fit(std::string_view name, const std::vector<Sample>& samples, std::size_t count,
            const auto& time_with) {
  const Factors unchanged(count, 1);
  const auto residuals = [&](const Factors& factors) {
    return mapped(samples, [&](const Sample& sample) {
      const double change = time_with(factors, sample) / time_with(unchanged, sample);
      return std::log(sample.predicted * change / sample.measured);
    });
  };
  const auto percent_off = [&](const Factors& factors) {
    const auto error_of = [](double residual) { return std::abs(std::expm1(residual)); };
    return 100 * sum_of(residuals(factors), error_of) / real(samples.size());
  };
  Factors best = solve_for_factors({.residuals = residuals,
                                    .lower = std::vector(count, -2.0),
                                    .upper = std::vector(count, 2.0),
                                    .inlier_scale = 0.1,
                                    .pull = 0.1,
                                    .step = 0.02});
  fmt::print("{}: {} kernels are {:.1f}% off, and {:.1f}% with these\n", name, samples.size(),
             percent_off(unchanged), percent_off(best));
  return best;
}

// Calls visit(name, value) for each constant.
void for_each_value(OwnAttentionConstants& constants, const auto& visit) {
  visit("startups", constants.startups);
  visit("warp_group_rate", constants.warp_group_rate.value);
  visit("lone_instruction", constants.lone_instruction.value);
  visit("contention", constants.contention.value);
  visit("block_latency", constants.block_latency.value);
  visit("own_rows", constants.own_rows.value);
  visit("own_column", constants.own_column.value);
  visit("load_sharing", constants.load_sharing);
}

void fit_attention(const Trials& trials) {
  const auto scaled = [](const Factors& factors) {
    OwnAttentionConstants constants;
    auto factor = factors.begin();
    for_each_value(constants, [&](std::string_view, double& value) { value *= *factor++; });
    return constants;
  };
  const auto samples = samples_of(trials, [](const Work& work) { return work.is<Attention>(); });
  constexpr std::size_t count = sizeof(OwnAttentionConstants) / sizeof(double);
  OwnAttentionConstants best =
      scaled(fit("Attention", samples, count, [&](const Factors& factors, const Sample& sample) {
        const Attention& work = *sample.op.work.get_if<Attention>();
        return own_attention_cost(work, sample.op.dtype, sample.gpu, {}, scaled(factors)).total;
      }));
  for_each_value(
      best, [](std::string_view name, double value) { fmt::print("  {} {:.4g}\n", name, value); });
}

void fit_cross_entropy(const Trials& trials) {
  const auto samples = samples_of(trials, [](const Work& work) {
    const auto* rows = work.get_if<RowWise>();
    return rows != nullptr && rows->function == RowWise::Function::cross_entropy_and_gradient;
  });
  const Factors best =
      fit("Cross-entropy", samples, 2, [](const Factors& factors, const Sample& sample) {
        StreamingKernel kernel =
            kernel_of(*sample.op.work.get_if<RowWise>(), sample.op, sample.gpu);
        kernel.instructions *= factors[0];
        kernel.stalls = kernel.stalls * factors[1];
        return streaming_cost(kernel, sample.gpu, {}).total;
      });
  fmt::print("  instructions × {:.2f}, stalls × {:.2f}\n", best[0], best[1]);
}

}  // namespace
}  // namespace stepcast

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("give one file of validation results");
  const stepcast::Trials trials = stepcast::read_trials(stepcast::read_file(argv[1]), argv[1]);
  stepcast::fit_attention(trials);
  stepcast::fit_cross_entropy(trials);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
