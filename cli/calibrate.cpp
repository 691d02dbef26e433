#include <fmt/format.h>

#include <filesystem>

#include "backend/calibrate/take_readings.hpp"
#include "cli/commands.hpp"
#include "cli/report/progress_bar.hpp"
#include "cli/saved_calibration.hpp"
#include "sim/trace/files.hpp"

namespace stepcast {
namespace {

std::string readings_beside(const std::string& machine_file) {
  return std::filesystem::path(machine_file).replace_extension(".readings.csv").string();
}

OpTable take_readings_with_bar(const Device& device) {
  ProgressBar bar;
  return take_readings(device, [&](std::string_view stage, double done) { bar.show(stage, done); });
}

}  // namespace

void run_calibrate(const Arguments& arguments) {
  const Overrides& overrides = arguments.overrides;
  if (!overrides.gpu.empty() || !overrides.host.empty()) {
    throw InputError(
        {"stepcast calibrate"},
        "--gpu and --host choose what --from starts with; without it, this machine is measured");
  }
  if (!arguments.output.empty()) check_writable(arguments.output);
  const Device device = open_device();
  const std::string saved = make_calibration_path(device.name);
  Arguments settled = arguments;
  if (settled.output.empty()) settled.output = saved;
  if (settled.readings.empty()) settled.readings = readings_beside(settled.output);
  check_writable(settled.readings);

  // Fitting what was saved, and not what is in memory, lets --from give the very same file.
  const std::string text = write_op_table(take_readings_with_bar(device));
  write_file(settled.readings, text);
  fmt::print(stderr, "saved the readings in {}\n", settled.readings);
  Readings readings;
  add_table(readings, parse_op_table(text, settled.readings), settled.readings);
  const std::string machine_file = fit_and_report(std::move(readings), settled);

  try {
    write_file(saved, machine_file);
    fmt::print(stderr, "measure will use the copy in {}\n", saved);
  } catch (const InputError& error) {
    fmt::print(stderr, "{}; give measure --gpu {}\n", error.what(), settled.output);
  }
}

}  // namespace stepcast
