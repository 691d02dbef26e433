#pragma once

#include <string>

namespace stepcast {

// Throws an InputError if the content is more than the parsers can hold.
void check_size(const std::string& content, const std::string& source);

// Without a byte-order mark, and in UTF-8 if the mark was UTF-16's. Other bytes stay as they are.
std::string decoded(std::string bytes, const std::string& source);

// The file's content, decoded, or an InputError that says why not.
std::string read_file(const std::string& path);

}  // namespace stepcast
