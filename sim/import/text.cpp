#include "sim/import/text.hpp"

#include <simdjson.h>

#include <algorithm>
#include <bit>
#include <optional>

#include "model/text/printable.hpp"

namespace stepcast {
namespace {

// The backslashes of C:\temp\new.py would all pass for escapes.
bool starts_with_bare_drive(std::string_view text) {
  return text.size() > 3 && text.substr(1, 2) == ":\\" && text[3] != '\\' && text[3] != '"';
}

// Nothing unless the text is the inside of a valid JSON string.
std::optional<std::string> parsed(const std::string& text) {
  simdjson::dom::parser parser;
  std::string_view meaning;
  if (parser.parse('"' + text + '"').get(meaning) != simdjson::SUCCESS) return {};
  return std::string(meaning);
}

std::string valid_utf8(std::string_view bytes, FaultSet& faults) {
  if (simdjson::validate_utf8(bytes)) return std::string(bytes);
  faults.add(Fault::invalid_utf8);
  std::string text;
  while (!bytes.empty()) {
    const int length = std::max(1, std::countl_one(static_cast<unsigned char>(bytes.front())));
    const std::string_view character = bytes.substr(0, length);
    const bool valid = simdjson::validate_utf8(character);
    text += valid ? character : "\uFFFD";
    bytes.remove_prefix(valid ? character.size() : 1);
  }
  return text;
}

}  // namespace

std::string as_utf8(std::string_view bytes, FaultSet& faults) {
  if (std::ranges::any_of(bytes, is_control)) faults.add(Fault::control_character);
  return printable(valid_utf8(bytes, faults));
}

std::string unescaped(std::string_view written, FaultSet& faults) {
  std::string text = as_utf8(written, faults);
  if (text.find('\\') == std::string::npos) return text;
  // A writer that left one thing unescaped left them all: the \t of \Users\train.py is no tab.
  if (const auto meaning = parsed(text); meaning && !starts_with_bare_drive(text))
    return as_utf8(*meaning, faults);
  faults.add(Fault::bare_backslash);
  return text;
}

}  // namespace stepcast
