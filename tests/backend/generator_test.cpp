#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <set>

#include "backend/fused/compiler.hpp"
#include "backend/fused/gemm_source.hpp"
#include "backend/fused/source.hpp"
#include "model/ops/fused.hpp"
#include "model/ops/grouped_gemm.hpp"
#include "sim/lower.hpp"
#include "tests/backend/on_gpu.hpp"
#include "tests/support/temporary_folder.hpp"
#include "tests/support/with_epilogues.hpp"

namespace stepcast {
namespace {

using Catch::Matchers::ContainsSubstring;

std::vector<std::string> sources_for(const std::string& yaml) {
  std::vector<std::string> sources;
  for (const Command& command : lower(workload_from(yaml + "\nkernels: {fuse: true}")).cycle) {
    const auto* launch = std::get_if<Launch>(&command.action);
    const auto* fused = launch != nullptr ? launch->op.work.get_if<Fused>() : nullptr;
    if (fused != nullptr) sources.push_back(source_of(*fused, launch->op.dtype));
  }
  return sources;
}

TEST_CASE("generated kernels compile, with every kind of part") {
  const std::string options =
      GENERATE("input: {features: 1024}\nprecision: bf16\nloss: mse",
               "input: {features: 37}\nprecision: fp32\nloss: cross_entropy");
  const std::vector<std::string> sources = sources_for(
      "batch: 8\nlayers: [{residual: [layernorm, gelu, layernorm, relu]}, opaque, gelu, relu]\n" +
      options);
  REQUIRE(sources.size() >= 3);
  Compiler compiler(80, "");
  for (const std::string& source : sources)
    CHECK(compiler.machine_code(source).starts_with("\177ELF"));
}

TEST_CASE("a transformer's generated kernels compile") {
  const std::vector<std::string> sources = sources_for(
      "batch: 8\ninput: {features: 64}\naccumulate: 2\nlayers: [{swiglu: 64}, {residual: "
      "[{rmsnorm: {epsilon: 1e-6}}, gelu_tanh]}]");
  REQUIRE(sources.size() == 2);  // for each pass, from the gate to the loss and back
  Compiler compiler(80, "");
  for (const std::string& source : std::set(sources.begin(), sources.end()))
    CHECK(compiler.machine_code(source).starts_with("\177ELF"));
}

TEST_CASE("casts to fp8 join the kernels that make their matrices, and compile for Ada") {
  const std::vector<std::string> sources = sources_for(
      "batch: 16\nprecision: fp8\ninput: {features: 64}\nlayers: [rmsnorm, {swiglu: 64}, {linear: "
      "16}]");
  for (const char* cast : {"    to_fp8(row", "    to_e5m2(row"})
    CHECK(std::ranges::count_if(
              sources, [&](const auto& text) { return text.find(cast) != text.npos; }) >= 2);
  Compiler compiler(89, "");
  for (const std::string& source : sources)
    CHECK(compiler.machine_code(source).starts_with("\177ELF"));
}

TEST_CASE("a generated cross-entropy is told how many of its columns are padding") {
  const std::vector<std::string> sources =
      sources_for("batch: 8\ninput: {vocabulary: 300}\nlayers: [{embedding: 8}, {head: tied}]");
  REQUIRE(sources.size() == 1);
  CHECK_THAT(sources[0], ContainsSubstring("float(1), 84);"));
  CHECK(Compiler(80, "").machine_code(sources[0]).starts_with("\177ELF"));
}

TEST_CASE("GEMMs with epilogues compile for Hopper") {
  const auto [precision, optimizer] =
      GENERATE(table<std::string, std::string>({{"bf16", "adamw"}, {"fp8", "sgd"}}));
  const Program program = with_epilogues(workload_from(
      "batch: 16\ninput: {features: 64}\nlayers: [{linear: 64}, gelu_tanh, {linear: 64}, {swiglu: "
      "64}, {linear: 16}]\nkernels: {fuse: true}\nprecision: " +
      precision + "\noptimizer: " + optimizer));
  std::set<std::string> sources;
  for (const Command& command : program.cycle) {
    if (!is_launch(command)) continue;
    const std::span<const FusedGemm> members = fused_gemms_of(launch_of(command).op);
    if (!members.empty()) sources.insert(source_of(members));
  }
  CHECK(sources.size() >= 5);  // both activations, forward and backward, and the update
  Compiler compiler(90, "");
  for (const std::string& source : sources)
    CHECK(compiler.machine_code(source).starts_with("\177ELF"));
}

TEST_CASE("one kernel serves every batch") {
  CHECK(sources_for("experiment: {kind: norm_relu_add, count: 7, backward: true}") ==
        sources_for("experiment: {kind: norm_relu_add, count: 9000, backward: true}"));
}

TEST_CASE("the cache gives back the same code, but not for another GPU or from a damaged file") {
  const TemporaryFolder folder;
  const std::string source = R"(extern "C" __global__ void fused() {})";
  const auto compiles = [&](int compute_capability) {
    Compiler compiler(compute_capability, folder.path("cache"));
    CHECK(compiler.machine_code(source) == Compiler(compute_capability, "").machine_code(source));
    return compiler.work_done().compiled == 1;
  };
  CHECK(compiles(90));
  CHECK_FALSE(compiles(90));
  CHECK(compiles(80));

  for (const auto& file : std::filesystem::directory_iterator(folder.path("cache")))
    std::filesystem::resize_file(file, file.file_size() - 20);
  CHECK(compiles(90));
}

TEST_CASE("source that does not compile gets the compiler's words") {
  CHECK_THROWS_WITH(Compiler(90, "").machine_code("nonsense"), ContainsSubstring("fused.cu(1)"));
}

}  // namespace
}  // namespace stepcast
