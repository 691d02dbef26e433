#include "sim/session/choices.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

namespace stepcast {
namespace {

std::string quoted(const std::string& word) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("+,-./:=@_").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string text = "'";
  for (const char letter : word) text += letter == '\'' ? R"('\'')" : std::string(1, letter);
  return text + "'";
}

}  // namespace

void Choices::set(const std::string& key, std::string value) {
  // A key may have been given several times, and the last one holds.
  std::vector<Setting>& settings = overrides.settings;
  const auto place = std::ranges::find(settings, key, &Setting::key) - settings.begin();
  Setting setting{key, std::move(value)};
  unset(setting.key);
  settings.insert(settings.begin() + place, std::move(setting));
}

void Choices::unset(std::string_view key) {
  std::erase_if(overrides.settings, [&](const Setting& setting) { return setting.key == key; });
}

std::vector<std::string> flags_of(const Choices& choices) {
  std::vector<std::string> flags;
  const auto add = [&](const char* flag, const std::string& value) {
    if (!value.empty()) flags.insert(flags.end(), {flag, value});
  };
  add("--gpu", choices.overrides.gpu);
  add("--host", choices.overrides.host);
  for (const Setting& setting : choices.overrides.settings) add("--set", setting.text());
  for (const std::string& word : words_of(choices.changes)) add("--what-if", word);
  return flags;
}

std::string shell_line(std::span<const std::string> words) {
  return fmt::to_string(fmt::join(words | std::views::transform(quoted), " "));
}

}  // namespace stepcast
