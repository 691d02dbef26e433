#include <array>
#include <bit>

#include "backend/cuda/check.hpp"
#include "backend/cuda/tensor_map.hpp"
#include "backend/fused/gemm_source.hpp"
#include "backend/fused/generated_kernels.hpp"
#include "model/fused.hpp"
#include "model/ranges.hpp"

namespace stepcast {
namespace {

using Pointers = std::span<const void* const>;

// As the Gemm of gemm.cuh.
struct alignas(64) GemmArgument {
  using TensorMap = std::array<std::uint64_t, 16>;

  TensorMap a{};
  TensorMap b{};
  int m{};
  int n{};
  int k{};
  int first_cluster{};
  std::array<const void*, 4> bias_scales_and_addend{};
};

GemmArgument::TensorMap map_of(const void* operand, std::int64_t side, std::int64_t k,
                               bool is_along_k, DType dtype) {
  return std::bit_cast<GemmArgument::TensorMap>(
      is_along_k ? tensor_map_of(operand, side, k, dtype) : tensor_map_of(operand, k, side, dtype));
}

struct GemmArguments {
  std::vector<GemmArgument> gemms;
  std::vector<const void*> epilogues;

  void add(const Gemm& gemm, DType dtype, Pointers reads, Pointers writes, int first_cluster,
           void* shares) {
    GemmArgument& added = gemms.emplace_back(
        GemmArgument{.a = map_of(reads[0], gemm.m, gemm.k, !gemm.transpose_a, dtype),
                     .b = map_of(reads[1], gemm.n, gemm.k, gemm.transpose_b, dtype),
                     .m = static_cast<int>(gemm.m),
                     .n = static_cast<int>(gemm.n),
                     .k = static_cast<int>(gemm.k),
                     .first_cluster = first_cluster});
    const bool has_scales = gemm.scales != Gemm::Scales::none;
    auto next = reads.begin() + 2;
    for (int i = 0; const bool has_it : {gemm.bias, has_scales, has_scales, gemm.adds})
      added.bias_scales_and_addend[i++] = has_it ? *next++ : nullptr;
    epilogues.push_back(shares);
    epilogues.insert(epilogues.end(), next, reads.end());
    append(epilogues, writes);
  }
};

GemmArguments arguments_of(std::span<const FusedGemm> members, const KernelCall& call,
                           std::int64_t clusters, void* shares) {
  const std::size_t reads = call.reads.size() / members.size();
  const std::size_t writes = call.writes.size() / members.size();
  GemmArguments arguments;
  for (std::size_t i = 0; i < members.size(); ++i) {
    arguments.add(members[i].gemm, call.dtype, {&call.reads[i * reads], reads},
                  {&call.writes[i * writes], writes},
                  static_cast<int>(pairs_of_tiles(members.first(i)) % clusters), shares);
  }
  return arguments;
}

// One for each sum down the columns.
std::vector<KernelCall> calls_that_finish(const FusedGemm& work, const KernelCall& call,
                                          const void* shares) {
  std::vector<KernelCall> calls;
  const auto* chain = std::get_if<Fused>(&work.epilogue);
  if (chain == nullptr) return calls;
  const std::vector<Operand> operands = operands_of(*chain);
  const auto* first = static_cast<const float*>(shares);
  for (int write = work.stores_product ? 1 : 0; const int value : chain->outputs) {
    if (operands[value] == Operand::vector) {
      calls.push_back({.reads = {first}, .writes = {call.writes[write]}, .stream = call.stream});
      first += shares_of_sum(work.gemm) * work.gemm.n;
    }
    ++write;
  }
  return calls;
}

}  // namespace

std::function<void()> GeneratedKernels::bind(std::span<const FusedGemm> members,
                                             const KernelCall& call, void* workspace) {
  // The fewest that take no more waves, which keeps the pairs that share a panel in step.
  const std::int64_t waves = divide_up(pairs_of_tiles(members), call.sms / 2);
  const std::int64_t clusters = divide_up(pairs_of_tiles(members), waves);
  const cudaLaunchConfig_t config{.gridDim = dim3(static_cast<unsigned>(2 * clusters)),
                                  .blockDim = dim3(1, fused_gemm_threads),
                                  .dynamicSmemBytes = fused_gemm_shared_bytes,
                                  .stream = call.stream};
  cudaKernel_t kernel = load(source_of(members));
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             fused_gemm_shared_bytes));

  const Gemm& gemm = members.front().gemm;
  return [config, kernel, arguments = arguments_of(members, call, clusters, workspace),
          sum = SumOfShares{shares_of_sum(gemm), gemm.n},
          finishes = calls_that_finish(members.front(), call, workspace)]() mutable {
    std::array<void*, 2> both{arguments.gemms.data(),
                              static_cast<void*>(arguments.epilogues.data())};
    check(cudaLaunchKernelExC(&config, kernel, both.data()));
    for (const KernelCall& finish : finishes) launch(sum, finish);
    check(cudaGetLastError());
  };
}

}  // namespace stepcast
