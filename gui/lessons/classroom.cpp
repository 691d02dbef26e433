#include "gui/lessons/classroom.hpp"

namespace stepcast {
std::vector<LessonEntry> list_lessons(const std::filesystem::path& /*folder*/) { return {}; }
std::filesystem::path find_lesson(const std::string& name, const std::filesystem::path& /*f*/) { return name; }
Classroom::Classroom(const std::filesystem::path& lesson) : path_(lesson) {}
void Classroom::skip_to(int /*step*/) {}
Polled Classroom::poll() { return Polled::idle; }
void draw_classroom(Classroom& /*classroom*/) {}
}  // namespace stepcast
