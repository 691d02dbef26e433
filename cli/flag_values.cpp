#include "cli/flag_values.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "model/machine/machine_file.hpp"
#include "sim/what_if/scenario_file.hpp"

namespace stepcast {
namespace {

void read_settings(const std::vector<std::string>& texts, Arguments& arguments) {
  const bool has_workload = arguments.verb != Verb::ops && arguments.verb != Verb::calibrate;
  for (const std::string& text : texts) {
    const Setting& setting = arguments.overrides.settings.emplace_back(parse_setting(text));
    if (has_workload || is_machine_setting(setting)) continue;
    throw InputError({"--set " + text},
                     "this command has no workload; set a figure such as gpu.sms=66");
  }
}

Seconds read_measured_step(const std::string& text) {
  const Location at{"--measured-step " + text};
  const auto step = parse_quantity<Seconds>(text, "the step's time", at);
  if (step < microseconds(1) || step > Seconds{86'400})
    throw InputError(at, "a step takes between a microsecond and a day; write e.g. 30ms");
  return step;
}

void check_output(const Arguments& arguments) {
  for (const std::string& input : arguments.inputs) {
    std::error_code ignored;
    if (!std::filesystem::equivalent(input, arguments.output, ignored)) continue;
    throw InputError({"-o " + arguments.output},
                     "this would overwrite the input; choose another name");
  }
}

// The workbench does this itself, for each file that it opens.
void expand_input(Arguments& arguments) {
  constexpr std::array verbs{Verb::predict, Verb::advise, Verb::sweep, Verb::compare,
                             Verb::measure};
  if (std::ranges::count(verbs, arguments.verb) == 0) return;
  const Inquiry inquiry = expand_scenario(
      {arguments.inputs.front(), {arguments.changes, arguments.overrides}, arguments.trace});
  arguments.inputs = {inquiry.input};
  arguments.changes = inquiry.choices.changes;
  arguments.overrides = inquiry.choices.overrides;
  arguments.trace = inquiry.trace;
}

}  // namespace

void read_flag_values(const FlagTexts& texts, Arguments& arguments) {
  read_settings(texts.settings, arguments);
  arguments.changes = parse_changes(texts.what_ifs);
  arguments.axes = parse_axes(texts.axes);
  if (texts.measured_step) arguments.trace.measured_step = read_measured_step(*texts.measured_step);

  const char* usual_duration = arguments.verb == Verb::validate ? "0.4s" : "1s";
  arguments.duration = parse_quantity<Seconds>(
      texts.duration.empty() ? usual_duration : texts.duration, "the duration", {"--duration"});
  if (!texts.max_error.empty())
    arguments.max_error = parse_quantity<Share>(texts.max_error, "the error", {"--max-error"});

  // Neither a scenario nor the file that it is of may be overwritten.
  check_output(arguments);
  expand_input(arguments);
  check_output(arguments);
  if (arguments.verb == Verb::measure)
    arguments.overrides.as_options = std::exchange(arguments.changes, {});
}

}  // namespace stepcast
