#pragma once

#include <cstdint>
#include <vector>

namespace stepcast {

// Seeded data that a model can learn. Inputs are independent, with a variance of one. Each output
// is a fixed mix of two inputs, and a row's label is its largest output.
// With a vocabulary, an input is any one token, which alone decides its outputs and its label.
class Dataset {
 public:
  // Steps take these in turn. They are made beforehand, so that making one costs a step exactly
  // the time that its workload gives.
  static constexpr int batches = 4;

  Dataset(std::uint64_t seed, std::int64_t features, std::int64_t outputs,
          std::int64_t vocabulary = 0);

  std::vector<float> inputs(std::int64_t row) const;
  std::vector<float> targets(std::int64_t row) const;
  std::vector<float> label(std::int64_t row) const;

 private:
  struct Mix {
    std::int64_t first;
    std::int64_t second;
    float angle_cosine;
    float angle_sine;
  };

  std::uint64_t seed_of_token(std::int64_t row) const;

  std::uint64_t seed_;
  std::int64_t features_;
  std::int64_t vocabulary_;
  std::vector<Mix> mixes_;  // one for each output
};

}  // namespace stepcast
