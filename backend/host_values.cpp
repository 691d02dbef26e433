#include "backend/host_values.hpp"

#include <cuda_bf16.h>
#include <cuda_fp8.h>

#include <cstring>

namespace stepcast {
namespace {

template <class T>
void encode_as(std::span<const float> values, std::byte* bytes) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto stored = static_cast<T>(values[i]);
    std::memcpy(bytes + i * sizeof(T), &stored, sizeof(T));
  }
}

template <class T>
std::vector<float> decode_as(std::span<const std::byte> bytes) {
  std::vector<T> stored(bytes.size() / sizeof(T));
  std::memcpy(static_cast<void*>(stored.data()), bytes.data(), bytes.size());
  return {stored.begin(), stored.end()};
}

}  // namespace

void encode(std::span<const float> values, DType dtype, std::byte* bytes) {
  switch (dtype) {
    case DType::bf16: encode_as<__nv_bfloat16>(values, bytes); break;
    case DType::fp16: encode_as<__half>(values, bytes); break;
    case DType::fp8: encode_as<__nv_fp8_e4m3>(values, bytes); break;
    case DType::e5m2: encode_as<__nv_fp8_e5m2>(values, bytes); break;
    case DType::int32: encode_as<std::int32_t>(values, bytes); break;
    default: encode_as<float>(values, bytes);
  }
}

std::vector<float> decode(std::span<const std::byte> bytes, DType dtype) {
  switch (dtype) {
    case DType::bf16: return decode_as<__nv_bfloat16>(bytes);
    case DType::fp16: return decode_as<__half>(bytes);
    case DType::fp8: return decode_as<__nv_fp8_e4m3>(bytes);
    case DType::e5m2: return decode_as<__nv_fp8_e5m2>(bytes);
    case DType::int32: return decode_as<std::int32_t>(bytes);
    default: return decode_as<float>(bytes);
  }
}

}  // namespace stepcast
