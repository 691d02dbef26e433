#pragma once

// The backend's own data is four batches, which a language model soon learns by heart. This never
// repeats, and its loss levels off well above zero, as real text's does.

#include <cmath>
#include <vector>

#include "backend/executor.hpp"
#include "backend/kernels/random.hpp"
#include "model/workload/training_step.hpp"
#include "sim/lower.hpp"

namespace stepcast {

// Tokens are as frequent as Zipf's law has them. Half of them are instead one of four that the
// token before is followed by, and an eighth repeat the token before that.
class MadeUpText {
 public:
  explicit MadeUpText(std::int64_t vocabulary) : vocabulary_(vocabulary) {}

  std::int64_t next() {
    const std::uint64_t choice = random_bits(0, ++place_) % 8;
    std::int64_t token = choice < 4 ? by_zipf(1, 4 * last_ + choice) : by_zipf(2, place_);
    if (choice == 4) token = before_last_;
    before_last_ = last_;
    return last_ = token;
  }

 private:
  std::int64_t by_zipf(std::uint64_t seed, std::uint64_t place) const {
    const double share = (random_uniform(seed, place) + 1) / 2;
    return static_cast<std::int64_t>(std::pow(real(vocabulary_), share)) - 1;
  }

  std::int64_t vocabulary_;
  std::uint64_t place_ = 0;
  std::int64_t last_ = 0;
  std::int64_t before_last_ = 0;
};

// Each step's, for a language model that learns to tell the next token.
inline std::vector<float> losses_on_text(const Workload& workload, int steps,
                                         const Device& device) {
  const TrainingStep step = expand(workload);
  const Program program = lower_unrolled(workload);
  const CommandList commands = flattened(program.cycle);
  Executor executor(program, workload.seed, device);
  MadeUpText text(workload.vocabulary);
  std::vector<float> losses;
  while (std::ssize(losses) < steps) {
    while (commands[executor.next_command()].phase != Phase::forward) executor.run_next_command();
    for (const Batch& batch : step.batches) {
      std::vector<float> tokens(program.tensors[batch.inputs].elements() + 1);
      for (float& token : tokens) token = static_cast<float>(text.next());
      executor.tensors().write(batch.inputs, std::span(tokens).first(tokens.size() - 1));
      executor.tensors().write(batch.targets, std::span(tokens).subspan(1));
    }
    executor.run_step();
    losses.push_back(executor.tensors().read(step.loss).front());
  }
  return losses;
}

}  // namespace stepcast
