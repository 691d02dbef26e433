#pragma once

#include <cublasLt.h>

#include <memory>
#include <stdexcept>

#include "backend/cuda/unsupported_op.hpp"
#include "backend/kernels/kernels.hpp"
#include "model/ops/gemm.hpp"

namespace stepcast {

template <class Handle>
using CublasOwner = std::unique_ptr<std::remove_pointer_t<Handle>, cublasStatus_t (*)(Handle)>;

CublasOwner<cublasLtHandle_t> make_cublas();

// One GEMM on cuBLASLt, with its algorithm chosen once.
class Matmul {
 public:
  Matmul(cublasLtHandle_t cublas, const Gemm& gemm, DType dtype);

  void launch(const KernelCall& call, void* workspace) const;

 private:
  cublasLtHandle_t cublas_;
  bool has_bias_;
  bool adds_;
  bool has_scales_;
  CublasOwner<cublasLtMatmulDesc_t> description_;
  CublasOwner<cublasLtMatrixLayout_t> a_;
  CublasOwner<cublasLtMatrixLayout_t> b_;
  CublasOwner<cublasLtMatrixLayout_t> c_;
  cublasLtMatmulAlgo_t algorithm_{};
};

}  // namespace stepcast
