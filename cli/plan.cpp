#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "cli/progress_bar.hpp"
#include "model/machine/machine_file.hpp"
#include "model/text/counted.hpp"
#include "report/cluster_text.hpp"
#include "report/json.hpp"
#include "report/layout_text.hpp"
#include "report/terminal/text.hpp"
#include "sim/io/paths.hpp"

namespace stepcast {
namespace {

std::optional<RunBudget> budget_for(const PlannedLayout& layout, const Arguments& arguments) {
  if (!arguments.tokens) return std::nullopt;
  return budget_of(layout.throughput, *arguments.tokens, arguments.price);
}

// With those that were given, so that `predict` needs no others.
std::vector<Setting> all_settings(const PlannedLayout& layout, const Arguments& arguments) {
  Choices choices = arguments.choices;
  for (const Setting& setting : layout.settings) choices.set(setting.key, setting.value);
  return choices.overrides.settings;
}

Json json_of(const LayoutSearch& search, const Arguments& arguments) {
  const auto of_layout = [&](const PlannedLayout& layout) {
    Json json = json_of(layout.breakdown);
    json.update(json_of(layout.step));
    json.update({{"settings", Json::object()},
                 {"peak_bytes", layout.memory.allocated},
                 {"reserved_bytes", layout.memory.reserved},
                 {"fits", layout.fits},
                 {"tokens_per_second", layout.throughput.tokens_per_second},
                 {"mfu", layout.throughput.mfu()},
                 {"torchtitan", torchtitan_flags(layout, search.machine)},
                 {"megatron", megatron_flags(layout, search.machine)}});
    for (const Setting& setting : all_settings(layout, arguments))
      json["settings"][setting.key] = setting.value;
    if (const std::optional<RunBudget> budget = budget_for(layout, arguments)) {
      json["days"] = budget->days;
      if (budget->cost) json["cost"] = *budget->cost;
    }
    return json;
  };
  Json json = json_of(search.machine);
  json.update({{"framework", enum_name(search.layouts.front().workload.framework())},
               {"global_batch", arguments.global_batch},
               {"possible", search.possible},
               {"why", why_best_wins(search)},
               {"plans", mapped(search.layouts, of_layout)}});
  return json;
}

Table layouts_table(const LayoutSearch& search, std::size_t rows, const Arguments& arguments) {
  Table table("rllrrrrrr");
  const auto add = [&](std::string rank, std::vector<std::string> row, std::string days,
                       std::string cost) {
    row.insert(row.begin(), std::move(rank));
    row.insert(row.end(), {std::move(days), std::move(cost)});
    table.add(std::move(row));
  };
  add("", layout_headings(), arguments.tokens ? "days" : "", arguments.price ? "cost" : "");
  for (std::size_t i = 0; i < rows; ++i) {
    const std::optional<RunBudget> budget = budget_for(search.layouts[i], arguments);
    add(std::to_string(i + 1), layout_row(search.layouts[i], search.machine.gpus),
        budget ? fmt::format("{:.1f}", budget->days) : "",
        budget && budget->cost ? grouped(std::llround(*budget->cost)) : "");
  }
  return table;
}

Table plan_heading(const LayoutSearch& search, const Arguments& arguments) {
  return heading_of("Batch",
                    fmt::format("{} sequences of {} tokens a step", grouped(arguments.global_batch),
                                grouped(search.layouts.front().workload.sequence)),
                    search.machine);
}

std::vector<std::string> plan_findings(const LayoutSearch& search, const Arguments& arguments) {
  const PlannedLayout& best = search.layouts.front();
  if (!best.fits) {
    return {fmt::format(
        "No layout fits. The smallest, {}, reserves {} of each GPU, and CUDA leaves {}. Use more "
        "GPUs, larger ones or shorter sequences.",
        layout_name(best, search.machine.gpus), to_text(best.memory.reserved),
        to_text(usable_memory(search.machine.gpu)))};
  }
  std::vector findings{
      fmt::format("The fastest that fits is {}.", layout_name(best, search.machine.gpus)),
      fmt::format("A step takes {}, which is {}.", likely_step(best.step),
                  describe(best.throughput))};
  if (const std::optional<RunBudget> budget = budget_for(best, arguments))
    findings.push_back(describe(*budget));
  append(findings,
         {why_best_wins(search),
          fmt::format("Of {} layouts, {} that fit were forecast. {}", grouped(search.possible),
                      search.layouts.size(), whose_kernels(best.workload))});
  if (best.workload.pytorch && best.workload.pytorch->lora_rank > 0)
    findings.emplace_back(
        "Neither torchtitan nor Megatron has a flag for LoRA, so the flags below train all the "
        "weights.");
  return findings;
}

// Each with its label.
std::vector<std::pair<const char*, std::string>> ways_to_run(const LayoutSearch& search,
                                                             const Arguments& arguments) {
  const PlannedLayout& best = search.layouts.front();
  Choices choices = arguments.choices;
  choices.overrides.settings = all_settings(best, arguments);
  std::vector<std::string> words{"stepcast", "predict", arguments.inputs.front()};
  append(words, flags_of(choices));
  return {{"Its timeline", shell_line(words)},
          {"In torchtitan", torchtitan_flags(best, search.machine)},
          {"In Megatron", megatron_flags(best, search.machine)}};
}

void print_plan(const LayoutSearch& search, const Arguments& arguments) {
  plan_heading(search, arguments).print();
  fmt::print("\n");
  std::ranges::for_each(plan_findings(search, arguments), print_paragraph);
  if (!search.layouts.front().fits) return;
  fmt::print("\n");
  layouts_table(search, shown_of(search.layouts.size(), arguments.all), arguments).print();
  print_rest(search.layouts.size(), arguments.all);
  fmt::print("\n");
  // Each on one line, to be copied.
  for (const auto& [label, line] : ways_to_run(search, arguments))
    fmt::print("{}\n  {}\n", label, line);
}

Page plan_page(const LayoutSearch& search, const Arguments& arguments) {
  Page page(file_name_of(arguments.inputs.front()), plan_findings(search, arguments),
            plan_heading(search, arguments));
  if (!search.layouts.front().fits) return page;
  page.begin_section("Layouts");
  page.add_table(layouts_table(search, search.layouts.size(), arguments),
                 mapped(search.layouts, [](const PlannedLayout& layout) {
                   return layout.throughput.tokens_per_second;
                 }));
  page.begin_section("The fastest");
  for (const auto& [label, line] : ways_to_run(search, arguments)) page.add_code(label, line);
  return page;
}

}  // namespace

void run_plan(const Arguments& arguments) {
  const Overrides& overrides = arguments.choices.overrides;
  const std::string& path = arguments.inputs.front();
  if (is_foreign_trace(path) || is_ranks_folder(path))
    throw InputError({path},
                     "a trace's model cannot be split; give its config.json, or try \"stepcast "
                     "sweep --vary parallel.sharding=ddp,zero3 --gpus N\"");
  const Workload workload = InputFile(path).workload(overrides, FrameworkName::transformers);
  constexpr const char* stage = "Forecasting layouts";
  const LayoutSearch search = with_progress(stage, [&](ProgressBar& bar) {
    return search_layouts(workload, overridden(default_machine(), overrides),
                          arguments.global_batch, overrides.settings,
                          [&](double done) { bar.show(stage, done); });
  });
  if (!arguments.output.empty()) save_page(plan_page(search, arguments), arguments);
  arguments.json ? print_json(json_of(search, arguments)) : print_plan(search, arguments);
}

}  // namespace stepcast
