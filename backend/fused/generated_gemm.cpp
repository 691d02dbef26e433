#include <array>

#include "backend/cuda/check.hpp"
#include "backend/cuda/tensor_map.hpp"
#include "backend/fused/gemm_source.hpp"
#include "backend/fused/generated_kernels.hpp"
#include "model/fused.hpp"

namespace stepcast {
namespace {

// A kernel with its grid and its arguments, which point into it.
struct BoundGemm {
  CUtensorMap a{};
  CUtensorMap b{};
  cudaKernel_t kernel{};
  cudaLaunchConfig_t config{};
  std::array<int, 3> sizes{};
  std::vector<const void*> pointers;
  std::vector<void*> arguments;
};

CUtensorMap map_of(const void* operand, std::int64_t side, std::int64_t k, bool is_along_k,
                   DType dtype) {
  return is_along_k ? tensor_map_of(operand, side, k, dtype)
                    : tensor_map_of(operand, k, side, dtype);
}

std::vector<const void*> pointers_of(const FusedGemm& work, const KernelCall& call, void* shares) {
  const bool has_scales = work.gemm.scales != Gemm::Scales::none;
  auto next = call.reads.begin() + 2;
  std::vector<const void*> pointers;
  for (const bool has_it : {work.gemm.bias, has_scales, has_scales, work.gemm.adds})
    pointers.push_back(has_it ? *next++ : nullptr);
  pointers.push_back(shares);
  pointers.insert(pointers.end(), next, call.reads.end());
  pointers.insert(pointers.end(), call.writes.begin(), call.writes.end());
  return pointers;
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

std::function<void()> GeneratedKernels::bind(const FusedGemm& work, const KernelCall& call,
                                             void* workspace) {
  const Gemm& gemm = work.gemm;
  // The fewest that take no more waves, which keeps the pairs that share a panel in step.
  const std::int64_t waves = divide_up(pairs_of_tiles(gemm), call.sms / 2);
  const auto pairs = static_cast<unsigned>(divide_up(pairs_of_tiles(gemm), waves));
  const auto bound = std::make_shared<BoundGemm>(BoundGemm{
      .a = map_of(call.reads[0], gemm.m, gemm.k, !gemm.transpose_a, call.dtype),
      .b = map_of(call.reads[1], gemm.n, gemm.k, gemm.transpose_b, call.dtype),
      .kernel = load(source_of(work)),
      .config = {.gridDim = dim3(2 * pairs),
                 .blockDim = dim3(1, fused_gemm_threads),
                 .dynamicSmemBytes = fused_gemm_shared_bytes,
                 .stream = call.stream},
      .sizes = {static_cast<int>(gemm.m), static_cast<int>(gemm.n), static_cast<int>(gemm.k)},
      .pointers = pointers_of(work, call, workspace)});
  check(cudaFuncSetAttribute(bound->kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             fused_gemm_shared_bytes));
  bound->arguments = {&bound->a, &bound->b};
  for (int& size : bound->sizes) bound->arguments.push_back(&size);
  for (const void*& pointer : bound->pointers)
    bound->arguments.push_back(static_cast<void*>(&pointer));

  return [bound, sum = SumOfShares{shares_of_sum(gemm), gemm.n},
          finishes = calls_that_finish(work, call, workspace)] {
    check(cudaLaunchKernelExC(&bound->config, bound->kernel, bound->arguments.data()));
    for (const KernelCall& finish : finishes) launch(sum, finish);
    check(cudaGetLastError());
  };
}

}  // namespace stepcast
