#pragma once

#include <functional>
#include <map>
#include <memory>

#include "backend/fused/compiler.hpp"
#include "backend/kernels/kernels.hpp"
#include "model/ops/fused.hpp"
#include "model/ops/fused_gemm.hpp"

namespace stepcast {

// Generates, compiles and loads each distinct fused kernel once.
class GeneratedKernels {
 public:
  explicit GeneratedKernels(int compute_capability) : compiler_(compute_capability) {}

  // Returns what is left to do at each launch. The workspace takes the blocks' shares of sums.
  std::function<void()> bind(const Fused& work, const KernelCall& call, void* workspace);
  std::function<void()> bind(std::span<const FusedGemm> members, const KernelCall& call,
                             void* workspace);

  const Compilation& compilation() const { return compiler_.work_done(); }

 private:
  using Library = std::unique_ptr<CUlib_st, decltype(&cudaLibraryUnload)>;

  cudaKernel_t load(const std::string& source);

  Compiler compiler_;
  std::map<std::string, Library> by_source_;
};

}  // namespace stepcast
