#pragma once

#include <string>

namespace stepcast {

// What the parsers can hold.
constexpr std::size_t largest_file = std::size_t{2} << 30;

// Without a byte-order mark, and in UTF-8 if the mark was UTF-16's. Other bytes stay as they are.
std::string decoded(std::string bytes, const std::string& source);

// The file's content, decoded, or an InputError that says why not.
std::string read_file(const std::string& path);

}  // namespace stepcast
