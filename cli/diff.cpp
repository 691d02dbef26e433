#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "cli/run_main.hpp"
#include "report/difference.hpp"
#include "report/json.hpp"
#include "report/page/charts.hpp"
#include "report/terminal/text.hpp"
#include "sim/io/paths.hpp"

namespace stepcast {
namespace {

Report recording_at(const std::string& path, Arguments arguments) {
  arguments.inputs = {input_path(path)};
  if (!is_foreign_trace(arguments.inputs.front()) && !is_ranks_folder(arguments.inputs.front()))
    throw InputError(
        {path}, "it is no recording; give a profiler's trace, or a file from \"stepcast record\"");
  const auto subject = subject_of(arguments);
  Report report = report_of(subject->forecast(arguments.choices), subject.get());
  report.notes = subject->warnings();
  report.file = file_name_of(path);
  return report;
}

Json json_of(const Difference& difference) {
  const auto of_operator = [](const Difference::OperatorChange& each) {
    return Json{{"name", each.name},
                {"status", each.status()},
                {"counts", each.counts},
                {"times_us", each.times}};
  };
  return {{"steps_us", difference.steps},
          {"change", difference.share()},
          {"noise_us", difference.noise},
          {"beyond_noise", difference.is_beyond_noise()},
          {"parts_us",
           Json::array({json_by_name(difference.parts[0]), json_by_name(difference.parts[1])})},
          {"syncs", difference.syncs},
          {"operators", mapped(difference.operators, of_operator)}};
}

Table changed_parts(const Difference& difference) {
  Table table("lrrr");
  table.add({});
  table.add({"Where the step goes", "before", "after", "change"});
  for (const Part part : enum_values<Part>()) {
    const auto [before, after] = std::pair(difference.parts[0][part], difference.parts[1][part]);
    if ((before + after).value > 0)
      table.add({fmt::format("  {}", label_of(part)), to_text(before), to_text(after),
                 signed_time(after - before)});
  }
  table.add({"  the step", to_text(difference.steps[0]), to_text(difference.steps[1]),
             signed_time(difference.change())});
  table.add({"Syncs", count_text(difference.syncs[0]), count_text(difference.syncs[1])});
  return table;
}

Table changed_operators(const Difference& difference, bool all) {
  constexpr std::size_t longest_name = 40;
  Table table("lrrrrl");
  table.add({});
  table.add({"Kernels by operator", "count", "before", "after", "change"});
  const std::span operators(difference.operators);
  const std::size_t shown = shown_of(operators.size(), all);
  for (const Difference::OperatorChange& each : operators.first(shown)) {
    const auto [before, after] = each.counts;
    table.add({"  " + shortened(each.name, longest_name),
               before == after ? count_text(after)
                               : fmt::format("{} to {}", count_text(before), count_text(after)),
               to_text(each.times[0]), to_text(each.times[1]), signed_time(each.change()),
               std::string(each.status() == "changed" ? "" : each.status())});
  }
  if (shown < operators.size())
    table.add({fmt::format("  {} more, which --all lists", operators.size() - shown), "", "", "",
               signed_time(sum_of(operators.subspan(shown), &Difference::OperatorChange::change))});
  return table;
}

std::vector<std::string> notes_on_pair(const Report& before, const Report& after,
                                       const Arguments& arguments) {
  const auto notes_in = [](const Report& report, const std::string& path) {
    return mapped(report.notes,
                  [&](const std::string& note) { return fmt::format("{}: {}", path, note); });
  };
  std::vector<std::string> notes = notes_in(before, arguments.inputs[0]);
  append(notes, notes_in(after, arguments.inputs[1]));
  if (before.machine.gpu.name != after.machine.gpu.name)
    notes.push_back(
        fmt::format("The first ran on the {}, and the second on the {}; --gpu puts both on one.",
                    before.machine.gpu.name, after.machine.gpu.name));
  return notes;
}

Page diff_page(const Report& before, const Report& after, const Difference& difference,
               const std::vector<std::string>& notes) {
  Table facts("ll");
  facts.add({"Before", fmt::format("{}, on the {}", before.file, before.machine.gpu.name)});
  facts.add({"After", fmt::format("{}, on the {}", after.file, after.machine.gpu.name)});
  std::vector findings{finding_of(difference)};
  append(findings, notes);
  Page page(fmt::format("{} against {}", after.file, before.file), findings, facts);
  page.begin_section("Timeline");
  page.add_chart(timeline_chart({&before, &after}));
  page.add_table(changed_parts(difference));
  page.begin_section("Operators");
  page.add_table(changed_operators(difference, /*all=*/true),
                 mapped(difference.operators, [](const Difference::OperatorChange& each) {
                   return abs(each.change()).value;
                 }));
  return page;
}

}  // namespace

void run_diff(const Arguments& arguments) {
  const Report before = recording_at(arguments.inputs[0], arguments);
  const Report after = recording_at(arguments.inputs[1], arguments);
  const Difference difference = difference_between(before, after);
  const std::vector<std::string> notes = notes_on_pair(before, after, arguments);
  if (!arguments.output.empty()) save_page(diff_page(before, after, difference, notes), arguments);
  if (arguments.json) {
    Json json = json_of(difference);
    json["notes"] = notes;
    print_json(std::move(json));
  } else {
    print_paragraph(finding_of(difference));
    std::ranges::for_each(notes, print_paragraph);
    changed_parts(difference).print();
    changed_operators(difference, arguments.all).print();
  }
  if (arguments.fail_above && difference.is_beyond_noise() &&
      difference.share() > *arguments.fail_above)
    throw CheckFailed(fmt::format("the step takes {} longer, which is more than {}",
                                  to_text(difference.share()), to_text(*arguments.fail_above)));
}

}  // namespace stepcast
