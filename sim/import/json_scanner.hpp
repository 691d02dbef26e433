#pragma once

#include <bit>
#include <cstring>
#include <optional>
#include <string_view>
#include <utility>

#include "model/units.hpp"
#include "sim/import/faults.hpp"

namespace stepcast {

// Thrown where the text ends, or is beyond repair.
struct BrokenJson {};

// Reads JSON as profilers write it. They paste names and values in with no escaping, so a
// conforming parser refuses real traces; and a parser that wants the whole document cannot stream.
// It copies and converts nothing: values come out as the text that they were written in.
class JsonScanner {
 public:
  // A zero byte must follow the text.
  explicit JsonScanner(std::string_view text)
      : begin_(text.data()), at_(begin_), end_(begin_ + text.size()) {}

  // The next character that is not a space; zero at the end.
  char peek() {
    at_ = after_space(at_);
    return *at_;
  }

  // Calls `on_member(key)`, which must read the member's value, for each of an object's members.
  void object(const auto& on_member) {
    container('{', '}', [&] {
      const std::string_view name = key();
      if (const char next = peek(); next == ',' || next == '}') {
        faults_.add(Fault::missing_value);
      } else {
        on_member(name);
      }
    });
  }

  // Calls `on_item()`, which must read the item, for each of an array's items.
  void array(const auto& on_item) { container('[', ']', on_item); }

  // Reads any value. A string comes without its quotes but with its escapes, and null is empty.
  std::string_view value() {
    const char first = peek();
    if (first == '"') return string();
    if (first == '[' || first == '{') return nested();
    const char* last = at_;
    while (is_numeric(*last)) ++last;
    if (*last != ',' || last == at_) return word();
    return {std::exchange(at_, last), last};
  }

  std::size_t position() const { return at_ - begin_; }
  FaultSet faults() const { return faults_; }

  static bool is_space(char c) { return c != '\0' && static_cast<unsigned char>(c) <= ' '; }

 private:
  static bool is_numeric(char c) { return c >= '-' && c <= '9'; }
  static const char* after_space(const char* at) {
    while (is_space(*at)) ++at;
    return at;
  }

  void container(char opening, char closing, const auto& on_element) {
    constexpr int deepest = 100;
    if (peek() != opening || ++depth_ > deepest) throw BrokenJson();
    ++at_;
    const char outer = closing_;
    closing_ = closing;
    for (int commas_due = 0;; commas_due = 1) {
      int commas = 0;
      for (; peek() == ','; ++at_) ++commas;
      const bool ends = *at_ == closing;
      if (commas > (ends ? 0 : commas_due)) faults_.add(Fault::stray_punctuation);
      if (ends) break;
      if (commas < commas_due) faults_.add(Fault::missing_comma);
      on_element();
    }
    ++at_;
    --depth_;
    closing_ = outer;
  }

  // The next quote, or the end.
  const char* find_quote(const char* from) const {
    // Most strings are too short to repay a call of memchr, so the first bytes go eight at a time.
    static_assert(std::endian::native == std::endian::little);
    constexpr std::uint64_t ones = 0x0101'0101'0101'0101;
    for (int words = 0; words < 3 && end_ - from >= 8; ++words, from += 8) {
      std::uint64_t bytes = 0;
      std::memcpy(&bytes, from, sizeof bytes);
      bytes ^= ones * '"';
      if (const std::uint64_t zeros = (bytes - ones) & ~bytes & (ones << 7))
        return from + std::countr_zero(zeros) / 8;
    }
    const void* quote = std::memchr(from, '"', end_ - from);
    return quote ? static_cast<const char*>(quote) : end_;
  }

  std::string_view key() {
    if (*at_ != '"') throw BrokenJson();
    const char* first = at_ + 1;
    const char* quote = find_quote(first);
    if (quote == end_ || quote[1] != ':') return unusual_key();
    at_ = quote + 2;
    return {first, quote};
  }

  std::string_view unusual_key();
  std::string_view string();
  std::string_view word();
  std::string_view nested();
  void accept_bare(const char* quote);
  bool closes_string(const char* quote) const;
  bool starts_key(const char* at) const;

  const char* begin_;
  const char* at_;
  const char* end_;
  char closing_ = '}';  // of the innermost container
  int depth_ = 0;
  FaultSet faults_;
};

// These give nothing for text that is not such a number.
std::optional<std::int64_t> to_integer(std::string_view text);
std::optional<double> to_number(std::string_view text);

// Exact, where a double would round the time since 1970 to a quarter of a microsecond.
std::optional<Nanoseconds> from_microseconds(std::string_view text);

}  // namespace stepcast
