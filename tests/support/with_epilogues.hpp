#pragma once

#include "sim/lower.hpp"
#include "sim/passes/passes.hpp"
#include "sim/passes/stepcast/update_epilogues.hpp"

namespace stepcast {

// As kernels.epilogues would lower it, were its GEMMs large enough.
inline Program with_epilogues(const Workload& workload) {
  Program program = lower(workload);
  run_pass("epilogues", program, [](Rewriter& rewriter) {
    fusion::update_in_gemms(rewriter, {.pairs = 1, .side = 1});
    rewriter.commit();
    const auto find = [](const Program& so_far) {
      return fusion::find_chains_after_gemms(so_far, 1);
    };
    return fuse(rewriter, {.fusions = {find}});
  });
  return program;
}

}  // namespace stepcast
