#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "gui/state/study.hpp"

namespace stepcast {

// All that is open. Each study keeps its own changes and its own view.
struct Workbench {
  std::vector<Study> studies;  // never empty
  std::size_t chosen = 0;

  Study& current() { return studies[chosen]; }
};

// Reads and predicts every input, so that a bad one is reported before any window opens.
Workbench open_workbench(std::span<const std::string> paths, const Overrides& overrides = {});

// What opens when no input is named: the example captures, or with none the example workload.
std::vector<std::string> example_inputs(const std::filesystem::path& examples);

}  // namespace stepcast
