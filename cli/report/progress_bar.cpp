#include "cli/report/progress_bar.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace stepcast {
namespace {

constexpr int width = 30;
constexpr const char* clear_line = "\r\033[K";

}  // namespace

ProgressBar::ProgressBar() : on_terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  if (on_terminal_) std::fputs(clear_line, stderr);
}

void ProgressBar::show(std::string_view stage, double share_done) {
  if (on_terminal_) {
    const std::string bar(std::clamp(static_cast<int>(share_done * width), 0, width), '#');
    fmt::print(stderr, "{}[{:<{}}] {:3.0f}% {}", clear_line, bar, width, 100 * share_done, stage);
  } else if (stage != stage_) {
    fmt::print(stderr, "{}\n", stage);
  }
  stage_ = stage;
}

}  // namespace stepcast
