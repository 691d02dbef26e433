#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <tuple>

namespace stepcast {

// Notices that a file has been saved, in place or by renaming another over it.
class FileWatch {
 public:
  explicit FileWatch(std::filesystem::path path);

  // A missing file has not changed: an editor may be half way through replacing it.
  bool has_changed() const;
  void catch_up() { seen_ = stamp(); }

 private:
  using Stamp = std::tuple<std::filesystem::file_time_type, std::int64_t, std::uint64_t>;
  std::optional<Stamp> stamp() const;

  std::filesystem::path path_;
  std::optional<Stamp> seen_;
};

}  // namespace stepcast
