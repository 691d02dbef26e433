#include "model/text/suggest.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "model/text/words.hpp"

namespace stepcast {
namespace {

// The fewest insertions, deletions and replacements that turn one word into the other.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string suggest(std::string_view word, std::span<const std::string_view> known) {
  const std::string typed = normalized(word);
  const auto distance = [&](std::string_view candidate) { return edit_distance(typed, candidate); };
  const std::string choices = fmt::format("{}", fmt::join(known, ", "));
  const auto nearest = std::ranges::min_element(known, {}, distance);
  if (nearest != known.end()) {
    const bool mistyped = distance(*nearest) <= std::max<std::size_t>(2, nearest->size() / 3);
    const bool extended = nearest->size() > 3 && typed.starts_with(*nearest);
    // A near word need not be a slip: fp16 is as near to fp32 as to bf16, and is neither.
    if (mistyped || extended) {
      return fmt::format("did you mean \"{}\"? The choices are {}", *nearest, choices);
    }
  }
  return "choose from " + choices;
}

}  // namespace stepcast
