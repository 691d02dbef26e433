#include "cli/flag_values.hpp"

#include <algorithm>
#include <utility>

#include "model/machine/machine_file.hpp"
#include "sim/trace/paths.hpp"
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

void check_output(const Arguments& arguments) {
  for (const std::string& input : arguments.inputs) {
    if (!is_same_file(input, arguments.output)) continue;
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
  if (const std::optional<std::string>& text = texts.measured_step)
    arguments.trace.measured_step = parse_measured_step(*text, {"--measured-step " + *text});

  const std::string duration =
      texts.duration.empty() ? usual_duration(arguments.verb) : texts.duration;
  arguments.duration = parse_quantity<Seconds>(duration, "the duration", {"--duration"});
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
