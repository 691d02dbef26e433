#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "gui/state/task.hpp"

namespace stepcast {

struct LessonEntry {
  std::string name;   // of its file, less ".yaml"
  std::string title;
  std::filesystem::path path;
};

// The lessons in a folder, in teaching order. One that cannot be read is listed by its name.
std::vector<LessonEntry> list_lessons(const std::filesystem::path& folder);

// A lesson's name in that folder, or a file's path. Throws an InputError that lists the names.
std::filesystem::path find_lesson(const std::string& name_or_path, const std::filesystem::path& folder);

// One lesson, and how far the learner has come.
class Classroom {
 public:
  // Throws an InputError if the file is wrong.
  explicit Classroom(const std::filesystem::path& lesson);

  const std::filesystem::path& path() const { return path_; }
  const std::string& title() const { return title_; }

  // Opens that step, counted from 1, with its question answered: for a picture.
  void skip_to(int step);

  // Busy while the playhead moves.
  Polled poll();

 private:
  std::filesystem::path path_;
  std::string title_;
};

// Fills what is left of the backdrop with cards.
void draw_classroom(Classroom& classroom);

}  // namespace stepcast
