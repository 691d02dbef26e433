#include "backend/dataset.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>

#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>
#include <set>
#include <utility>

#include "backend/host_values.hpp"
#include "benchmarks/made_up_text.hpp"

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

TEST_CASE("made-up text has a few common tokens, many rare ones, and pairs that recur") {
  constexpr int vocabulary = 1000;
  constexpr int length = 100'000;
  MadeUpText text(vocabulary);
  std::vector<int> counts(vocabulary);
  std::map<std::int64_t, int> after_a_rare_token;
  std::int64_t last = 0;
  for (int i = 0; i < length; ++i) {
    const std::int64_t token = text.next();
    ++counts.at(token);
    if (std::exchange(last, token) == 50) ++after_a_rare_token[token];
  }
  CHECK(std::reduce(counts.begin(), counts.begin() + 10) > length / 5);
  CHECK(std::ranges::count(counts, 0) < vocabulary / 50);
  CHECK(std::ranges::max(after_a_rare_token | std::views::values) > counts[50] / 10);
}

}  // namespace
}  // namespace stepcast
