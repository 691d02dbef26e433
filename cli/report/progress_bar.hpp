#pragma once

#include <string>
#include <string_view>

namespace stepcast {

// On stderr: a bar that redraws itself on a terminal, and elsewhere a line for each stage.
class ProgressBar {
 public:
  ProgressBar();
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void show(std::string_view stage, double share_done);

 private:
  bool on_terminal_;
  std::string stage_;
};

}  // namespace stepcast
