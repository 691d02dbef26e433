#include <catch2/generators/catch_generators.hpp>

#include "model/text/read_file.hpp"
#include "sim/io/trials_file.hpp"
#include "tests/cli/run_stepcast.hpp"
#include "tests/support/archives.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/small_trials.hpp"
#include "tests/support/temporary_folder.hpp"

namespace stepcast::files_test {
namespace {

namespace fs = std::filesystem;

constexpr const char* workload = "batch: 64\ninput: {features: 64}\nlayers: [{linear: 64}]\n";
constexpr const char* machine = "gpu: {extends: h200, name: Mine}\nhost: {extends: h100}\n";
constexpr const char* example_trace = STEPCAST_SOURCE_DIR "/examples/traces/mlp.json.gz";
constexpr const char* example_capture = STEPCAST_SOURCE_DIR "/examples/captures/mlp.json.gz";

struct InShell : TemporaryFolder {
  InShell() {
    write("w.yaml", workload);
    write("m.yaml", machine);
    write("trace.json", read_file(example_trace));
    fs::copy_file(example_capture, path("capture.json.gz"));
  }

  // Runs a line of bash in this folder.
  Finished run(const std::string& line, const std::string& program = STEPCAST_EXECUTABLE) const {
    return run_stepcast({"-c", R"(stepcast() { "$0" "$@"; }; cd "$1"; )" + line, program, path()},
                        "/bin/bash");
  }
  double step_of(const std::string& line) const {
    const Finished outcome = run(line + " --json");
    INFO(outcome.err);
    REQUIRE(outcome.status == 0);
    return outcome.number("/step_us");
  }
  std::string refusal_of(const std::string& line) const {
    const Finished outcome = run(line);
    CHECK(outcome.status == 2);
    CHECK(outcome.out.empty());
    return outcome.err;
  }
};

TEST_CASE_METHOD(InShell, "no command writes over a file that it reads") {
  write("s.yaml", "scenario: {of: w.yaml, gpu: m.yaml}");
  write("results", write_trials(small_trials()));
  write("t.csv", "op,dtype,n,time_us\nadd,fp32,4,2\n");
  fs::create_symlink("m.yaml", path("symbolic.json"));
  fs::create_hard_link(path("m.yaml"), path("hard.json"));
  fs::create_directory(path("model"));
  fs::copy_file(STEPCAST_SOURCE_DIR "/examples/transformers/gpt2.json", path("model/config.json"));

  const auto [line, output] = GENERATE(table<std::string, std::string>({
      {"predict w.yaml --gpu m.yaml", "m.yaml"},
      {"predict w.yaml --host m.yaml", "./m.yaml"},
      {"predict trace.json --gpu m.yaml", "symbolic.json"},
      {"predict s.yaml", "hard.json"},
      {"predict s.yaml --gpu h100", "hard.json"},
      {"predict s.yaml", "s.yaml"},
      {"predict s.yaml", "w.yaml"},
      {"predict model", "model/config.json"},
      {"predict - <trace.json", "trace.json"},
      {"validate --from results", "results"},
      {"calibrate --from t.csv --gpu m.yaml", "m.yaml"},
  }));
  CAPTURE(line, output);
  const std::string before = read_file(path(output));
  CHECK_THAT(refusal_of("stepcast " + line + " -o " + output),
             StartsWith("-o " + output + ": error: this would overwrite the input"));
  CHECK((read_file(path(output)) == before));
}

TEST_CASE_METHOD(InShell, "an output's name must suit what is written") {
  const auto [flags, message] = GENERATE(table<std::string, std::string>({
      {"predict w.yaml -o ''", "--output: its value is empty"},
      {"predict w.yaml --gpu ''", "--gpu: its value is empty"},
      {"predict w.yaml -o -", "not written to standard output"},
      {"predict w.yaml -o a.csv", "not .csv; end the name in .json or .json.gz, or in .html"},
      {"predict w.yaml -o a.PNG", "this writes a .json file, not .png"},
      {"predict w.yaml -o a.json.zst", "end the name in .json or .json.gz"},
      {"predict trace.json -o a.yaml.gz", "this writes a .json file, not .yaml"},
      {"validate --from w.yaml -o a.html", "this writes a .json file, not .html"},
      {"calibrate --from w.yaml -o a.json", "this writes a .yaml file, not .json"},
  }));
  CHECK_THAT(refusal_of("stepcast " + flags), ContainsSubstring(message));
  CHECK(file_count() == 4);
}

TEST_CASE_METHOD(InShell, "an output whose name promises nothing else is written, and opens") {
  const double step = step_of("stepcast predict w.yaml");
  for (const std::string name : {"a", "a.JSON.GZ", "a.gz", "h100.mlp"}) {
    step_of("stepcast predict w.yaml -o " + name);
    CHECK(step_of("stepcast predict " + name) == step);
  }
}

TEST_CASE_METHOD(InShell, "every kind of input may come through a pipe") {
  write("s.yaml", "scenario: {of: w.yaml, gpu: m.yaml, set: [batch=4096]}");
  const std::string file = GENERATE("w.yaml", "s.yaml", "trace.json", "capture.json.gz");
  CAPTURE(file);
  const double step = step_of("stepcast predict " + file);
  CHECK(step_of("cat " + file + " | stepcast predict -") == step);
  CHECK(step_of("cat " + file + " | stepcast predict /dev/stdin") == step);
  CHECK(step_of("stepcast predict <(cat " + file + ")") == step);
}

TEST_CASE_METHOD(InShell, "an empty pipe is not taken for a workload that lacks its keys") {
  CHECK_THAT(refusal_of("true | stepcast predict -"), ContainsSubstring("nothing came through"));
}

TEST_CASE_METHOD(InShell, "one pipe gives the machine for every row of a sweep") {
  const Finished outcome =
      run("cat m.yaml | stepcast sweep w.yaml --gpu - --host - --vary batch=1,2,3 --json");
  REQUIRE(outcome.status == 0);
  CHECK(outcome.text("/rows/2/gpu") == "Mine");
}

TEST_CASE_METHOD(InShell, "a pipe is left whole for the sibling that a command is handed to") {
  fs::copy_file(STEPCAST_EXECUTABLE, path("stepcast"));
  fs::permissions(write("stepcast-cuda", "#!/bin/sh\ncat\n"), fs::perms::owner_all);
  CHECK(run("cat w.yaml | stepcast measure -", path("stepcast")).out == workload);
}

TEST_CASE_METHOD(InShell, "a model's folder stands for its config.json") {
  fs::create_directory(path("model"));
  CHECK_THAT(refusal_of("stepcast predict model"),
             StartsWith("model: error: this folder has no config.json"));
  fs::copy_file(STEPCAST_SOURCE_DIR "/examples/transformers/gpt2.json", path("model/config.json"));
  write("s.yaml", "scenario: {of: model}");
  const double step = step_of("stepcast predict model/config.json");
  CHECK(step_of("stepcast predict model/") == step);
  CHECK(step_of("stepcast predict s.yaml") == step);
}

TEST_CASE_METHOD(InShell, "a packed trace gives the same step, and a broken one an error") {
  const std::string how = GENERATE("zstd", "xz", "zip");
  const std::string bytes = packed(read_file(path("trace.json")), how);
  write("whole", bytes);
  CHECK(step_of("stepcast predict whole") == step_of("stepcast predict trace.json"));
  write("cut", bytes.substr(0, bytes.size() / 2));
  for (const std::string command : {"predict", "inspect"}) {
    CHECK_THAT(refusal_of("stepcast " + command + " cut"),
               StartsWith("cut: error: its " + how + " data is cut short"));
  }
}

TEST_CASE_METHOD(InShell, "no file of a zip is taken for all of them") {
  const std::string trace = read_file(path("trace.json"));
  const std::string first = GENERATE(false, true) ? trace : "Traces of two ranks";
  write("two.zip", archive_of({{"a", first}, {"b", trace}}, "zip"));
  for (const std::string command : {"predict", "inspect"}) {
    CHECK_THAT(refusal_of("stepcast " + command + " two.zip"),
               ContainsSubstring("holds several files (a, b)"));
  }
}

TEST_CASE_METHOD(InShell, "a workload or a scenario may say its format, but not a later one") {
  const auto [text, kind] = GENERATE(table<std::string, std::string>({
      {workload, "workload"},
      {std::string(workload) + "scenario: {gpu: h100}", "scenario"},
      {"scenario: {of: w.yaml}", "scenario"},
  }));
  write("one.yaml", "format: 1\n" + text);
  CHECK(step_of("stepcast predict one.yaml") == step_of("stepcast predict w.yaml"));
  write("two.yaml", "new_key: 1\nformat: 2\n" + text);
  CHECK_THAT(refusal_of("stepcast predict two.yaml"),
             StartsWith("two.yaml:2:9: error: " + kind + " format 2 is newer"));
}

}  // namespace
}  // namespace stepcast::files_test
