#include "backend/dataset.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "backend/kernels/random.hpp"

namespace stepcast {

Dataset::Dataset(std::uint64_t seed, std::int64_t features, std::int64_t outputs,
                 std::int64_t vocabulary)
    : seed_(random_bits(seed, 0)), features_(features), vocabulary_(vocabulary) {
  const std::uint64_t mix_seed = random_bits(seed, 1);
  const auto any_feature = [&](std::int64_t position) {
    return static_cast<std::int64_t>(random_bits(mix_seed, position) % features);
  };
  for (std::int64_t output = 0; output < outputs; ++output) {
    const float angle = std::numbers::pi_v<float> * random_uniform(mix_seed, 3 * output + 2);
    mixes_.push_back(
        {any_feature(3 * output), any_feature(3 * output + 1), std::cos(angle), std::sin(angle)});
  }
}

std::uint64_t Dataset::seed_of_token(std::int64_t row) const {
  return random_bits(~seed_, static_cast<std::uint64_t>(inputs(row).front()));
}

std::vector<float> Dataset::inputs(std::int64_t row) const {
  if (vocabulary_ > 0) return {static_cast<float>(random_bits(seed_, row) % vocabulary_)};
  std::vector<float> values(features_);
  for (std::int64_t i = 0; i < features_; ++i) {
    values[i] = std::numbers::sqrt3_v<float> * random_uniform(seed_, row * features_ + i);
  }
  return values;
}

std::vector<float> Dataset::targets(std::int64_t row) const {
  std::vector<float> values(mixes_.size());
  if (vocabulary_ > 0) {
    const std::uint64_t seed = seed_of_token(row);
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = std::numbers::sqrt3_v<float> * random_uniform(seed, i);
    return values;
  }
  const std::vector<float> x = inputs(row);
  std::ranges::transform(mixes_, values.begin(), [&](const Mix& mix) {
    return mix.angle_cosine * x[mix.first] + mix.angle_sine * x[mix.second];
  });
  return values;
}

std::vector<float> Dataset::label(std::int64_t row) const {
  // A head's outputs beyond the vocabulary are padding.
  if (vocabulary_ > 0)
    return {static_cast<float>(seed_of_token(row) %
                               std::min<std::uint64_t>(vocabulary_, mixes_.size()))};
  const std::vector<float> values = targets(row);
  return {static_cast<float>(std::ranges::max_element(values) - values.begin())};
}

}  // namespace stepcast
