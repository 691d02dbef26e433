#include "gui/shell/file_watch.hpp"

#include <sys/stat.h>

namespace stepcast {

FileWatch::FileWatch(std::filesystem::path path) : path_(std::move(path)), seen_(stamp()) {}

bool FileWatch::has_changed() const {
  const std::optional<Stamp> now = stamp();
  return now && now != seen_;
}

std::optional<FileWatch::Stamp> FileWatch::stamp() const {
  struct stat facts{};
  if (stat(path_.c_str(), &facts) != 0 || !S_ISREG(facts.st_mode)) return std::nullopt;
  std::error_code ignored;
  return Stamp{std::filesystem::last_write_time(path_, ignored), facts.st_size, facts.st_ino};
}

}  // namespace stepcast
