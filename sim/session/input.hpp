#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/text/document.hpp"
#include "sim/ir/capture.hpp"

namespace stepcast {

// What the command line changes about an input. An empty name leaves that part as it is.
struct Overrides {
  std::string gpu;
  std::string host;
  std::vector<Setting> settings;

  std::vector<Setting> workload_settings() const;
  // For a command or an input that has no workload: throws an InputError if there are any.
  void refuse_workload_settings(const std::string& remedy) const;
  std::vector<std::string> files() const;  // of the GPU and the host, where those are no presets

  bool operator==(const Overrides&) const = default;
};

struct Input {
  Scenario scenario;               // with the overrides
  std::optional<Capture> capture;  // as it was recorded

  // False once the scenario is no longer the one that was measured.
  bool matches_capture() const { return capture && capture->scenario == scenario; }
};

Machine overridden(Machine machine, const Overrides& overrides);

// A workload, a capture or a saved prediction, told apart by content, and read once. A model's
// folder stands for its config.json.
class InputFile {
 public:
  explicit InputFile(const std::string& path);

  // A config is under that framework, unless a setting names another.
  Workload workload(const Overrides& overrides, FrameworkName for_config) const;
  // Under stepcast's own framework. A workload runs on the default preset, and the others on the
  // machine that they hold.
  Scenario scenario(const Overrides& overrides) const;
  // Of a model's config: those that its forecast depends on, with their values.
  std::vector<Setting> config_keys() const;

  const std::optional<Capture>& capture() const { return capture_; }
  const std::string& path() const { return path_; }

 private:
  std::string path_;
  std::string workload_text_;
  std::optional<Scenario> saved_;
  std::optional<Capture> capture_;
};

Input open_input(const std::string& path, const Overrides& overrides = {});

}  // namespace stepcast
