// Trains a workload on the GPU, and saves what another framework needs to repeat the run: the
// first weights, each step's batches, and the losses. Each file holds raw fp32 values.
//
//   stepcast-training-log FOLDER STEPS WORKLOAD [KEY=VALUE...]
//
// With - for the folder, a language model trains on made-up text, and it prints the losses.

#include <fmt/format.h>

#include <filesystem>
#include <span>

#include "backend/executor.hpp"
#include "backend/measure.hpp"
#include "benchmarks/made_up_text.hpp"
#include "model/workload/training_step.hpp"
#include "sim/io/files.hpp"
#include "sim/lower.hpp"
#include "sim/session/input.hpp"

namespace stepcast {
namespace {

void save(const std::filesystem::path& file, std::span<const float> values) {
  write_file(file.string(),
             std::string(reinterpret_cast<const char*>(values.data()), values.size_bytes()));
}

// The inputs or the targets of all of a step's batches, end to end.
std::vector<float> read_all(const Tensors& tensors, const TrainingStep& step,
                            TensorId Batch::* part) {
  std::vector<float> all;
  for (const Batch& batch : step.batches) {
    const std::vector<float> values = tensors.read(batch.*part);
    all.insert(all.end(), values.begin(), values.end());
  }
  return all;
}

void log_training(const std::filesystem::path& folder, int steps, const Scenario& scenario) {
  if (folder == "-") {
    if (scenario.workload.vocabulary == 0) throw std::invalid_argument("give a language model");
    for (const float loss : losses_on_text(scenario.workload, steps, open_device()))
      fmt::print("{}\n", loss);
    return;
  }
  const TrainingStep step = expand(scenario.workload);
  const Program program =
      lower_unrolled(scenario.workload);  // a program from a file is never executed
  Executor executor(program, scenario.workload.seed, open_device());
  const Tensors& tensors = executor.tensors();
  for (std::size_t i = 0; i < step.trainables.size(); ++i)
    save(folder / fmt::format("weights.{}", i), tensors.read(step.trainables[i].weights));

  std::vector<float> losses;
  for (int i = 0; i < steps; ++i) {
    executor.run_step();
    save(folder / fmt::format("inputs.{}", i), read_all(tensors, step, &Batch::inputs));
    save(folder / fmt::format("targets.{}", i), read_all(tensors, step, &Batch::targets));
    losses.push_back(tensors.read(step.loss).front());
  }
  save(folder / "losses", losses);
}

}  // namespace
}  // namespace stepcast

int main(int count, char** words) try {
  using namespace stepcast;
  const std::vector<std::string> arguments(words + 1, words + count);
  if (arguments.size() < 3)
    throw std::invalid_argument("give FOLDER STEPS WORKLOAD [KEY=VALUE...]");
  Overrides overrides;
  for (const std::string& word : std::span(arguments).subspan(3))
    overrides.settings.push_back(parse_setting(word));
  const Scenario scenario = open_input(arguments[2], overrides).scenario;
  require_kernels(scenario.workload, {arguments[2]});
  if (scenario.workload.pipeline.copy_stream || scenario.workload.experiment)
    throw std::invalid_argument("give a workload that trains, with no copy stream");
  log_training(arguments[0], std::stoi(arguments[1]), scenario);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  std::fputs("\n", stderr);
  return 2;
}
