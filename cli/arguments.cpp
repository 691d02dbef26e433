// The one file that includes CLI11, which is slow to compile.

#include "cli/arguments.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "cli/flag_texts.hpp"
#include "model/ranges.hpp"
#include "model/text/suggest.hpp"

namespace stepcast {
namespace {

constexpr const char* every_change =
    "batch=2x, precision=tf32|bf16|fp16|fp8, pad, channels-last, fused-attention, fused-loss, "
    "fused-optimizer, multi-tensor, fuse, recompute, recompute=false, no-sync, pinned, "
    "copy-stream, prepare=overlap, prepare=2x, graph, host=2x, kernel:PATTERN=2x, no-straggler";
constexpr const char* workload_changes = "any of predict's that is a workload's option";
constexpr const char* any_input =
    "A recording, a config.json, a trace or a folder of ranks' traces, a workload, a capture or a "
    "scenario";

class Parser {
 public:
  Parser() {
    app_.set_version_flag("--version", "stepcast " STEPCAST_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer("Exit status: 0 done, 1 a check failed, 2 bad input, 3 no usable GPU or display.");
    add_record();
    add_predict();
    add_advise();
    add_sweep();
    add_plan();
    add_diff();
    add_gpus();
    add_inspect();
    add_ops();
    add_measure();
    add_compare();
    add_validate();
    add_calibrate();
    add_fit();
    add_gui();
    refuse_empty_values();
  }

  std::optional<Arguments> parse(int argc, const char* const* argv) {
    if (argc > 1 && argv[1][0] != '-') check_verb(argv[1]);
    if (argc > 2 && argv[1][0] == '-' && app_.get_option_no_throw(argv[1]) == nullptr)
      throw InputError({"stepcast"}, fmt::format("the command comes first, and then {}", argv[1]));
    try {
      app_.parse(argc, argv);
      if (app_.get_subcommands().empty()) throw CLI::CallForHelp();
    } catch (const CLI::Success& answer) {
      app_.exit(answer);
      return std::nullopt;
    } catch (const CLI::ParseError& error) {
      const auto given = app_.get_subcommands();
      const std::string command = given.empty() ? "stepcast" : "stepcast " + given[0]->get_name();
      throw InputError({command}, fmt::format("{}; see \"{} --help\"", error.what(), command));
    }

    read_flag_values(texts_, arguments_);
    return arguments_;
  }

 private:
  // One is most likely a shell variable that was never set, and must not pass for a flag left out.
  void refuse_empty_values() {
    const auto is_given = [](const std::string& value) {
      return value.empty() ? "its value is empty" : "";
    };
    for (CLI::App* command : app_.get_subcommands([](const CLI::App*) { return true; })) {
      for (CLI::Option* option : command->get_options()) {
        if (option->get_expected_min() > 0 && option->get_name() != "COMMAND")
          option->check(is_given);
      }
    }
  }

  static void check_verb(std::string_view word) {
    constexpr auto verbs = enum_names<Verb>();
    if (contains(verbs, word)) return;
    throw InputError({"stepcast"},
                     fmt::format("unknown command \"{}\"; {}", word, suggest(word, verbs)));
  }

  CLI::App& add_command(Verb verb, const char* purpose, const char* example) {
    CLI::App& command = *app_.add_subcommand(std::string(enum_name(verb)), purpose);
    command.callback([this, verb] { arguments_.verb = verb; });
    command.footer(std::string("Example: ") + example);
    // The first two take their traces' machine, and the last lists every card.
    if (verb == Verb::inspect || verb == Verb::fit || verb == Verb::gpus) return command;
    add(command, "--gpu", arguments_.choices.overrides.gpu, "NAME|FILE",
        "A preset that \"stepcast gpus\" lists, or a file");
    add(command, "--host", arguments_.choices.overrides.host, "NAME|FILE", "A preset or a file");
    add(command, "--set", texts_.settings, "KEY=VALUE",
        "Change a value, such as batch=64 or gpu.sms=66")
        ->allow_extra_args(false);
    return command;
  }

  static CLI::Option* add(CLI::App& command, const char* flag, auto& value, const char* type,
                          const std::string& meaning) {
    return command.add_option(flag, value, meaning)->type_name(type);
  }

  void add_output(CLI::App& command, const char* meaning) {
    add(command, "-o,--output", arguments_.output, "FILE", meaning);
  }

  void add_page(CLI::App& command) {
    add(command, "-o,--output", arguments_.output, "FILE.html", "Save the report as one page");
  }

  void add_input(CLI::App& command, const char* input, const char* meaning) {
    // Not a list, which would take a mistyped flag's value for a second input.
    const auto take = [this](const std::string& path) { arguments_.inputs = {path}; };
    command.add_option_function<std::string>(input, take, meaning)->required()->type_name("");
    command.add_flag("--json", arguments_.json, "Print one JSON object");
  }

  void add_report(CLI::App& command, const char* input, const char* meaning,
                  const char* with_all = "List every kernel, not just the largest") {
    add_input(command, input, meaning);
    command.add_flag("--all", arguments_.all, with_all);
  }

  void add_what_if(CLI::App& command, const std::string& meaning,
                   const char* changes = every_change) {
    add(command, "--what-if", texts_.what_ifs, "CHANGE", meaning + ": " + changes)
        ->allow_extra_args(false);
  }

  CLI::Option* add_gpu_count(CLI::App& command) {
    return add(command, "--gpus", texts_.gpus, "N",
               "Run it on so many, as the parallel.* keys lay it out")
        ->check(CLI::Range(1, most_gpus).description(""));
  }

  void add_budget(CLI::App& command) {
    auto* tokens = add(command, "--tokens", texts_.tokens, "N",
                       "Give the days that a run of so many takes, as 300B");
    add(command, "--price", arguments_.price, "AMOUNT",
        "And its cost, with each GPU at this much an hour")
        ->check(CLI::Range(0.0, 1e6).description(""))
        ->needs(tokens);
  }

  void add_trace_options(CLI::App& command) {
    const auto add = [&](const char* flag, auto& value, const char* type, const char* meaning) {
      return Parser::add(command, flag, value, type, meaning)->group("For a trace");
    };
    const auto from = [](int least) { return CLI::Range(least, INT32_MAX).description(""); };
    TraceChoice& choice = arguments_.trace.choice;
    add("--measured-step", texts_.measured_step, "TIME", "A step's time with no profiler, as 30ms");
    add("--steps", choice.steps, "N", "How many steps it holds, where no marks say")
        ->check(from(1));
    add("--step", choice.step, "N", "Use this step, not the typical one")->check(from(0));
    add("--device", choice.device, "N", "Use this GPU, not the busiest")->check(from(0));
    add("--rank", arguments_.trace.rank, "N", "Of several ranks' traces, report on this one")
        ->check(from(0));
    add("--process", choice.process, "PID", "Use this process, not the busiest");
    add("--constants", arguments_.trace.constants, "FILE",
        "PyTorch's constants, from \"stepcast fit\"");
  }

  void add_record() {
    CLI::App& command =
        add_command(Verb::record, "Record the steps of an unchanged PyTorch script",
                    "stepcast record --dry --gpu h100 -o step.json.gz -- python train.py");
    RecordFlags& record = arguments_.record;
    add(command, "COMMAND", record.command, "", "What starts the script, after --")->required();
    add(command, "-o,--output", arguments_.output, "FILE", "Save the recording; .gz compresses it")
        ->required();
    auto* dry = command.add_flag("--dry", record.is_dry, "Use no GPU, but a stand-in for --gpu");
    for (const char* flag : {"--gpu", "--host", "--set"}) command.get_option(flag)->needs(dry);
    add(command, "--gpus", record.gpus, "N", "Run a distributed script as the first of N ranks")
        ->check(CLI::Range(1, 1'000'000).description(""))
        ->needs(dry);
    add(command, "--timed-steps", record.timed_steps, "N", "Time this many with no profiler")
        ->check(CLI::Range(1, 1'000'000).description(""))
        ->capture_default_str()
        ->excludes(dry);
    command.add_flag("--keep-network", record.keeps_network,
                     "Let it stream its data, and so also upload its results");
  }

  void add_predict() {
    CLI::App& command = add_command(Verb::predict, "Forecast a step, and where it goes",
                                    "stepcast predict examples/mlp.yaml --gpu h200");
    add_report(command, "INPUT", any_input);
    add_what_if(command, "Forecast it with a change");
    add_gpu_count(command);
    add_trace_options(command);
    add_budget(command);
    command.add_flag("--as-recorded", arguments_.as_recorded, "Replay all of it, profiler and all")
        ->group("For a trace");
    command.add_flag("--blocks", arguments_.blocks, "Draw how multi-tensor kernels fill the SMs");
    add_output(command, "Save the report as a page (.html), or the timeline for Perfetto (.json)");
  }

  void add_advise() {
    CLI::App& command = add_command(Verb::advise, "Rank changes by the time they save",
                                    "stepcast advise examples/mlp.yaml");
    add_report(command, "INPUT", any_input, "Explain every change, not just those that pay");
    add_what_if(command, "Take a change as made already");
    add_page(command);
    add_gpu_count(command);
    add_trace_options(command);
  }

  void add_sweep() {
    CLI::App& command =
        add_command(Verb::sweep, "Rank GPUs, or forecast over settings and what-ifs",
                    "stepcast sweep examples/mlp.yaml --vary gpu=all --price h100=2.49");
    add_input(command, "INPUT", any_input);
    add(command, "--vary", texts_.axes, "KEY=A,B,C",
        fmt::format("KEY is gpu, host, what-if or a key of --set. gpu=all ranks every card. "
                    "Several give every combination, up to {} rows",
                    most_sweep_rows))
        ->required()
        ->allow_extra_args(false);
    add(command, "--price", texts_.prices, "CARD=AMOUNT",
        "Rank by cost, with these prices for a GPU-hour, as h100=2.49,a100=1.29")
        ->allow_extra_args(false);
    command.add_flag("--advise", arguments_.advise, "Give the top advice for each row");
    command.add_flag("--csv", arguments_.csv, "Print CSV")->excludes("--json");
    add_what_if(command, "Make a change in every row");
    add_page(command);
    add_gpu_count(command);
    add_trace_options(command);
  }

  void add_plan() {
    CLI::App& command = add_command(
        Verb::plan, "Rank the ways to lay a model out over many GPUs",
        "stepcast plan examples/transformers/llama-3.1-70b.json --gpus 256 --global-batch 1024");
    add_report(command, "CONFIG", "A model's config.json. What --set gives is not searched",
               "List every layout that was forecast");
    add_gpu_count(command)->description("How many there are")->required();
    add_page(command);
    add(command, "--global-batch", arguments_.global_batch, "N",
        "The sequences of one step, on all GPUs together")
        ->check(CLI::Range(1, INT32_MAX).description(""))
        ->required();
    add_budget(command);
  }

  void add_diff() {
    CLI::App& command = add_command(Verb::diff, "Say what changed between two recordings",
                                    "stepcast diff before.json.gz after.json.gz --fail-above 5%");
    add(command, "RECORDINGS", arguments_.inputs, "", "The one before, and the one after")
        ->required()
        ->expected(2);
    add(command, "--fail-above", texts_.fail_above, "PERCENT",
        "Exit with 1 if the step is longer by more than this, and than noise");
    command.add_flag("--json", arguments_.json, "Print one JSON object");
    command.add_flag("--all", arguments_.all, "List every operator");
    add_page(command);
  }

  void add_gpus() {
    CLI::App& command = add_command(
        Verb::gpus, "List the GPU presets, and what each was checked against", "stepcast gpus");
    command.add_flag("--json", arguments_.json, "Print one JSON object");
  }

  void add_inspect() {
    CLI::App& command = add_command(Verb::inspect, "Say what a trace holds, as recorded",
                                    "stepcast inspect trace.json.gz");
    add_report(
        command, "TRACE",
        "PyTorch profiler JSON, an Nsight Systems SQLite export, or a folder of ranks' traces");
    add_trace_options(command);
  }

  void add_measure() {
    CLI::App& command = add_command(Verb::measure, "Train a workload on this GPU, and capture it",
                                    "stepcast measure examples/mlp.yaml -o mlp.json.gz");
    add_report(command, "WORKLOAD", "A workload, or a capture to repeat");
    add_what_if(command, "Train it with a change", workload_changes);
    add_output(command, "Save the capture; .gz compresses it");
    add_duration(command, Verb::measure);
    command.add_flag("--blocks", arguments_.blocks,
                     "Record the SM and the times of each block of multi-tensor kernels");
  }

  void add_duration(CLI::App& command, Verb verb) {
    add(command, "--duration", texts_.duration, "TIME", "How long to warm up, and then to time")
        ->default_str(usual_duration(verb));
  }

  void add_validate() {
    CLI::App& command =
        add_command(Verb::validate, "Measure a suite of workloads, and judge their forecasts",
                    "stepcast validate --max-error 12%");
    auto* inputs = add(command, "WORKLOAD", arguments_.inputs, "",
                       "Workloads or suites; none runs the built-in suite");
    auto* random =
        add(command, "--random", arguments_.random, "N", "Draw this many workloads at random")
            ->check(CLI::Range(1, 100'000));
    add(command, "--seed", arguments_.seed, "S", "For --random")
        ->needs(random)
        ->capture_default_str();
    add(command, "--max-error", texts_.max_error, "PERCENT",
        "Exit with 1 if a step is off by more than this, and its spread");
    add_output(command, "Save the results; .gz compresses them");
    auto* captures = add(command, "--captures", arguments_.captures, "FOLDER",
                         "Save each workload's capture in this folder");
    add(command, "--from", arguments_.from, "FILE", "Judge saved results again, with no GPU")
        ->excludes(inputs, random, captures);
    add_duration(command, Verb::validate);
    command.add_flag("--json", arguments_.json, "Print one JSON object");
  }

  void add_compare() {
    CLI::App& command = add_command(Verb::compare, "Hold a forecast against a recording",
                                    "stepcast compare examples/captures/mlp.json.gz");
    add_report(command, "INPUT", "A capture from \"stepcast measure\"; with --against, any input");
    add_what_if(command, "Forecast it with a change");
    add(command, "--against", arguments_.against, "TRACE", "A recording of the changed job");
    add_page(command);
    add_trace_options(command);
  }

  void add_ops() {
    CLI::App& command = add_command(Verb::ops, "Cost a table of operators",
                                    "stepcast ops examples/ops.csv --gpu a100");
    add_report(command, "TABLE", "A CSV; with a time_us column, errors are reported too");
  }

  void add_calibrate() {
    CLI::App& command = add_command(Verb::calibrate, "Fit the model to this GPU and host",
                                    "stepcast calibrate -o my-machine.yaml");
    add_output(command, "Save the machine file");
    auto* from = add(command, "--from", arguments_.inputs, "FILE.csv",
                     "Fit saved readings or an ops table, with no GPU")
                     ->allow_extra_args(false);
    add(command, "--readings", arguments_.readings, "FILE.csv",
        "Save the raw readings here, not beside the machine file")
        ->excludes(from);
    command.add_flag("--json", arguments_.json, "Print one JSON object");
  }

  void add_fit() {
    CLI::App& command = add_command(Verb::fit, "Fit the model of PyTorch to your own traces",
                                    "stepcast fit steps.csv -o pytorch.yaml");
    add_input(command, "TABLE", "A CSV with the columns trace, what_if and step_us");
    add(command, "--constants", arguments_.trace.constants, "FILE",
        "Start from these, not the built-in ones");
    add_output(command, "Save the constants");
  }

  void add_gui() {
    CLI::App& command =
        add_command(Verb::gui, "Open the workbench", "stepcast gui examples/captures/mlp.json.gz");
    GuiFlags& gui = arguments_.gui;

    add(command, "INPUT", arguments_.inputs, "",
        "Workloads, traces, captures, scenarios or lessons; none opens the examples");
    add_what_if(command, "Open them with a change");
    add_gpu_count(command);
    add(command, "--against", arguments_.against, "FILE",
        "Lay a capture or a later trace over them");
    add(command, "--view", gui.view, "VIEW",
        "Show kernels, roofline, versus, sweep, blocks, memory, cluster, modules or plan");
    add(command, "--select", gui.select, "PATTERN", "Select the longest kernel that matches");
    auto* lesson = add(command, "--lesson", gui.lesson, "NAME|FILE", "Open a lesson");
    add(command, "--lesson-step", gui.lesson_step, "N", "Open it at this step, answered")
        ->check(CLI::Range(1, INT32_MAX).description(""))
        ->needs(lesson);
    add(command, "--theme", gui.theme, "dark|light", "A window opens in the one that it had last");
    auto* picture =
        add(command, "--screenshot", gui.screenshot, "FILE.png", "Save one, with no display")
            ->group("For a picture");
    add(command, "--size", gui.size, "WxH", "In pixels; 1280x720 times the scale, unless given")
        ->needs(picture)
        ->group("For a picture");
    add(command, "--scale", gui.scale, "N", "2 draws everything twice as large, as HiDPI does")
        ->needs(picture)
        ->group("For a picture");
    add_trace_options(command);
  }

  CLI::App app_{"Forecasts the CPU and GPU timeline of a training step.", "stepcast"};
  Arguments arguments_;
  FlagTexts texts_;
};

}  // namespace

std::optional<Arguments> parse_arguments(int argc, const char* const* argv) {
  return Parser().parse(argc, argv);
}

}  // namespace stepcast
