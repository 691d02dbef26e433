#include "backend/dataset.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>

#include <algorithm>
#include <map>
#include <set>

#include "backend/host_values.hpp"

namespace stepcast {
namespace {

TEST_CASE("the data follows from the seed alone") {
  CHECK(Dataset(1, 8, 4).targets(3) == Dataset(1, 8, 4).targets(3));
  CHECK(Dataset(1, 8, 4).inputs(3) != Dataset(2, 8, 4).inputs(3));
  CHECK(Dataset(1, 8, 4).inputs(3) != Dataset(1, 8, 4).inputs(4));
}

TEST_CASE("inputs have a mean of zero and a variance of one") {
  constexpr int count = 100'000;
  double sum = 0;
  double squares = 0;
  for (const double value : Dataset(1, count, 1).inputs(0)) {
    sum += value;
    squares += value * value;
  }
  CHECK_THAT(sum / count, Catch::Matchers::WithinAbs(0, 0.02));
  CHECK_THAT(squares / count, Catch::Matchers::WithinAbs(1, 0.02));
}

TEST_CASE("a label names its row's largest target, and every class occurs") {
  const Dataset data(1, 64, 5);
  std::set<float> labels;
  for (int row = 0; row < 200; ++row) {
    const float label = *labels.insert(data.label(row).front()).first;
    const std::vector<float> targets = data.targets(row);
    CHECK(targets.at(static_cast<std::size_t>(label)) == std::ranges::max(targets));
  }
  CHECK(labels.size() == 5);
}

TEST_CASE("tokens and their labels stay within the vocabulary, and a token decides its label") {
  const Dataset data(1, 1, 128, 5);
  std::map<float, float> labels;
  for (int row = 0; row < 200; ++row) {
    const float label = data.label(row).front();
    CHECK(labels.emplace(data.inputs(row).front(), label).first->second == label);
    CHECK(label < 5);
  }
  CHECK(labels.size() == 5);
  CHECK(labels.rbegin()->first == 4);
}

TEST_CASE("bf16 keeps eight bits, rounding to the nearest") {
  std::vector<std::byte> bytes(4);
  encode(std::vector{257.5F, -1.5F}, DType::bf16, bytes.data());
  CHECK(decode(bytes, DType::bf16) == std::vector{258.0F, -1.5F});
}

}  // namespace
}  // namespace stepcast
