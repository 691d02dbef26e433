#pragma once

#include <string>
#include <string_view>

namespace stepcast {

// With a space for each control character, which could command a terminal. The text is UTF-8.
std::string printable(std::string_view text);

// The same, but it keeps line breaks.
std::string printable_lines(std::string_view text);

bool is_control(char letter);

}  // namespace stepcast
