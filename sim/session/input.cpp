#include "sim/session/input.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/files/input_paths.hpp"
#include "model/files/open_file.hpp"
#include "model/machine/machine_file.hpp"
#include "model/machine/presets.hpp"
#include "model/text/read_file.hpp"
#include "model/workload/model_config.hpp"
#include "model/workload/repeats.hpp"
#include "model/workload/workload_file.hpp"
#include "sim/import/import.hpp"
#include "sim/import/names.hpp"
#include "sim/io/capture_file.hpp"
#include "sim/io/paths.hpp"
#include "sim/lower.hpp"

namespace stepcast {
namespace {

// JSON is also YAML, so a workload may start with a brace too.
bool is_saved_run(std::string_view text) {
  return starts_as_json(text) && mentions(text, {"\"stepcast\"", "\"traceEvents\"", "\"ph\""});
}

// A pass that refuses a workload does not know the file that it came from.
Program lower_from(const std::string& path, const Workload& workload, Repeats repeats) {
  try {
    return repeats == Repeats::folded ? lower(workload) : lower_unrolled(workload);
  } catch (const InputError& error) {
    throw error.within({path});
  }
}

// A forecast's kernels pair with a capture's by name, so it keeps all that were measured.
Repeats repeats_of(const Workload& workload, const std::optional<Capture>& capture) {
  if (!capture) return Repeats::folded;
  const Workload& measured = capture->scenario.workload;
  const bool has_more = workload.accumulate > measured.accumulate ||
                        workload.pipeline.log_loss_every >
                            std::max(measured.pipeline.log_loss_every, most_unfolded_steps);
  return has_more ? Repeats::folded : Repeats::unrolled;
}

}  // namespace

std::vector<Setting> Overrides::workload_settings() const {
  std::vector<Setting> own = settings;
  std::erase_if(own, is_machine_setting);
  return own;
}

void Overrides::refuse_workload_settings(const std::string& remedy) const {
  const auto setting = std::ranges::find_if_not(settings, is_machine_setting);
  if (setting != settings.end()) throw InputError({"--set " + setting->text()}, remedy);
}

std::vector<std::string> Overrides::files() const {
  std::vector names{gpu, host};
  std::erase_if(names, find_preset);
  return names;
}

Machine overridden(Machine machine, const Overrides& overrides) {
  if (!overrides.gpu.empty()) {
    machine.gpu = load_gpu(overrides.gpu);
    machine.cluster = load_cluster(overrides.gpu, machine.gpu);
  }
  if (!overrides.host.empty()) machine.host = load_host(overrides.host);
  return with_settings(std::move(machine), overrides.settings);
}

InputFile::InputFile(const std::string& path) : path_(workload_path(path)) {
  if (is_foreign_trace(path_)) {
    throw InputError(
        {path_},
        "this is a recording or a profiler's trace, and this command takes a workload or a "
        "capture; try inspect, predict or advise, or compare it --against another");
  }
  std::string text = read_file(path_);
  if (text.empty() && !is_regular_file(path_))
    throw InputError({path_}, "nothing came through this pipe; check the command that feeds it");
  if (without_packing(normalized(path_)).ends_with(".csv"))
    throw InputError({path_}, R"(this is a table; "stepcast ops" costs one of operators)");
  if (path_.ends_with(".py")) {
    throw InputError({path_},
                     fmt::format("this is a script; record it with \"stepcast record --dry -o "
                                 "step.json.gz -- python {}\", and give that file",
                                 path_));
  }
  if (!is_saved_run(text)) {
    workload_text_ = std::move(text);
    return;
  }
  SavedRun run = read_saved_run(text, path_);
  workload_text_ = write_workload(run.scenario.workload);
  saved_ = run.scenario;
  if (run.measurement) capture_ = {std::move(run.scenario), std::move(*run.measurement)};
}

Workload InputFile::workload(const Overrides& overrides, FrameworkName for_config) const {
  return parse_workload(workload_text_, saved_ ? path_ + " (its workload)" : path_,
                        overrides.workload_settings(), for_config);
}

Scenario InputFile::scenario(const Overrides& overrides) const {
  Scenario scenario{workload(overrides, FrameworkName::stepcast)};
  if (scenario.workload.pytorch) {
    throw InputError(
        {path_},
        "this command runs stepcast's own kernels; to measure PyTorch's, use \"stepcast record\"");
  }
  const bool is_as_saved = saved_ && scenario.workload == saved_->workload;
  scenario.program =
      is_as_saved ? saved_->program
                  : lower_from(path_, scenario.workload, repeats_of(scenario.workload, capture_));
  scenario.machine = overridden(saved_ ? saved_->machine : default_machine(), overrides);
  check_layout(scenario.workload, scenario.machine.gpus);
  return scenario;
}

std::vector<Setting> InputFile::config_keys() const {
  try {
    const Node document = parse_document(workload_text_, path_);
    if (!is_model_config(document)) return {};
    const Node config = language_part_of(document);
    const auto read = read_pytorch_config(config, FrameworkName::transformers).keys;
    std::vector<Setting> keys;
    for (const Node& node : config.children) {
      if (node.kind == Node::Kind::scalar && read.contains(node.key))
        keys.push_back({node.key, node.text});
    }
    return keys;
  } catch (const InputError&) {
    return {};  // a setting may yet mend it, and else its forecast says what is wrong
  }
}

Input open_input(const std::string& path, const Overrides& overrides) {
  const InputFile file(path);
  return {.scenario = file.scenario(overrides), .capture = file.capture()};
}

}  // namespace stepcast
