#include "gui/state/code_levels.hpp"

#include "model/ranges.hpp"
#include "model/text/words.hpp"

namespace stepcast {
namespace {

using CodeLabels = std::vector<CodeLevels::Label>;

CodeLabels labels_around(const Command& command, const Origin& origin, int step) {
  using enum CodeLevels::Kind;
  constexpr std::size_t deepest = 16;
  CodeLabels labels{{phase, std::string(enum_name(command.phase)), step}};
  const auto add_each = [&](CodeLevels::Kind kind, std::string_view path, char separator) {
    for (std::string& name : split(path, separator)) {
      // The star of "layers.*" stands for a number, and is no level of its own.
      if (!name.empty() && name != "*" && labels.size() < deepest)
        labels.push_back({kind, std::move(name)});
    }
  };
  add_each(annotation, origin.annotations, '\n');
  add_each(module, origin.module, '.');
  if (!origin.source.empty()) labels.push_back({line, std::string(origin.source)});
  if (!origin.statement.empty())
    labels.push_back({op, std::string(origin.statement), origin.statement_number});
  if (origin.invocation != origin.statement_number)
    labels.push_back({op, std::string(origin.op), origin.invocation});
  return labels;
}

}  // namespace

CodeLevels code_levels_of(const Run& run) {
  if (!run.forecast || run.forecast->program.origins.empty() || run.chart.main_stream == no_id)
    return {};
  const Program& program = run.forecast->program;
  const CommandList commands = flattened(program.cycle);
  CodeLevels code;
  std::vector<Block> open;  // by level
  const auto close_from = [&](std::size_t level) {
    code.levels.resize(std::max(code.levels.size(), open.size()));
    for (; open.size() > level; open.pop_back()) code.levels[open.size() - 1].add(open.back());
  };
  for (const Block& block : run.chart.tracks[run.chart.main_stream].blocks()) {
    const Event& event = run.chart.events[block.event];
    CodeLabels labels;
    if (event.command != no_id && !event.is_fold() && !event.is_bubble())
      labels = labels_around(commands[event.command], program.origin_of(commands[event.command]),
                             event.step);
    std::size_t level = 0;
    for (; level < std::min(open.size(), labels.size()) &&
           code.labels[open[level].event] == labels[level];
         ++level)
      open[level].end = block.end;
    close_from(level);
    for (; level < labels.size(); ++level) {
      open.push_back({block, static_cast<EventId>(code.labels.size())});
      code.labels.push_back(std::move(labels[level]));
    }
  }
  close_from(0);
  return code;
}

}  // namespace stepcast
