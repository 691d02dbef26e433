#pragma once

#include <functional>
#include <list>

#include "backend/cuda/device.hpp"
#include "backend/cuda/matmul.hpp"
#include "backend/cuda/resources.hpp"
#include "backend/fused/generated_kernels.hpp"
#include "backend/tensor_list.hpp"

namespace stepcast {

// A CUDA stream, with all that it needs to run Ops.
class OpStream {
 public:
  explicit OpStream(const Device& device);

  cudaStream_t get() const { return stream_.get(); }
  void synchronize() const;

  // A call on this stream, for the kernels' launchers.
  KernelCall call(DType dtype, std::vector<const void*> reads, std::vector<void*> writes) const;

  // Does the choosing now, and returns what is left to do at each launch.
  std::function<void()> bind(const Op& op, std::vector<const void*> reads,
                             std::vector<void*> writes);

  // Runs an Op with load imbalance once, and returns where they ran.
  std::vector<BlockSpan> record_blocks(const Op& op, std::vector<const void*> reads,
                                       std::vector<void*> writes) const;

  const Compilation& compilation() const { return generated_.compilation(); }

 private:
  const Matmul& matmul_for(const Op& op);

  int sms_;
  bool is_hopper_;
  GeneratedKernels generated_;
  OwnedStream stream_ = make_stream();
  Allocation scratch_ = allocate({sizeof(Scratch)}, Memory::device);
  Allocation workspace_ = allocate(gemm_workspace, Memory::device);
  CublasOwner<cublasLtHandle_t> cublas_ = make_cublas();
  std::list<std::pair<Op, Matmul>> matmuls_;  // a list, since bound launches point into it
};

}  // namespace stepcast
