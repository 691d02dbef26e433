#include "report/advice_text.hpp"

#include <fmt/ranges.h>

#include <ranges>

#include "report/wording.hpp"
#include "sim/session/memory_fit.hpp"

namespace stepcast {
namespace {

std::string caveat_of(const Advice& advice) {
  if (!advice.partners.empty()) return "only after " + word_of(advice.partners);
  return advice.saving.low.value < 0 ? "may buy nothing" : "";
}

std::string place_in_best(const Advice& advice) {
  if (!advice.adds_to_best) return "Left out of the best combination, to which it adds nothing.";
  return fmt::format("The best combination would take {} longer without it.",
                     to_text(*advice.adds_to_best));
}

bool has_only_bounds(const Plan& plan) {
  return std::ranges::any_of(plan.advice, [](const Advice& advice) {
    return is_worth_making(advice) && advice.saving.waits_for_other_ranks;
  });
}

std::string memory_cell(Bytes memory) { return memory.value > 0 ? to_text(memory) : ""; }

std::string setting_in(const Alternative& alternative, std::string_view key) {
  const Setting* setting = find_in(alternative.choices.overrides.settings, key, &Setting::key);
  return setting != nullptr ? setting->value : "";
}

std::string code_for_sharding(const std::string& sharding) {
  if (sharding == "ddp") return "model = torch.nn.parallel.DistributedDataParallel(model)";
  if (sharding == "zero1")
    return "from torch.distributed.optim import ZeroRedundancyOptimizer  # beside DDP\n"
           "optimizer = ZeroRedundancyOptimizer(model.parameters(), torch.optim.AdamW, lr=lr)";
  return fmt::format(
      "from torch.distributed.fsdp import fully_shard  # before the optimizer is made\n"
      "for unit in [*layers, model]:\n"
      "    fully_shard(unit{})",
      sharding == "hsdp"
          ? ", mesh=mesh)  # init_device_mesh(\"cuda\", (nodes, gpus_per_node)"
          : fmt::format(", reshard_after_forward={}", sharding == "zero3" ? "True" : "False"));
}

// The line that sends a batch to the GPU, or else the first that computes.
std::string where_batch_enters(const Program& program) {
  for (const Command& command : program.cycle) {
    const std::string_view source = program.origin_of(command).source;
    if (!source.empty() && (command.phase == Phase::copy || command.phase == Phase::forward))
      return fmt::format(" The batch is first used in {}.", source);
  }
  return "";
}

Explanation explanation_of(const Alternative& alternative, const Plan& plan) {
  Explanation explanation{flags_beyond(plan.given, alternative.choices)};
  const auto add = [&](const char* label, std::string text, bool is_code = false) {
    explanation.paragraphs.push_back({label, std::move(text), is_code});
  };
  switch (alternative.kind) {
    case Alternative::Kind::changes:
      for (const Remedy& remedy : remedies()) {
        if (with_remedies(plan.given, {&remedy}) == plan.given ||
            with_remedies(alternative.choices, {&remedy}) != alternative.choices)
          continue;
        add("PyTorch", std::string(remedy.code), true);
        add("Alters", std::string(remedy.alters));
      }
      break;
    case Alternative::Kind::batch:
      add("Where", fmt::format("Multiply the DataLoader's batch_size by {:.3g}.{}",
                               alternative.samples, where_batch_enters(plan.as_given.program)));
      add("Alters",
          "Each update sees another number of samples, unless gradient accumulation makes up for "
          "it.");
      break;
    case Alternative::Kind::accumulation:
      add("PyTorch",
          fmt::format("# With a batch_size of {0}:\n"
                      "for i, (x, y) in enumerate(loader, 1):\n"
                      "    (loss_of(model(x), y) / {1}).backward()\n"
                      "    if i % {1} == 0:\n"
                      "        optimizer.step()\n"
                      "        optimizer.zero_grad()",
                      setting_in(alternative, "batch"), setting_in(alternative, "accumulate")),
          true);
      add("Alters",
          "An update sees as many samples as before. Any other code below must update as seldom, "
          "and so must a scheduler.");
      break;
    case Alternative::Kind::bucket:
      add("PyTorch",
          fmt::format("model = torch.nn.parallel.DistributedDataParallel(model, bucket_cap_mb={})",
                      std::stoi(setting_in(alternative, "parallel.bucket"))),
          true);
      add("Alters", "Gradients may be summed in another order.");
      break;
    case Alternative::Kind::sharding:
      add("PyTorch", code_for_sharding(setting_in(alternative, "parallel.sharding")), true);
      add("Alters",
          "Each rank holds another share of the state, so checkpoints are saved and loaded in "
          "another way.");
  }
  return explanation;
}

Table alternatives_table(const char* title, const std::vector<Alternative>& alternatives,
                         const Plan& plan) {
  Table table("lrrr");
  if (alternatives.empty()) return table;
  table.add({title, "samples/s", "step", "memory"});
  for (const Alternative& each : alternatives) {
    table.add({"  " + flags_beyond(plan.given, each.choices),
               signed_percent({plan.as_given.prediction.breakdown.step / each.time() - 1}),
               to_text(each.step), memory_cell(each.memory)});
  }
  return table;
}

Json words_in(const Combination& combination) { return mapped(combination, &Remedy::word); }

Json json_of_advice(const Advice& advice) {
  Json json = advice.effect;
  json["change"] = advice.remedy->word;
  json["worth"] = enum_name(advice.worth);
  if (advice.worth == Worth::cannot_apply) return json;

  json.update({{"partners", words_in(advice.partners)}, {"step_us", advice.step}});
  json.update(stepcast::json_of(advice.saving));
  if (advice.memory.value > 0) json["needed_bytes"] = advice.memory;
  if (advice.adds_to_best) json["adds_to_best_us"] = *advice.adds_to_best;
  if (!advice.effect.settings.empty()) json["options"] = as_flags(advice.effect.settings);
  json.update({{"pytorch", advice.code},
               {"pytorch_inference", advice.remedy->inference_code},
               {"alters", advice.remedy->alters}});
  return json;
}

}  // namespace

std::string fit_finding(const Plan& plan) {
  if (fits(plan.as_given)) return "";
  const std::string text = fmt::format(
      "It does not fit: it needs {}, and CUDA leaves {} of this GPU.",
      to_text(needed_memory(plan.as_given)), to_text(usable_memory(plan.as_given.machine.gpu)));
  if (plan.fits) return text + " The advice below takes the first of these as made.";
  return text +
         " No change makes it fit, and nor does a smaller batch. It needs a larger GPU, or "
         "more of them: \"stepcast plan\" finds the layouts of a config.json that fit.";
}

Table ways_to_fit_table(const Plan& plan) {
  return alternatives_table("It fits with", plan.ways_to_fit, plan);
}

Table settings_table(const Plan& plan) {
  return alternatives_table("Settings that pay, each alone", plan.settings, plan);
}

Table ranking_table(const Plan& plan) {
  Table table("lrlrrl");
  if (plan.best.empty()) return table;
  table.add({"Worth making", "saves", has_only_bounds(plan) ? "range" : "likely", "step",
             plan.base_memory.value > 0 ? "memory" : ""});
  int rank = 0;
  for (const Advice& advice : plan.advice | std::views::take_while(is_worth_making)) {
    table.add({fmt::format("  {}. {}", ++rank, advice.remedy->word), to_text(advice.saving.time),
               range_text(advice.saving.low, advice.saving.high), to_text(advice.step),
               memory_cell(advice.memory), caveat_of(advice)});
  }
  return table;
}

std::vector<std::string> best_findings(const Plan& plan) {
  if (plan.best.empty())
    return {fmt::format("No change shortens the step by {} or more.", to_text(least_gain))};
  const Saving& saving = plan.best_saving;
  std::vector<std::string> findings{
      fmt::format("The best combination{} is --what-if {}",
                  plan.base.changes == Changes{} ? "" : " to add", word_of(plan.best)),
      fmt::format("It saves {} ({} {}), for a step of {}: {:.2f} times as fast.",
                  to_text(saving.time), saving.waits_for_other_ranks ? "from" : "likely",
                  range_text(saving.low, saving.high), to_text(plan.best_step.step),
                  plan.base_step / plan.best_step.step)};
  if (has_only_bounds(plan)) findings.emplace_back(why_only_bounds);
  return findings;
}

Explanation explanation_of(const Advice& advice, const Plan& plan) {
  Explanation explanation{
      std::string(advice.remedy->word),
      {{"Evidence", evidence_text(advice.effect)}, {"PyTorch", std::string(advice.code), true}}};
  std::vector<Explanation::Paragraph>& paragraphs = explanation.paragraphs;
  if (!advice.effect.settings.empty())
    paragraphs.push_back({"Workload", as_flags(advice.effect.settings)});
  paragraphs.push_back({"Alters", std::string(advice.remedy->alters)});
  if (plan.best.size() > 1 || !advice.adds_to_best)
    paragraphs.push_back({"Together", place_in_best(advice)});
  return explanation;
}

std::vector<Explanation> explanations_of(const Plan& plan) {
  std::vector<Explanation> all;
  if (!plan.ways_to_fit.empty()) all.push_back(explanation_of(plan.ways_to_fit.front(), plan));
  int rank = 0;
  for (const Advice& advice : plan.advice | std::views::take_while(is_worth_making)) {
    all.push_back(explanation_of(advice, plan));
    all.back().title.insert(0, fmt::format("{}. ", ++rank));
  }
  append(all, mapped(plan.settings,
                     [&](const Alternative& each) { return explanation_of(each, plan); }));
  return all;
}

std::string why_not(const Advice& advice, const Plan& plan) {
  if (advice.worth == Worth::cannot_apply) return evidence_text(advice.effect);
  const Seconds loss = advice.saving.time * -1;
  std::string text =
      loss / plan.base_step >= least_gain.value
          ? fmt::format("It makes the step {} longer.", to_text(loss))
          : fmt::format("It saves less than {} of the step{}.", to_text(least_gain),
                        plan.best.empty() ? "" : ", alone or in the best combination");
  if (advice.memory >= plan.base_memory * 0.98) return text;
  return fmt::format("{} It frees {}.", text, to_text(plan.base_memory - advice.memory));
}

std::string others_line(Worth worth, const Plan& plan) {
  std::vector<std::string_view> words;
  for (const Advice& advice : plan.advice) {
    if (advice.worth == worth) words.push_back(advice.remedy->word);
  }
  return words.empty() ? "" : fmt::format("{}: {}.", title_of(worth), fmt::join(words, ", "));
}

Json json_of(const Plan& plan) {
  const auto of_alternative = [&](const Alternative& each) {
    return Json{{"flags", flags_beyond(plan.given, each.choices)},
                {"step_us", each.step},
                {"batch_factor", each.samples},
                {"needed_bytes", each.memory}};
  };
  Json best = json_of(StepTime{plan.best_step.step, plan.best_step.low, plan.best_step.high});
  best["changes"] = words_in(plan.best);
  best.update(json_of(plan.best_saving));
  return {{"fits_with", mapped(plan.ways_to_fit, of_alternative)},
          {"advice", mapped(plan.advice, json_of_advice)},
          {"best", std::move(best)},
          {"settings", mapped(plan.settings, of_alternative)}};
}

}  // namespace stepcast
