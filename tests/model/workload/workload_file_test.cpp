#include "model/workload/workload_file.hpp"

#include "tests/support/errors.hpp"
#include "tests/support/near.hpp"
#include "tests/support/random_workload.hpp"

namespace stepcast::workload_file_test {
namespace {

// The layers are on line 3, and start in column 9. Any further keys start on line 4.
Workload parse(const std::string& layers, const std::string& rest = "") {
  return parse_workload("batch: 8\ninput: {features: 16}\nlayers: " + layers + "\n" + rest,
                        "w.yaml");
}

std::string error_in(const std::string& layers, const std::string& rest = "") {
  return error_from([&] { parse(layers, rest); });
}

TEST_CASE("layers are read in order, with their nesting") {
  using enum Layer::Kind;
  const Layer block{.kind = residual, .layers = {{layernorm}, {gelu}}};
  CHECK(parse("[{linear: 32}, {repeat: 6, layers: [{residual: [layernorm, gelu]}]}]").layers ==
        std::vector<Layer>{{linear, 32}, {repeat, 6, {block}}});
}

TEST_CASE("spelling out the documented defaults changes nothing") {
  CHECK(parse("[relu]") == parse("[relu]", R"(
precision: bf16
loss: mse
optimizer: sgd
pipeline:
  prepare: 0 ms
  dispatch: 0 us
  pinned: false
  copy_stream: false
  log_loss_every: 1
  nan_check: none
  grad_stats: none
kernels:
  fuse: false
  graph: false
)"));
}

TEST_CASE("each key reaches its own field") {
  const Workload workload = parse("[relu]", R"(
precision: tf32
loss: cross_entropy
optimizer: adamw
learning_rate: 3e-4
seed: 7
pipeline: {prepare: 5 ms, dispatch: 8 us, pinned: true, log_loss_every: 10}
)");
  CHECK(workload.batch == 8);
  CHECK(workload.features == 16);
  CHECK(workload.precision == Precision::tf32);
  CHECK(workload.loss == Loss::cross_entropy);
  CHECK(workload.optimizer == Optimizer::adamw);
  CHECK(workload.learning_rate == 3e-4);
  CHECK(workload.seed == 7);
  CHECK(workload.pipeline.prepare.value == near(5e-3));
  CHECK(workload.pipeline.dispatch.value == near(8e-6));
  CHECK(workload.pipeline.pinned);
  CHECK(workload.pipeline.log_loss_every == 10);
}

TEST_CASE("any workload that is written reads back the same") {
  for (int seed = 0; seed < 30; ++seed) {
    const Workload workload = random_workload(seed);
    CAPTURE(write_workload(workload));
    CHECK(parse_workload(write_workload(workload), "w.yaml") == workload);
  }
}

TEST_CASE("settings win over the file, and the last one wins") {
  const std::vector<Setting> settings{{"batch", "2"}, {"pipeline.pinned", "true"}, {"batch", "3"}};
  const Workload workload = parse_workload(write_workload(parse("[relu]")), "w.yaml", settings);
  CHECK(workload.batch == 3);
  CHECK(workload.pipeline.pinned);
}

TEST_CASE("an empty workload is told what to add") {
  CHECK(error_from([] { parse_workload("", "w.yaml"); }) ==
        R"(w.yaml:1:1: error: batch is missing; add e.g. "batch: 8192")");
}

TEST_CASE("an unknown key gets the near one") {
  CHECK_THAT(error_in("[relu]", "pipeline:\n  pined: true"),
             StartsWith(R"(w.yaml:5:3: error: unknown key "pined"; did you mean "pinned"?)"));
}

TEST_CASE("an unknown layer or choice gets the near one") {
  CHECK_THAT(error_in("[relu, {liner: 4}]"),
             StartsWith(R"(w.yaml:3:16: error: unknown layer "liner"; did you mean "linear"?)"));
  CHECK_THAT(error_in("[relu]", "optimizer: adam"),
             StartsWith(R"(w.yaml:4:12: error: unknown optimizer "adam"; did you mean "adamw"?)"));
}

TEST_CASE("a time with no unit gets an example") {
  CHECK(error_in("[relu]", "pipeline:\n  prepare: 5") ==
        R"(w.yaml:5:12: error: prepare has no unit; write e.g. "5 ms")");
}

TEST_CASE("a residual must give back the width that it was given") {
  CHECK(error_in("[{residual: [{linear: 32}]}]") ==
        "w.yaml:3:11: error: this residual adds its input of 16 features to an output of 32; "
        "end its layers with \"linear: 16\"");
}

TEST_CASE("shapes must chain in a repeat's second round too") {
  const std::string body = "layers: [{residual: [{linear: 16}]}, {linear: 32}]}]";
  CHECK(error_in("[{repeat: 1, " + body) == "no error");
  CHECK_THAT(error_in("[{repeat: 2, " + body), ContainsSubstring("input of 32 features"));
}

TEST_CASE("cross entropy needs two classes") {
  CHECK_THAT(error_in("[{linear: 1}]", "loss: cross_entropy"),
             StartsWith("w.yaml:4:7: error: cross_entropy needs an output for each class"));
}

TEST_CASE("a linear layer without its colon or its size is shown the form") {
  for (const char* layer : {"linear", "linear 32", "linear:32", "Linear(16, 32)"}) {
    CHECK_THAT(error_in(std::string("\n  - ") + layer),
               StartsWith("w.yaml:4:5: ") && ContainsSubstring(R"(write e.g. "linear: 1024")"));
  }
}

TEST_CASE("two layers under one dash are not merged") {
  CHECK_THAT(error_in("\n  - linear: 4\n    relu:"),
             StartsWith("w.yaml:5:5: ") && ContainsSubstring("start each layer with its own"));
}

TEST_CASE("a malformed layer is told its form") {
  CHECK_THAT(error_in("[]"), ContainsSubstring("layers needs a list of layers"));
  CHECK_THAT(error_in("[[relu]]"), ContainsSubstring("expected a layer"));
  CHECK_THAT(error_in("[{relu: 4}]"), ContainsSubstring("relu takes no value"));
  CHECK_THAT(error_in("[{repeat: 4}]"), ContainsSubstring("layers is missing"));
}

TEST_CASE("a size is a whole number within its limits") {
  for (const std::string size : {"0", "-4", "2.5", "4k", "16777217", "99999999999999999999"}) {
    CHECK(error_in("[{linear: " + size + "}]") ==
          "w.yaml:3:19: error: linear is \"" + size +
              "\"; write a whole number from 1 to 16777216");
  }
}

TEST_CASE("nested repeats count towards the limit on layers") {
  CHECK(error_in("[{repeat: 1000, layers: [{repeat: 100, layers: [relu]}]}]") == "no error");
  CHECK_THAT(error_in("[{repeat: 1000, layers: [{repeat: 101, layers: [relu]}]}]"),
             ContainsSubstring("over 100000 layers"));
}

TEST_CASE("each technique is read from its key, and YAML's words for yes and no count") {
  const auto with = [](const std::string& rest) {
    return parse_workload("batch: 4\ninput: {features: 8}\nlayers: [opaque]\n" + rest, "w.yaml");
  };
  CHECK(
      with("pipeline: {copy_stream: true, nan_check: thread, grad_stats: multi_tensor}").pipeline ==
      Pipeline{.copy_stream = true,
               .nan_check = NanCheck::thread,
               .grad_stats = GradStats::multi_tensor});
  CHECK(with("kernels: {fuse: strict, graph: true, multi_tensor: true, sums: plain}").kernels ==
        Kernels{Fusion::strict, false, true, true, SumKernel::plain});
  CHECK(with("kernels: {fuse: yes}").kernels.fuse == Fusion::on);
  CHECK(with("kernels: {fuse: off}\npipeline: {nan_check: no}") == with(""));
  CHECK_THAT(error_in("[relu]", "kernels: {fuse: always}"),
             StartsWith(R"(w.yaml:4:17: error: unknown fuse "always")"));
}

}  // namespace
}  // namespace stepcast::workload_file_test
