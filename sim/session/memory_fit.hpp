#pragma once

#include <string>
#include <vector>

#include "model/machine/gpu.hpp"
#include "model/text/document.hpp"
#include "model/workload/workload.hpp"
#include "sim/predict.hpp"
#include "sim/session/subject.hpp"

namespace stepcast {

// What a workload can have of the GPU's memory, beside an allowance for CUDA's own context.
Bytes usable_memory(const Gpu& gpu);

inline bool fits_in(const Gpu& gpu, const Prediction& prediction) {
  return prediction.peak_memory <= usable_memory(gpu);
}

// What must fit: in PyTorch, what its allocator reserves. Zero where it is not known.
Bytes needed_memory(const Forecast& forecast);

// True where its memory is not known.
bool fits(const Forecast& forecast);

struct MemoryFit {
  struct Remedy {
    std::vector<Setting> settings;
    Bytes peak;
  };

  Bytes peak;
  Bytes usable;
  Bytes of_model;                // weights, gradients and optimizer state, which no batch changes
  std::int64_t largest_batch{};  // that fits with all else as it is; 0 if none does
  std::vector<Remedy> remedies;  // if it does not fit: each makes it, and keeps a step's samples

  bool fits() const { return peak <= usable; }
};

// For a workload that trains. It lowers the workload a few times.
MemoryFit fit_in_memory(const Workload& workload, const Machine& machine);

// Whether it fits, the largest batch that does, and what would make it fit.
std::string describe(const MemoryFit& fit);

// The peaks, and by how much they exceed the GPU if they do.
std::string describe(const AllocatorPeaks& peaks, const Gpu& gpu);
// The same, with the largest batch and what it rests on.
std::string describe(const TracedMemory& memory, const Gpu& gpu);

}  // namespace stepcast
