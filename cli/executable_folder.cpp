#include "cli/executable_folder.hpp"

#include <unistd.h>

#include <cstdlib>
#include <ranges>

#include "model/error.hpp"

namespace stepcast {

namespace fs = std::filesystem;

fs::path executable_folder(const std::string& started_as) {
  std::error_code no_proc;
  const fs::path own = fs::read_symlink("/proc/self/exe", no_proc);
  if (!no_proc) return own.parent_path();
  const char* search_path = std::getenv("PATH");
  return folder_of_command(started_as, search_path != nullptr ? search_path : "");
}

fs::path folder_of_command(const std::string& command, std::string_view search_path) {
  if (command.find('/') != std::string::npos) return fs::weakly_canonical(command).parent_path();
  for (const auto folder : std::views::split(search_path, ':')) {
    const fs::path program = fs::path(folder.begin(), folder.end()) / command;
    if (access(program.c_str(), X_OK) == 0) return fs::canonical(program).parent_path();
  }
  throw UnavailableError(command + " cannot find its own folder; start it by its full path");
}

}  // namespace stepcast
