#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace stepcast {

struct LessonEntry {
  std::string name;  // of its file, less ".yaml"
  std::string title;
  std::filesystem::path path;
};

// The lessons in a folder, in teaching order. One that cannot be read is listed by its name.
std::vector<LessonEntry> list_lessons(const std::filesystem::path& folder);

// A lesson's name in that folder, or a file's path. Throws an InputError that lists the names.
std::filesystem::path find_lesson(const std::string& name_or_path,
                                  const std::filesystem::path& folder);

}  // namespace stepcast
