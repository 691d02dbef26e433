#include "gui/shell/workbench.hpp"

#include <algorithm>
#include <cassert>

namespace stepcast {

namespace fs = std::filesystem;

Workbench open_workbench(std::span<const std::string> paths, const Overrides& overrides) {
  assert(!paths.empty());
  Workbench workbench;
  for (const std::string& path : paths) {
    workbench.studies.emplace_back(fs::path(path).filename().string(), open_input(path, overrides));
  }
  return workbench;
}

std::vector<std::string> example_inputs(const fs::path& examples) {
  std::vector<std::string> captures;
  std::error_code no_such_folder;
  for (const auto& entry : fs::directory_iterator(examples / "captures", no_such_folder)) {
    if (entry.path().string().ends_with(".json.gz")) captures.push_back(entry.path().string());
  }
  if (captures.empty()) return {(examples / "mlp.yaml").string()};

  // The plain loop comes first: the others are its remedies.
  std::ranges::sort(captures, {}, [](const std::string& path) {
    return std::pair{fs::path(path).filename() != "mlp.json.gz", path};
  });
  return captures;
}

}  // namespace stepcast
