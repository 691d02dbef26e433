#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "model/cost/cost.hpp"
#include "model/machine/machine_file.hpp"
#include "model/ops/grouped_gemm.hpp"
#include "sim/ir/memory_plan.hpp"
#include "sim/ir/verify.hpp"
#include "tests/sim/programs.hpp"

namespace stepcast {
namespace {

using Catch::Matchers::ContainsSubstring;

// Each of its matrices has 2²³ elements, which is just enough.
Program gated_model(const std::string& options, const std::string& head = "untied") {
  return lowered(
      "batch: 2048\ninput: {vocabulary: 4096}\nlayers: [{embedding: 2048}, rmsnorm, {swiglu: "
      "4096}, "
      "{linear: {outputs: 2048, bias: false}}, rmsnorm, {head: " +
      head + "}]\n" + options);
}

constexpr const char* with_them = "optimizer: adamw\nkernels: {fuse: true, epilogues: true}\n";

Words fused_gemms_in(const Program& program) {
  Words names;
  for (const Command& command : flattened(program.cycle)) {
    if (is_launch(command) && !fused_gemms_of(launch_of(command).op).empty())
      names.push_back(command.name);
  }
  return names;
}

TEST_CASE("large GEMMs take in the gate, forward and backward, and their weights' updates") {
  const Program program = gated_model(with_them);
  CHECK(fused_gemms_in(program) == Words{"layers.2.swiglu.up/forward.fused",
                                         "layers.3.linear/backward.input.fused",
                                         "group.0/backward.weight.fused"});
  CHECK_NOTHROW(check(program, {"fused"}));
  CHECK(program.notes.back() == "GEMMs take in 2 chains and 4 updates.");
}

TEST_CASE("a product is stored only if another kernel reads it") {
  const Program program = gated_model(with_them);
  const auto written_by = [&](const char* name) {
    return tensor_names(program, action_named<Launch>(program, name).writes);
  };
  CHECK(written_by("layers.2.swiglu.up/forward.fused") ==
        Words{"layers.2.swiglu.up.output", "layers.2.swiglu.output"});
  CHECK(written_by("layers.3.linear/backward.input.fused") ==
        Words{"layers.2.swiglu.value.input_gradient", "layers.2.swiglu.silu.input_gradient"});

  const auto gradients = [](const Program& of) {
    return plan_memory(of).parts[MemoryPart::gradients];
  };
  CHECK(gradients(gated_model("optimizer: adamw")) - gradients(program) == mebibytes(4 * 16));
}

TEST_CASE("a tied head's GEMM waits for the embedding's gradient, and ends the sum") {
  const Program program = gated_model(with_them, "tied");
  const Words names = names_in_step(program, 0);
  const auto scatter = std::ranges::find(names, "layers.0.embedding/backward.weight");
  REQUIRE(names.end() - scatter > 1);
  CHECK(scatter[1] == "layers.5.head/backward.weight.fused");
  CHECK(action_named<Launch>(program, scatter[1]).op.work.get<FusedGemm>().gemm.adds);
}

// Each round has two weights of 32 pairs of tiles.
std::vector<std::size_t> groups_of_rounds(int rounds, const std::string& options = "") {
  const Program program =
      lowered("batch: 64\nprecision: bf16\ninput: {features: 1024}\nlayers: [{repeat: " +
              std::to_string(rounds) + ", layers: [{linear: 2048}, gelu, {linear: 1024}]}]\n" +
              with_them + options);
  std::vector<std::size_t> sizes;
  for (const Command& command : program.cycle) {
    if (const auto* group = work_of<GroupedGemm>(command)) sizes.push_back(group->members.size());
  }
  return sizes;
}

TEST_CASE("updates are grouped until they fill eight waves, and too few of them stay apart") {
  using Sizes = std::vector<std::size_t>;
  CHECK(groups_of_rounds(1).empty());
  CHECK(groups_of_rounds(2) == Sizes{4});
  CHECK(groups_of_rounds(9) == Sizes{16});
  CHECK(groups_of_rounds(19) == Sizes{16, 16, 6});
}

TEST_CASE("a group holds no recomputed round's activations past that round") {
  CHECK(groups_of_rounds(19, "recompute: true").empty());
}

TEST_CASE("an update stays apart where it needs more than one GEMM's product") {
  const std::string option = GENERATE("clip: 1", "accumulate: 2", "pipeline: {grad_stats: loop}");
  CAPTURE(option);
  const Words names = fused_gemms_in(gated_model(with_them + option));
  CHECK_FALSE(names.empty());
  CHECK_THAT(gated_model(with_them + option).notes.back(),
             ContainsSubstring("An update stays apart"));
  for (const std::string& name : names) CHECK_THAT(name, !ContainsSubstring("backward.weight"));
}

TEST_CASE("a note says when epilogues change nothing") {
  const Program program =
      GENERATE(gated_model("kernels: {epilogues: true}"),
               gated_model(std::string(with_them) + "precision: tf32"),
               lowered("batch: 8\ninput: {features: 8}\nlayers: [{linear: 8}, gelu, {linear: "
                       "8}]\nprecision: bf16\n" +
                       std::string(with_them)));
  CHECK(fused_gemms_in(program).empty());
  CHECK_THAT(program.notes.back(), ContainsSubstring("kernels.epilogues changes nothing"));
}

TEST_CASE("a note says when q, k and v cannot be packed") {
  const auto notes_with = [](const std::string& norm) {
    return lowered(
               "batch: 1\nsequence: 4\ninput: {vocabulary: 9}\nkernels: {packed_qkv: "
               "true}\nlayers: "
               "[{embedding: 16}, {attention: {heads: 2, rotary: true, qk_norm: " +
               norm + "}}]")
        .notes;
  };
  CHECK(notes_with("false").empty());
  CHECK_THAT(notes_with("true").at(0), ContainsSubstring("packed_qkv changes nothing"));
}

TEST_CASE("a GEMM with an update takes longer than either, and less than both") {
  const Gpu gpu = load_gpu("h100");
  const Gemm gemm{.m = 8192, .n = 2048, .k = 4096, .transpose_a = true};
  const Update update{Optimizer::adamw, gemm.m * gemm.n};
  const auto time_of = [&](const Work& work) { return cost_of({work, DType::bf16}, gpu).total; };
  const Seconds both = time_of(FusedGemm{gemm, update});
  CHECK(both > std::max(time_of(gemm), time_of(update)));
  CHECK(both < time_of(gemm) + time_of(update));
  CHECK_THROWS_WITH(cost_of({FusedGemm{gemm, update}, DType::bf16}, load_gpu("a100")),
                    ContainsSubstring("kernels.epilogues is for Hopper"));
}

TEST_CASE("a group does its members' work, and spares all but one last epilogue") {
  const Gpu gpu = load_gpu("h100");
  const Gemm gemm{.m = 8192, .n = 2048, .k = 4096, .transpose_a = true};
  const FusedGemm one{gemm, Update{Optimizer::adamw, gemm.m * gemm.n}};
  const Cost alone = cost_of({one, DType::bf16}, gpu);
  const Cost three = cost_of({GroupedGemm{{one, one, one}}, DType::bf16}, gpu);
  CHECK(three.flops == alone.flops * 3);
  CHECK(three.total < alone.total * 3);
  CHECK(three.total > cost_of({gemm, DType::bf16}, gpu).total * 3);
}

TEST_CASE("a saved group must be of updates that differ in m and n alone") {
  const auto update_of = [](std::int64_t m, std::int64_t k) {
    return FusedGemm{{.m = m, .n = 8, .k = k}, Update{Optimizer::sgd, m * 8}};
  };
  CHECK(is_sound(GroupedGemm{{update_of(8, 8), update_of(16, 8)}}));
  CHECK_FALSE(is_sound(GroupedGemm{{update_of(8, 8), update_of(8, 16)}}));
  CHECK_FALSE(is_sound(GroupedGemm{}));
}

}  // namespace
}  // namespace stepcast
