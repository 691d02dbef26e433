#include "sim/trace/capture_file.hpp"

#include <fmt/format.h>

#include "model/machine/machine_file.hpp"
#include "model/workload/workload_file.hpp"
#include "sim/trace/program_json.hpp"
#include "sim/trace/timeline_json.hpp"

namespace stepcast {
namespace {

KernelBlocks read_blocks(const JsonValue& json) {
  constexpr int most_sms = 1 << 16;
  KernelBlocks kernel{.name = json["name"].text()};
  for (const JsonValue& stored : json["spans_ns"].items()) {
    const std::vector<JsonValue> parts = stored.items();
    if (parts.size() != 3) stored.fail("is not an SM, a start and an end");
    const BlockSpan block{parts[0].integer<int>(),
                          {parts[1].integer<std::int64_t>()},
                          {parts[2].integer<std::int64_t>()}};
    if (block.sm < 0 || block.sm >= most_sms || block.start.count < 0 || block.end < block.start)
      stored.fail("is out of range");
    kernel.blocks.push_back(block);
  }
  if (kernel.blocks.empty()) json.fail("has no blocks");
  return kernel;
}

void write_measurement(JsonWriter& json, const Measurement& measurement) {
  json.object([&] {
    json.member("software", measurement.software);
    json.member("first_loss", measurement.first_loss);
    json.member("last_loss", measurement.last_loss);
    json.member("steps_trained", measurement.steps_trained);
    if (measurement.steps_after_nan) json.member("steps_after_nan", *measurement.steps_after_nan);
    if (measurement.device_memory) json.member("device_bytes", measurement.device_memory->value);
    json.key("compilation").object([&] {
      json.member("compiled", measurement.compilation.compiled);
      json.member("cached", measurement.compilation.cached);
      json.member("time_ns", to_nanoseconds(measurement.compilation.time).count);
    });
    json.key("blocks").array([&] {
      for (const KernelBlocks& kernel : measurement.blocks) write_kernel_blocks(json, kernel);
    });
    json.key("step_times_ns").array([&] {
      for (const Seconds time : measurement.step_times) json.value(to_nanoseconds(time).count);
    });
  });
}

std::string write_run(const Scenario& scenario, const Timeline& timeline,
                      const Measurement* measurement) {
  JsonWriter json(/*line_depth=*/2);
  json.object([&] {
    json.key("stepcast").object([&] {
      json.member("format", capture_format_version);
      json.member("workload", write_workload(scenario.workload));
      json.member("machine", write_machine(scenario.machine));
      if (measurement != nullptr) write_measurement(json.key("measurement"), *measurement);
      write_layout(json.key("timeline"), timeline);
      write_program(json.key("program"), scenario.program);
    });
    write_trace_events(json.key("traceEvents"), timeline);
  });
  return json.text();
}

Measurement read_measurement(const JsonValue& json) {
  // A run that diverged has a loss that JSON cannot hold.
  const auto loss = [&](const char* key) { return json[key].is_null() ? NAN : json[key].number(); };
  Measurement measurement{.software = json["software"].text(),
                          .first_loss = loss("first_loss"),
                          .last_loss = loss("last_loss"),
                          .steps_trained = json["steps_trained"].integer<std::int64_t>()};
  if (const auto steps = json.find("steps_after_nan"))
    measurement.steps_after_nan = steps->integer<int>();
  if (const auto bytes = json.find("device_bytes"))
    measurement.device_memory = Bytes{bytes->number()};
  if (const auto stored = json.find("compilation")) {
    measurement.compilation = {(*stored)["compiled"].integer<int>(),
                               (*stored)["cached"].integer<int>(),
                               to_seconds({(*stored)["time_ns"].integer<std::int64_t>()})};
  }
  if (const auto kernels = json.find("blocks")) {
    for (const JsonValue& kernel : kernels->items())
      measurement.blocks.push_back(read_blocks(kernel));
  }
  const JsonValue times = json["step_times_ns"];
  for (const JsonValue& time : times.items()) {
    if (time.integer<std::int64_t>() <= 0) time.fail("is not above zero");
    measurement.step_times.push_back(to_seconds({time.integer<std::int64_t>()}));
  }
  if (measurement.step_times.empty()) times.fail("is empty");
  return measurement;
}

}  // namespace

void write_kernel_blocks(JsonWriter& json, const KernelBlocks& kernel) {
  json.object([&] {
    json.member("name", kernel.name);
    json.key("spans_ns").array([&] {
      for (const BlockSpan& block : kernel.blocks)
        json.literal(fmt::format("[{},{},{}]", block.sm, block.start.count, block.end.count));
    });
  });
}

std::string write_capture(const Capture& capture) {
  return write_run(capture.scenario, capture.measurement.timeline, &capture.measurement);
}

std::string write_prediction(const Scenario& scenario, const Timeline& predicted) {
  return write_run(scenario, predicted, nullptr);
}

SavedRun read_saved_run(const std::string& text, const std::string& file) {
  simdjson::dom::parser parser;
  const JsonValue root = parse_json(parser, text, file);
  const std::optional<JsonValue> own = root.is_object() ? root.find("stepcast") : std::nullopt;
  if (!own) {
    throw InputError({file},
                     "this trace was not saved by stepcast; give it to predict, advise or inspect, "
                     "or give this command a workload or a capture from \"stepcast measure\"");
  }
  require_format(*own, "capture", capture_format_version);

  const auto embedded = [&](const char* key) { return (*own)[key].lines(); };
  SavedRun run{
      .scenario = {
          .workload = parse_workload(embedded("workload"), file + " (its workload)"),
          .program = read_program((*own)["program"]),
          .machine = read_machine(parse_document(embedded("machine"), file + " (its machine)"))}};
  check(run.scenario.program, {file});
  if (const auto measurement = own->find("measurement")) {
    run.measurement.emplace(read_measurement(*measurement)).timeline =
        read_timeline(root["traceEvents"], (*own)["timeline"], run.scenario.program);
  }
  return run;
}

}  // namespace stepcast
