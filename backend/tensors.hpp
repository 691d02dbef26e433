#pragma once

#include <span>
#include <vector>

#include "backend/op_stream.hpp"
#include "sim/ir/program.hpp"

namespace stepcast {

// By tensor. Only those with random values count, so a model starts from the same weights whatever
// other tensors its precision and its options add.
std::vector<std::uint64_t> seeds_of(const Program& program, std::uint64_t seed);

// A program's tensors in real memory, laid out by its memory plan and filled from a seed.
class Tensors {
 public:
  Tensors(const Program& program, std::uint64_t seed, const OpStream& stream);

  std::byte* address(TensorId id) const { return addresses_[id]; }

  // Both wait for the GPU first. An activation holds its values only until its last use.
  std::vector<float> read(TensorId id) const;
  void write(TensorId id, std::span<const float> values) const;

 private:
  void fill_device(TensorId id, std::uint64_t seed, const OpStream& stream) const;
  void fill_host(TensorId id, std::uint64_t seed) const;

  const Program& program_;
  std::vector<Allocation> allocations_;
  std::vector<std::byte*> addresses_;
};

}  // namespace stepcast
