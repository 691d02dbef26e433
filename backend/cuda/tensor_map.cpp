#include "backend/cuda/tensor_map.hpp"

#include <array>
#include <stdexcept>

#include "backend/cuda/check.hpp"
#include "backend/cuda/resources.hpp"

namespace stepcast {

CUtensorMap tensor_map_of(const void* matrix, std::int64_t rows, std::int64_t columns,
                          DType dtype) {
  // Linking the driver's library would keep the program from starting where there is none.
  void* encode = nullptr;
  check(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &encode, 12'000,
                                         cudaEnableDefault));
  const auto element = static_cast<cuuint32_t>(byte_count(size_of(dtype)));
  const std::array sides{static_cast<cuuint64_t>(columns), static_cast<cuuint64_t>(rows)};
  const cuuint64_t row_bytes = sides[0] * element;
  const std::array panel{128 / element, 64U};
  const std::array every_element{1U, 1U};
  CUtensorMap map{};
  const CUresult status = reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(encode)(
      &map, element == 1 ? CU_TENSOR_MAP_DATA_TYPE_UINT8 : CU_TENSOR_MAP_DATA_TYPE_UINT16,
      sides.size(), const_cast<void*>(matrix), sides.data(), &row_bytes, panel.data(),
      every_element.data(), CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
      CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  if (status != CUDA_SUCCESS)
    throw std::runtime_error("CUDA cannot map this matrix for its copy engine");
  return map;
}

}  // namespace stepcast
