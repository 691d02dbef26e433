#include "backend/fused/gemm_source.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "backend/fused/chain_text.hpp"
#include "backend/fused/source.hpp"

namespace stepcast {
namespace {

struct EpilogueText {
  int pack{};
  std::string library;
  std::vector<std::string> parameters;  // pointers
  std::string statements;               // for one `tile`
};

EpilogueText epilogue_text(const Fused& work, bool stores_product) {
  const std::vector<Operand> operands = operands_of(work);
  ChainText chain = chain_text(work);
  if (stores_product) chain.parameters.emplace(chain.parameters.begin() + work.inputs, "T* m0");
  chain.parameters.erase(chain.parameters.begin());

  std::string scales;
  std::vector<std::string> fetches;
  std::string loads = stores_product ? "    v0 = store(row, m0, v0);\n" : "";
  for (int value = 1; value < work.inputs; ++value) {
    if (operands[value] == Operand::scale) {
      scales += fmt::format("  const float v{0} = m{0}[1];\n", value);
      continue;
    }
    loads += fmt::format("    const Values v{} = widen(fetched.of[{}]);\n", value, fetches.size());
    fetches.push_back(fmt::format("fetch(row, m{})", value));
  }
  std::string leave;
  for (int sum = 0; const int value : chain.stored_sums)
    leave += fmt::format("  tile.leave_share(shares, {}, v{});\n", sum++, value);

  return {
      .pack = 8,
      .parameters = chain.parameters,
      .statements = fmt::format(
          R"({}{}  tile.for_each_pack([&](const Row& row) {{ return Fetched<{}>{{{}}}; }},
                     [&](Row& row, Values v0, const auto& fetched) {{
{}{}  }});
{})",
          scales, chain.sums, fetches.size(), fmt::join(fetches, ", "), loads, chain.body, leave)};
}

// The state is updated in place, so its places among the reads go unused.
EpilogueText epilogue_text(const Update& work, bool /*stores_product*/) {
  const std::string constants = fmt::format(
      "namespace stepcast::adamw {{ constexpr double beta1 = {}, beta2 = {}, epsilon = {}, "
      "weight_decay = {}; }}\n",
      adamw::beta1, adamw::beta2, adamw::epsilon, adamw::weight_decay);
  EpilogueText text{.pack = 4, .library = constants + updates_library};
  if (work.optimizer == Optimizer::sgd) {
    text.parameters = {"const float* state", "float* weights", "T* copy"};
    text.statements =
        fmt::format("  update_by_sgd(tile, {}, weights, copy);\n", work.learning_rate);
  } else {
    text.parameters = {"const float *state[3], *steps", "float *weights, *means, *variances",
                       "T* copy"};
    text.statements = fmt::format(
        "  update_by_adamw(tile, AdamWStep({}, *steps + 1), weights, means, variances, copy);\n",
        work.learning_rate);
  }
  return text;
}

}  // namespace

std::string source_of(std::span<const FusedGemm> members) {
  const FusedGemm& work = members.front();
  const Gemm& gemm = work.gemm;
  const EpilogueText epilogue = std::visit(
      [&](const auto& held) { return epilogue_text(held, work.stores_product); }, work.epilogue);
  const RowLayout by_pack{.columns = epilogue.pack,
                          .pack = epilogue.pack,
                          .packs = 1,
                          .team = 1,
                          .teams = fused_gemm_threads};
  const std::string constants = fmt::format(
      "constexpr bool is_fp8 = {}, a_is_e5m2 = {}, transpose_a = {}, transpose_b = {}, has_bias = "
      "{}, has_addend = {};\nconstexpr int gemm_count = {}, tile_rows = {}, tile_columns = {}, "
      "epilogue_warps = {}, shared_bytes = {};\n",
      gemm.scales != Gemm::Scales::none, gemm.scales == Gemm::Scales::a_is_gradient,
      gemm.transpose_a, gemm.transpose_b, gemm.bias, gemm.adds, members.size(), fused_tile_rows,
      fused_tile_columns, epilogue_warps, fused_gemm_shared_bytes);
  return library_for(by_pack, DType::bf16) + constants + gemm_library + epilogue.library +
         fmt::format(R"(
using namespace stepcast;

struct Epilogue {{
  float* shares;
  {};

  __device__ void finish(const Tile& tile) const {{
{}  }}
}};

extern "C" __global__ void __cluster_dims__(2, 1, 1) __launch_bounds__({}, 1)
fused(const __grid_constant__ Group<Gemm> gemms, const __grid_constant__ Group<Epilogue> epilogues) {{
  multiply_and_finish(gemms, epilogues);
}}
)",
                     fmt::join(epilogue.parameters, ";\n  "), epilogue.statements,
                     fused_gemm_threads);
}

}  // namespace stepcast
