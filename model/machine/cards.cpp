#include "model/machine/cards.hpp"

#include <algorithm>
#include <cctype>
#include <vector>

#include "model/machine/presets.hpp"
#include "model/text/words.hpp"

namespace stepcast {
namespace {

std::vector<std::string> words_in(std::string_view name) {
  std::vector<std::string> words(1);
  for (const char letter : normalized(name)) {
    if (std::isalnum(static_cast<unsigned char>(letter)) != 0) {
      words.back() += letter;
    } else {
      words.emplace_back();
    }
  }
  return words;
}

// The preset "a100-pcie" is for "NVIDIA A100 80GB PCIe", and "rtx4090" for "GeForce RTX 4090".
bool is_for(std::string_view preset, std::string_view card) {
  const std::vector<std::string> words = words_in(card);
  return std::ranges::all_of(words_in(preset), [&](const std::string& wanted) {
    const auto spell_it = [&](const auto& first, const auto& second) {
      return first + second == wanted;
    };
    return std::ranges::count(words, wanted) > 0 ||
           std::ranges::adjacent_find(words, spell_it) != words.end();
  });
}

}  // namespace

std::string preset_named_like(std::string_view card) {
  std::string longest;
  for (const Preset& preset : presets()) {
    if (preset.name.size() > longest.size() && is_for(preset.name, card)) longest = preset.name;
  }
  return longest;
}

Architecture architecture_of(int major, int minor) {
  using enum Architecture;
  if (major >= 12) return ada;  // Blackwell by name, but with Ada's kind of SM
  if (major >= 10) return blackwell;
  if (major == 8) return minor == 9 ? ada : ampere;
  if (major == 7) return minor == 5 ? turing : volta;
  return hopper;
}

}  // namespace stepcast
