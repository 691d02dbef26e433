#include "cli/saved_calibration.hpp"

#include <cctype>
#include <filesystem>

#include "model/text/words.hpp"
#include "sim/trace/paths.hpp"

namespace stepcast {
namespace {

namespace fs = std::filesystem;

fs::path path_for(const std::string& card) {
  std::string name = normalized(card);
  for (char& letter : name) {
    if (std::isalnum(static_cast<unsigned char>(letter)) == 0) letter = '-';
  }
  return config_folder() / (name + ".yaml");
}

}  // namespace

std::optional<std::string> find_saved_calibration(const std::string& card) {
  std::error_code ignored;
  const fs::path path = path_for(card);
  return fs::exists(path, ignored) ? std::optional(path.string()) : std::nullopt;
}

std::string make_calibration_path(const std::string& card) {
  std::error_code ignored;  // writing the file will say what is wrong
  const fs::path path = path_for(card);
  fs::create_directories(path.parent_path(), ignored);
  return path.string();
}

}  // namespace stepcast
