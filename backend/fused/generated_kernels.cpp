#include "backend/fused/generated_kernels.hpp"

#include "backend/cuda/check.hpp"
#include "backend/fused/source.hpp"
#include "model/fused.hpp"
#include "model/ops/fused.hpp"
#include "model/ops/gemm.hpp"

namespace stepcast {
namespace {

// A kernel with its grid and its arguments, which point into it.
struct BoundKernel {
  cudaKernel_t kernel{};
  cudaLaunchAttribute cooperative{.id = cudaLaunchAttributeCooperative};
  cudaLaunchConfig_t config{};
  std::int64_t elements{};
  std::vector<const void*> pointers;
  std::vector<void*> arguments;
};

}  // namespace

std::function<void()> GeneratedKernels::bind(const Fused& work, const KernelCall& call,
                                             void* workspace) {
  const RowLayout layout = layout_of(work, call.dtype);
  const auto bound = std::make_shared<BoundKernel>();
  bound->kernel = load(source_of(work, call.dtype));
  // The shares of the sums must fit the workspace.
  const Bytes shares = size_of(DType::fp32) * layout.columns * (layout.column_sums + 1);
  const std::int64_t blocks =
      layout.blocks(std::min(call.sms, static_cast<int>(gemm_workspace / shares)));
  bound->cooperative.val.cooperative = 1;
  bound->config = {.gridDim = dim3(static_cast<unsigned>(blocks)),
                   .blockDim = dim3(layout.team, layout.teams),
                   .stream = call.stream,
                   .attrs = &bound->cooperative,
                   .numAttrs = layout.has_sums ? 1U : 0U};

  bound->elements = work.rows * work.columns;
  bound->pointers = {workspace, call.scratch};  // which starts with its counters
  bound->pointers.insert(bound->pointers.end(), call.reads.begin(), call.reads.end());
  bound->pointers.insert(bound->pointers.end(), call.writes.begin(), call.writes.end());
  bound->arguments = {&bound->elements};
  for (const void*& pointer : bound->pointers)
    bound->arguments.push_back(static_cast<void*>(&pointer));
  return [bound] {
    check(cudaLaunchKernelExC(&bound->config, bound->kernel, bound->arguments.data()));
  };
}

cudaKernel_t GeneratedKernels::load(const std::string& source) {
  auto known = by_source_.find(source);
  if (known == by_source_.end()) {
    cudaLibrary_t library = nullptr;
    check(cudaLibraryLoadData(&library, compiler_.machine_code(source).data(), nullptr, nullptr, 0,
                              nullptr, nullptr, 0));
    known = by_source_.emplace(source, Library(library, cudaLibraryUnload)).first;
  }
  cudaKernel_t kernel = nullptr;
  check(cudaLibraryGetKernel(&kernel, known->second.get(), "fused"));
  return kernel;
}

}  // namespace stepcast
