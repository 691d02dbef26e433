#pragma once

#include <charconv>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace stepcast {

// Without the spaces at either end.
std::string trimmed(std::string_view text);

// Trimmed, with ASCII letters in lower case.
std::string normalized(std::string_view text);

// Into trimmed pieces, at each separator where `parts(piece so far, rest)` holds.
std::vector<std::string> split(std::string_view text, char separator, const auto& parts) {
  std::vector<std::string> pieces{""};
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == separator && parts(pieces.back(), text.substr(i + 1))) {
      pieces.emplace_back();
    } else {
      pieces.back() += text[i];
    }
  }
  for (std::string& piece : pieces) piece = trimmed(piece);
  return pieces;
}

inline std::vector<std::string> split(std::string_view text, char separator) {
  return split(text, separator, [](auto&&...) { return true; });
}

// Empty text has none.
std::vector<std::string_view> lines_of(std::string_view text);

// Nothing unless the whole text is such a number. A floating-point one may be infinite, or NaN.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const auto [stop, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (failure != std::errc{} || stop != text.data() + text.size()) return std::nullopt;
  return number;
}

struct TextHash : std::hash<std::string_view> {
  using is_transparent = void;  // NOLINT(readability-identifier-naming): the library's name
};

// It is searched with a view, and so with no copy of the key.
template <class Value>
using TextMap = std::unordered_map<std::string, Value, TextHash, std::equal_to<>>;

}  // namespace stepcast
