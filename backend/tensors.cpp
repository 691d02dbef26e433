#include "backend/tensors.hpp"

#include "backend/cuda/check.hpp"
#include "backend/host_values.hpp"
#include "backend/kernels/random.hpp"
#include "model/ranges.hpp"
#include "sim/ir/memory_plan.hpp"

namespace stepcast {
namespace {

UniformFill fill_of(const Tensor& tensor, std::uint64_t seed) {
  const auto spread = static_cast<float>(std::sqrt(3 / real(tensor.columns())));
  return {.elements = tensor.elements(),
          .centre = tensor.fill == Fill::ones ? 1.0F : 0.0F,
          .spread = tensor.fill == Fill::random ? spread : 0,
          .seed = seed};
}

}  // namespace

std::vector<std::uint64_t> seeds_of(const Program& program, std::uint64_t seed) {
  std::uint64_t place = 2;  // the data set takes those before
  return mapped(program.tensors, [&](const Tensor& tensor) {
    return tensor.fill == Fill::random ? random_bits(seed, place++) : 0;
  });
}

Tensors::Tensors(const Program& program, std::uint64_t seed, const OpStream& stream)
    : program_(program) {
  const MemoryPlan plan = plan_memory(program);
  const std::vector<std::uint64_t> seeds = seeds_of(program, seed);
  std::byte* const device = allocations_.emplace_back(allocate(plan.total, Memory::device)).get();
  for (TensorId id = 0; id < std::ssize(program.tensors); ++id) {
    const Tensor& tensor = program.tensors[id];
    const Memory memory = program.memory_of(id);
    if (memory == Memory::device) {
      addresses_.push_back(device + byte_count(plan.offsets[tensor.storage]));
      if (tensor.role != Role::activation) fill_device(id, seeds[id], stream);
    } else {
      allocations_.push_back(allocate(tensor.size(), memory));
      addresses_.push_back(allocations_.back().get());
      if (tensor.fill == Fill::random) fill_host(id, seeds[id]);
    }
  }
  stream.synchronize();
}

std::vector<float> Tensors::read(TensorId id) const {
  std::vector<std::byte> bytes(byte_count(program_.tensors[id].size()));
  check(cudaDeviceSynchronize());
  check(cudaMemcpy(bytes.data(), address(id), bytes.size(), cudaMemcpyDefault));
  return decode(bytes, program_.tensors[id].dtype);
}

void Tensors::write(TensorId id, std::span<const float> values) const {
  const Tensor& tensor = program_.tensors[id];
  if (std::ssize(values) != tensor.elements()) throw std::length_error(tensor.name);
  std::vector<std::byte> bytes(byte_count(tensor.size()));
  encode(values, tensor.dtype, bytes.data());
  check(cudaDeviceSynchronize());
  check(cudaMemcpy(address(id), bytes.data(), bytes.size(), cudaMemcpyDefault));
  check(cudaDeviceSynchronize());  // a copy from pageable memory returns once it is staged
}

void Tensors::fill_device(TensorId id, std::uint64_t seed, const OpStream& stream) const {
  const Tensor& tensor = program_.tensors[id];
  launch(fill_of(tensor, seed), stream.call(tensor.dtype, {}, {address(id)}));
  check(cudaGetLastError());
}

void Tensors::fill_host(TensorId id, std::uint64_t seed) const {
  const UniformFill fill = fill_of(program_.tensors[id], seed);
  std::vector<float> values(fill.elements);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = fill.spread * random_uniform(seed, i);
  encode(values, program_.tensors[id].dtype, address(id));
}

}  // namespace stepcast
