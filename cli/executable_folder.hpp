#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace stepcast {

// The folder that holds the three executables. Their data is in ../share/stepcast.
std::filesystem::path executable_folder(const std::string& started_as);

// The same on a system with no /proc: where a shell with this PATH would have found the program.
std::filesystem::path folder_of_command(const std::string& command, std::string_view search_path);

}  // namespace stepcast
