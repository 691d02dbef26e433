#pragma once

#include <string>
#include <string_view>

namespace stepcast {

// The file's content, decompressed if it is gzip, and decoded as read_file does.
std::string read_maybe_gzip(const std::string& path);

// Replaces the file all at once, or leaves it as it was. A name that ends in .gz is compressed.
void write_file(const std::string& path, std::string_view content);

// Fails now if write_file would, so that a long run is not lost to a mistyped folder.
void check_writable(const std::string& path);

}  // namespace stepcast
