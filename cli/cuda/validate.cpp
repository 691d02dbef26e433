#include <fmt/format.h>

#include "backend/calibrate/probe_host.hpp"
#include "backend/local_gpu.hpp"
#include "backend/measure.hpp"
#include "cli/commands.hpp"
#include "cli/progress_bar.hpp"
#include "cli/saved_calibration.hpp"
#include "model/files/command_files.hpp"
#include "model/machine/machine_file.hpp"
#include "model/workload/draw_workload.hpp"
#include "model/workload/suite.hpp"
#include "model/workload/workload_file.hpp"
#include "sim/io/capture_file.hpp"
#include "sim/io/files.hpp"
#include "sim/io/paths.hpp"
#include "sim/io/trials_file.hpp"
#include "sim/lower.hpp"

namespace stepcast {
namespace {

std::vector<NamedWorkload> choose_workloads(const Arguments& arguments) {
  const std::vector<Setting> settings = arguments.choices.overrides.workload_settings();
  std::vector<std::string> paths = arguments.inputs;
  if (paths.empty() && arguments.random == 0)
    paths = {(executable_folder() / "../share/stepcast/examples/suite.yaml").string()};

  std::vector<NamedWorkload> workloads;
  for (const std::string& path : paths) append(workloads, load_workloads(path, settings));
  for (std::uint32_t i = 0; i < arguments.random; ++i) {
    const std::string name = fmt::format("random.{}.{}", arguments.seed, i);
    workloads.push_back(
        {name, parse_workload(write_workload(draw_workload(arguments.seed, i)), name, settings)});
  }
  return workloads;
}

Machine local_machine(const Device& device) {
  if (const std::optional<std::string> saved = find_saved_calibration(device.name))
    return {load_gpu(*saved), load_host(*saved)};
  fmt::print(
      stderr,
      "this GPU has no saved calibration; \"stepcast calibrate\" would sharpen the forecasts\n");
  return {describe_gpu(device), probe_host(device)};
}

std::string capture_path(const NamedWorkload& named, const Arguments& arguments) {
  return fmt::format("{}/{}.json.gz", arguments.captures, named.name);
}

Trial run_trial(const NamedWorkload& named, const Machine& machine, const Arguments& arguments) {
  const Scenario scenario{named.workload, lower_unrolled(named.workload), machine};
  const auto skipped = [&](std::string why) {
    return Trial{named.name, named.workload, std::move(why)};
  };
  const auto warn = [&](std::string_view line) {
    if (line.starts_with("warning")) fmt::print(stderr, "{}: {}\n", named.name, line);
  };
  Measurement measurement;
  try {
    const Device device = open_device();  // for the memory that is free by now
    Executor::require_memory(scenario.program, device);
    measurement = measure(scenario, device, {.duration = arguments.duration}, warn);
  } catch (const UnavailableError& lacking) {  // memory, or a kernel
    return skipped(lacking.what());
  } catch (const std::bad_alloc&) {
    return skipped("its batches need more memory than the host has");
  } catch (const InputError& diverged) {
    return skipped(diverged.what());
  }
  if (!arguments.captures.empty())
    write_file(capture_path(named, arguments), write_capture({scenario, measurement}));
  return trial_of(named.name, named.workload, measurement);
}

}  // namespace

void run_validate(const Arguments& arguments) {
  const std::vector<NamedWorkload> workloads = choose_workloads(arguments);
  for (const NamedWorkload& named : workloads) {  // a bad one fails before any runs
    require_kernels(named.workload, {named.name});
    lower_unrolled(named.workload);
  }
  if (!arguments.captures.empty()) {
    for (const NamedWorkload& named : workloads)
      declare_output("--captures", capture_path(named, arguments));
  }
  const Device device = open_device();
  if (!arguments.captures.empty()) {
    std::error_code ignored;
    std::filesystem::create_directories(arguments.captures, ignored);
    check_writable(arguments.captures + "/capture.json.gz");
  }

  Trials trials{.machine = overridden(local_machine(device), arguments.choices.overrides),
                .software = device.software};
  {
    ProgressBar bar("Measuring");
    for (const NamedWorkload& named : workloads) {
      bar.show(named.name, real(trials.trials.size()) / real(workloads.size()));
      trials.trials.push_back(run_trial(named, trials.machine, arguments));
      // As they come, so that a run that is cut short keeps what it has.
      if (!arguments.output.empty()) write_file(arguments.output, write_trials(trials));
    }
  }
  report_validation(trials, arguments);
}

}  // namespace stepcast
