#pragma once

#include <span>
#include <string>
#include <string_view>

namespace stepcast {

// The remedy for a word that is not one of `known`: `did you mean "relu"?` when one is near,
// and the list to choose from.
std::string suggest(std::string_view word, std::span<const std::string_view> known);

}  // namespace stepcast
