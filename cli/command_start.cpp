#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

#include "cli/run_main.hpp"
#include "model/files/command_files.hpp"
#include "sim/import/rank_traces.hpp"
#include "sim/io/files.hpp"
#include "sim/session/scenario_file.hpp"

namespace stepcast {
namespace {

struct NamedOutput {
  std::string flag;
  std::string path;
  FileFormat format{};
};

FileFormat output_format(const Arguments& arguments) {
  switch (arguments.verb) {
    case Verb::calibrate:
    case Verb::fit: return FileFormat::yaml;
    case Verb::predict: return names_a_page(arguments.output) ? FileFormat::html : FileFormat::json;
    case Verb::advise:
    case Verb::sweep:
    case Verb::plan:
    case Verb::diff:
    case Verb::compare: return FileFormat::html;
    default: return FileFormat::json;
  }
}

std::vector<NamedOutput> outputs_of(const Arguments& arguments) {
  std::vector<NamedOutput> outputs{{"-o", arguments.output, output_format(arguments)},
                                   {"--readings", arguments.readings, FileFormat::csv},
                                   {"--screenshot", arguments.gui.screenshot, FileFormat::png}};
  std::erase_if(outputs, [](const NamedOutput& output) { return output.path.empty(); });
  return outputs;
}

void declare_inputs(const Arguments& arguments) {
  std::ranges::for_each(arguments.inputs, declare_input);
  for (const std::string& path : {arguments.against, arguments.from, arguments.trace.constants})
    declare_input(path);
  std::ranges::for_each(arguments.choices.overrides.files(), declare_input);
}

// The workbench does this itself, for each file that it opens.
void expand_input(Arguments& arguments) {
  constexpr std::array verbs{Verb::predict, Verb::advise,  Verb::sweep,
                             Verb::compare, Verb::measure, Verb::plan};
  if (!contains(verbs, arguments.verb) && arguments.verb != Verb::inspect) return;
  const std::string input = input_path(arguments.inputs.front());
  arguments.inputs.front() = input;
  if (is_ranks_folder(input)) {
    std::ranges::for_each(traces_in(input), declare_input);
    return;
  }
  if (arguments.verb == Verb::inspect) return;
  const Inquiry inquiry = expand_scenario({input, arguments.choices, arguments.trace});
  arguments.inputs = {inquiry.input};
  arguments.choices = inquiry.choices;
  arguments.trace = inquiry.trace;
}

}  // namespace

Arguments start_command(Arguments arguments) {
  expand_input(arguments);
  declare_inputs(arguments);
  for (const auto& [flag, path, format] : outputs_of(arguments)) {
    declare_output(flag, path);
    const bool may_be_page = arguments.verb == Verb::predict && flag == "-o";
    check_output_name(path, format, {fmt::format("{} {}", flag, path)}, may_be_page);
    check_writable(path);
  }
  return arguments;
}

}  // namespace stepcast
