#include "report/json.hpp"

#include <fmt/format.h>

#include <ranges>

#include "report/code_tree.hpp"
#include "report/wording.hpp"

namespace stepcast {
namespace {

Json json_of(const MemoryFit& fit) {
  const auto remedy_of = [](const MemoryFit::Remedy& remedy) {
    Json json{{"set", Json::object()}, {"peak_bytes", remedy.peak}};
    for (const Setting& setting : remedy.settings) json["set"][setting.key] = setting.value;
    return json;
  };
  return {{"fits", fit.fits()},
          {"largest_batch", fit.largest_batch},
          {"fits_with", mapped(fit.remedies, remedy_of)}};
}

Json json_of(const PathSummary& path) {
  constexpr std::size_t listed = 20;
  const auto entry_of = [](const PathSummary::Entry& entry) {
    return Json{{"name", entry.command}, {"part", enum_name(entry.part)}, {"time_us", entry.time}};
  };
  return {{"parts_us", json_by_name(path.parts)},
          {"largest", mapped(path.commands | std::views::take(listed), entry_of)}};
}

Json json_of_kernel(const KernelFacts& kernel) {
  return {{"name", kernel.name},
          {"op", op_text(kernel)},
          {"predicted_us", kernel.time},
          {"count", kernel.count},
          {"limiter", kernel.cost ? enum_name(kernel.cost->limiter) : "given"}};
}

Json json_of_group(const KernelGroup& group) {
  Json json{{"name", group.op},
            {"kernel", group.kernel},
            {"count", group.count},
            {"predicted_us", group.time}};
  if (group.limit)
    json.update({{"op", group.work},
                 {"limit_us", group.limit->time},
                 {"limiter", enum_name(group.limit->limiter)}});
  return json;
}

Json json_of_operator(const OperatorGroup& group) {
  Json json{{"name", group.op}, {"count", group.count}, {"predicted_us", group.time}};
  if (group.limit)
    json.update(
        {{"share_of_limit", group.limit->reached}, {"limiter", enum_name(group.limit->limiter)}});
  return json;
}

Json json_of_holder(const MemoryHolder& holder) {
  return {{"part", enum_name(holder.part)}, {"bytes", holder.size},    {"blocks", holder.blocks},
          {"operator", holder.op},          {"module", holder.module}, {"source", holder.source}};
}

Json json_of_memory(const TracedMemory& memory) {
  Json json{{"memory_from", enum_name(memory.basis)},
            {"peak_parts_bytes", json_by_name(memory.parts)}};
  if (std::isfinite(memory.largest_batch)) json["largest_batch_factor"] = memory.largest_batch;
  return json;
}

Json json_of_node(const CodeNode& node) {
  Json json{{"name", node.name},
            {"kind", enum_name(node.kind)},
            {"time_us", node.time},
            {"backward_us", node.backward},
            {"peak_bytes", node.memory}};
  if (node.known.value > 0) {
    json.update({{"flops_per_second", rate_of(node.flops, node.known).value},
                 {"bytes_per_second", rate_of(node.traffic, node.known).value},
                 {"share_of_limit", 1 - node.could_win / node.known},
                 {"could_win_us", node.could_win},
                 {"cause", enum_name(node.by_cause.largest())}});
  }
  json["children"] = mapped(node.children, json_of_node);
  return json;
}

}  // namespace

void to_json(Json& json, const Effect& effect) {
  constexpr std::size_t listed = 10;
  const Tally& touched = effect.evidence.touched;
  json = {{"change", enum_name(effect.change)},
          {"applies", effect.applies()},
          {"evidence", evidence_text(effect)}};
  if (const std::optional<Obstacle> obstacle = effect.evidence.obstacle)
    json["obstacle"] = enum_name(*obstacle);
  const std::vector<Tally::Entry> entries = touched.entries();
  json["touches"] = mapped(entries | std::views::take(listed), [](const Tally::Entry& entry) {
    return Json{{"name", entry.what},
                {"source", entry.source},
                {"count", entry.count},
                {"recorded_us", entry.time}};
  });
}

void to_json(Json& json, const Pair& pair) {
  json = {{"name", pair.name}, {"kind", pair.is_kernel ? "kernel" : "copy"}};
  if (pair.predicted) json["predicted_us"] = *pair.predicted;
  if (pair.measured) json["measured_us"] = *pair.measured;
}

void to_json(Json& json, const Residuals& residuals) {
  json = {{"group", residuals.group},
          {"rows", residuals.rows},
          {"mean_error", residuals.mean},
          {"p90_error", residuals.high},
          {"bias", residuals.bias}};
}

Json json_of(const Machine& machine) {
  return {{"gpu", machine.gpu.name},
          {"gpu_source", machine.gpu.source},
          {"host", machine.host.name},
          {"host_source", machine.host.source},
          {"gpus", machine.gpus}};
}

Json json_of(const CollectiveCost& cost) {
  return {{"algorithm", enum_name(cost.algorithm)},
          {"protocol", enum_name(cost.protocol)},
          {"sms", cost.sms},
          {"terms_us", {{"links", cost.on_links}, {"network", cost.on_network}}},
          {"addends_us",
           {{"latency", cost.latency}, {"transfer", cost.transfer()}, {"filling", cost.filling}}}};
}

void to_json(Json& json, const CollectiveGroup& group) {
  json = {{"collective", enum_name(group.largest.kind)},
          {"parallelism", enum_name(group.largest.axis)},
          {"gpus", group.largest.ranks},
          {"count", group.count},
          {"bytes", group.bytes},
          {"time_us", group.transfer},
          {"exposed_us", group.exposed},
          {"bus_bytes_per_second", group.bus_bandwidth().value},
          {"largest", json_of(group.cost)}};
  json["largest"]["bytes"] = group.largest.bytes;
  if (group.waiting) json["waiting_us"] = *group.waiting;
}

Json json_of(const RankAnalysis& ranks) {
  const auto of_rank = [](const RankSummary& rank) {
    return Json{
        {"rank", rank.rank},          {"kernel_us", rank.kernels}, {"transfer_us", rank.transfer},
        {"waiting_us", rank.waiting}, {"overlap", rank.overlap},   {"times_last", rank.times_last},
        {"late_us", rank.delay}};
  };
  Json json{{"ranks", mapped(ranks.ranks, of_rank)}};
  if (const std::optional<Straggler>& late = ranks.straggler) {
    json["straggler"] = {{"rank", late->rank},
                         {"late_us", late->delay},
                         {"cause", enum_name(late->cause)},
                         {"own_us", late->own},
                         {"others_us", late->others}};
  }
  return json;
}

Json json_of(const Breakdown& breakdown) {
  return {{"step_us", breakdown.step},
          {"kernel_us", breakdown.kernel_time},
          {"communication_us", breakdown.communication_time},
          {"exposed_communication_us", breakdown.parts[Part::communication]},
          {"gpu_busy_us", breakdown.gpu_busy()},
          {"bound", enum_name(breakdown.bound)},
          {"launches", breakdown.kernels},
          {"parts_us", json_by_name(breakdown.parts)}};
}

Json json_of(const StepTime& step) {
  return {{"step_us", step.median}, {"step_us_low", step.low}, {"step_us_high", step.high}};
}

Json json_of(const Saving& saving) {
  return {{"saving_us", saving.time},
          {"saving_us_low", saving.low},
          {"saving_us_high", saving.high},
          {"waits_for_other_ranks", saving.waits_for_other_ranks}};
}

Json json_of(const Improvement& improvement) {
  Json json = json_of(improvement.saving);
  json["step_us_before"] = improvement.before.step;
  return json;
}

Json json_summary(const Report& report) {
  Json json = json_of(report.breakdown.value_or(Breakdown{}));
  json.update(json_of(report.step));
  if (report.memory) {
    json.update({{"peak_bytes", report.memory->peak},
                 {"peak_parts_bytes", json_by_name(report.memory->parts)},
                 {"parameters", report.parameters}});
  }
  if (const std::optional<AllocatorPeaks>& peaks = report.allocator) {
    json.update({{"peak_bytes", peaks->allocated},
                 {"reserved_bytes", peaks->reserved},
                 {"fits", peaks->reserved <= usable_memory(report.machine.gpu)}});
  }
  if (report.steps_after_nan) json["steps_after_nan"] = *report.steps_after_nan;
  return json;
}

Json json_of(const Report& report) {
  Json json = json_of(report.machine);
  json.update(json_summary(report));
  if (const std::optional<Throughput>& rate = report.throughput)
    json.update({{"tokens_per_second", rate->tokens_per_second},
                 {"flops_per_token", rate->per_token().value},
                 {"mfu", rate->mfu()}});
  if (report.workload) json["framework"] = enum_name(report.workload->framework());
  if (const std::optional<RunBudget>& budget = report.budget) {
    json["days"] = budget->days;
    if (budget->cost) json["cost"] = *budget->cost;
  }
  if (report.memory_fit) json.update(json_of(*report.memory_fit));
  if (const std::optional<RecordedSteps>& steps = report.recorded_steps) {
    json.update({{"recorded_steps", steps->count},
                 {"recorded_step_us", steps->spread.median},
                 {"recorded_step_us_low", steps->spread.low},
                 {"recorded_step_us_high", steps->spread.high},
                 {"share_from_shapes", report.from_shapes}});
    if (steps->measured) json["measured_step_us"] = *steps->measured;
  }
  if (report.improvement) {
    json["what_ifs"] = report.effects;
    json.update(json_of(*report.improvement));
  }
  if (report.machine.gpus > 1) json["collectives"] = report.collectives;
  if (report.forecast && report.forecast->ranks) json.update(json_of(*report.forecast->ranks));
  if (report.forecast && report.forecast->pipeline) {
    json["stages"] =
        mapped(report.forecast->pipeline->stages, [](const PipelineForecast::Stage& stage) {
          return Json{{"busy_us", stage.busy}, {"peak_bytes", stage.peak_memory}};
        });
  }
  if (report.forecast && report.forecast->traced_memory)
    json.update(json_of_memory(*report.forecast->traced_memory));
  if (report.forecast && !report.forecast->alive_at_peak.empty())
    json["alive_at_peak"] = mapped(report.forecast->alive_at_peak, json_of_holder);
  if (const CodeNode tree = code_tree(report); !tree.children.empty())
    json["tree"] = mapped(tree.children, json_of_node);
  if (report.critical_path) json["critical_path"] = json_of(*report.critical_path);
  json["notes"] = report.notes;
  for (const std::string& note : report.pass_notes) json["notes"].push_back(note);

  if (report.is_of_trace) {
    json["operators"] = mapped(operator_groups(report.kernels), json_of_operator);
    json["kernels"] = mapped(kernel_groups(report.kernels), json_of_group);
  } else {
    json["kernels"] =
        mapped(report.kernels | std::views::filter(&KernelFacts::is_kernel), json_of_kernel);
  }
  return json;
}

void print_json(Json json) { fmt::print("{}\n", json_text(std::move(json))); }

}  // namespace stepcast
