// cuBLASLt is column-major, and sees our row-major matrices as their transposes. So it is asked
// for Cᵀ = Bᵀ Aᵀ: B is its first operand.

#include "backend/cuda/matmul.hpp"

#include <stdexcept>

#include "backend/cuda/resources.hpp"
#include "model/ops/gemm.hpp"

namespace stepcast {
namespace {

void check(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw std::runtime_error(std::string("cuBLASLt: ") + cublasLtGetStatusString(status));
}

void set(cublasLtMatmulDesc_t description, cublasLtMatmulDescAttributes_t attribute, auto value) {
  check(cublasLtMatmulDescSetAttribute(description, attribute, static_cast<const void*>(&value),
                                       sizeof value));
}

cudaDataType_t data_type_of(DType dtype) {
  switch (dtype) {
    case DType::bf16: return CUDA_R_16BF;
    case DType::fp16: return CUDA_R_16F;
    case DType::fp8: return CUDA_R_8F_E4M3;
    case DType::e5m2: return CUDA_R_8F_E5M2;
    default: return CUDA_R_32F;
  }
}

cublasLtEpilogue_t epilogue_of(const Gemm& gemm) {
  switch (gemm.epilogue) {
    case Gemm::Epilogue::relu:
      return gemm.bias ? CUBLASLT_EPILOGUE_RELU_BIAS : CUBLASLT_EPILOGUE_RELU;
    case Gemm::Epilogue::gelu:
      return gemm.bias ? CUBLASLT_EPILOGUE_GELU_BIAS : CUBLASLT_EPILOGUE_GELU;
    default: return gemm.bias ? CUBLASLT_EPILOGUE_BIAS : CUBLASLT_EPILOGUE_DEFAULT;
  }
}

CublasOwner<cublasLtMatmulDesc_t> describe_gemm(const Gemm& gemm, DType dtype) {
  cublasLtMatmulDesc_t description = nullptr;
  const auto compute = dtype == DType::tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
  check(cublasLtMatmulDescCreate(&description, compute, CUDA_R_32F));
  CublasOwner<cublasLtMatmulDesc_t> owner(description, cublasLtMatmulDescDestroy);
  set(description, CUBLASLT_MATMUL_DESC_TRANSA, gemm.transpose_b ? CUBLAS_OP_T : CUBLAS_OP_N);
  set(description, CUBLASLT_MATMUL_DESC_TRANSB, gemm.transpose_a ? CUBLAS_OP_T : CUBLAS_OP_N);
  set(description, CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue_of(gemm));
  if (gemm.has_narrow_sums()) set(description, CUBLASLT_MATMUL_DESC_FAST_ACCUM, std::int8_t{1});
  return owner;
}

CublasOwner<cublasLtMatrixLayout_t> layout_of(std::int64_t rows, std::int64_t columns,
                                              bool stored_transposed, std::int64_t batch,
                                              DType dtype) {
  const std::int64_t row_length = stored_transposed ? rows : columns;
  const std::int64_t row_count = stored_transposed ? columns : rows;
  cublasLtMatrixLayout_t layout = nullptr;
  check(
      cublasLtMatrixLayoutCreate(&layout, data_type_of(dtype), row_length, row_count, row_length));
  CublasOwner<cublasLtMatrixLayout_t> owner(layout, cublasLtMatrixLayoutDestroy);
  if (batch == 1) return owner;

  const auto count = static_cast<std::int32_t>(batch);
  const std::int64_t stride = rows * columns;
  check(cublasLtMatrixLayoutSetAttribute(layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &count,
                                         sizeof count));
  check(cublasLtMatrixLayoutSetAttribute(layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET,
                                         &stride, sizeof stride));
  return owner;
}

}  // namespace

CublasOwner<cublasLtHandle_t> make_cublas() {
  cublasLtHandle_t handle = nullptr;
  check(cublasLtCreate(&handle));
  return {handle, cublasLtDestroy};
}

Matmul::Matmul(cublasLtHandle_t cublas, const Gemm& gemm, DType dtype)
    : cublas_(cublas),
      has_bias_(gemm.bias),
      adds_(gemm.adds),
      has_scales_(gemm.scales != Gemm::Scales::none),
      description_(describe_gemm(gemm, dtype)),
      a_(layout_of(gemm.m, gemm.k, gemm.transpose_a, gemm.batch,
                   gemm.scales == Gemm::Scales::a_is_gradient ? DType::e5m2 : dtype)),
      b_(layout_of(gemm.k, gemm.n, gemm.transpose_b, gemm.batch, dtype)),
      c_(layout_of(gemm.m, gemm.n, false, gemm.batch, gemm.result_dtype(dtype))) {
  cublasLtMatmulPreferenceOpaque_t preference{};
  check(cublasLtMatmulPreferenceInit(&preference));
  const std::uint64_t workspace = byte_count(gemm_workspace);
  check(cublasLtMatmulPreferenceSetAttribute(&preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                             &workspace, sizeof workspace));

  // The library's first choice, as PyTorch takes it.
  cublasLtMatmulHeuristicResult_t choice{};
  int found = 0;
  const cublasStatus_t status =
      cublasLtMatmulAlgoGetHeuristic(cublas, description_.get(), b_.get(), a_.get(), c_.get(),
                                     c_.get(), &preference, 1, &choice, &found);
  if (status != CUBLAS_STATUS_SUCCESS || found == 0)
    throw UnsupportedOp("cuBLASLt cannot run " + describe({gemm, dtype}));
  algorithm_ = choice.algo;
}

void Matmul::launch(const KernelCall& call, void* workspace) const {
  if (has_bias_) set(description_.get(), CUBLASLT_MATMUL_DESC_BIAS_POINTER, call.reads[2]);
  if (has_scales_) {
    const std::size_t first = has_bias_ ? 3 : 2;
    set(description_.get(), CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, call.reads[first]);
    set(description_.get(), CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, call.reads[first + 1]);
  }
  const float one = 1;
  const float of_addend = adds_ ? 1 : 0;
  const void* addend = adds_ ? call.reads.back() : call.writes[0];
  check(cublasLtMatmul(cublas_, description_.get(), &one, call.reads[1], b_.get(), call.reads[0],
                       a_.get(), &of_addend, addend, c_.get(), call.writes[0], c_.get(),
                       &algorithm_, workspace, byte_count(gemm_workspace), call.stream));
}

}  // namespace stepcast
