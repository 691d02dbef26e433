#pragma once

#include "sim/passes/framework.hpp"

namespace stepcast {

// A kernel of PyTorch's that a traced job did not have.
struct NewKernel {
  std::string_view op;
  std::string_view statement = op;
  std::string_view name = op;
  KernelFamily family = KernelFamily::pointwise;
  double dispatch{};  // in launch calls
  bool grows_with_batch = true;
};

// On the thread and the stream of `beside`, and from the same place in the job's code.
Command new_kernel(const Command& beside, const NewKernel& kernel, Launch launch, Program& program,
                   const Framework& framework);

// A streaming kernel that moves so many bytes for each element.
Launch pass_over(double elements, Bytes read, Bytes written, double instructions = 0);

}  // namespace stepcast
