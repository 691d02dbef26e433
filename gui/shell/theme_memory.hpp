#pragma once

#include <filesystem>

namespace stepcast {

// Sets the shade that the file remembers, if it remembers one.
void recall_shade(const std::filesystem::path& file);

// From dark to light or back. The file remembers it, unless its path is empty.
void switch_shade(const std::filesystem::path& file);

}  // namespace stepcast
