// Two launches in a row that one of the backend's kernels can do at once.

#include "model/ops/gemm.hpp"
#include "sim/passes/stepcast/groups.hpp"

namespace stepcast::fusion {
namespace {

// `join` makes a copy of the first launch do the second's work too, and returns whether it could.
template <class First, class Second>
Merges find_pairs(const Program& program, const auto& join) {
  Merges found;
  for (std::size_t i = 1; i < program.cycle.size(); ++i) {
    const Command& first = program.cycle[i - 1];
    const Command& second = program.cycle[i];
    if (work_of<First>(first) == nullptr || work_of<Second>(second) == nullptr) continue;
    if (Command both = first; join(both, launch_of(second)))
      found.merges.push_back({{&first, &second}, std::move(both)});
  }
  return found;
}

}  // namespace

// cuBLASLt also has a GELU, but only the tanh form, which would change the mathematics.
Merges find_relus_after_gemms(const Program& program) {
  std::vector<int> readers(program.tensors.size());
  for (const Command& command : program.cycle) {
    if (!is_launch(command)) continue;
    for (const TensorId id : launch_of(command).reads) ++readers[id];
  }
  return find_pairs<Gemm, Elementwise>(program, [&](Command& both, const Launch& next) {
    Gemm gemm = *work_of<Gemm>(both);
    if (gemm.epilogue != Gemm::Epilogue::none ||
        next.op.work.get<Elementwise>().function != Elementwise::Function::relu ||
        next.reads != launch_of(both).writes || readers[next.reads[0]] != 1) {
      return false;
    }
    gemm.epilogue = Gemm::Epilogue::relu;
    launch_of(both).op.work = gemm;
    launch_of(both).writes = next.writes;
    return true;
  });
}

// The joined kernel goes over each row twice, and L2 may still hold it the second time.
Merges find_long_losses(const Program& program) {
  return find_pairs<RowWise, RowWise>(program, [](Command& both, const Launch& next) {
    using enum RowWise::Function;
    RowWise loss = *work_of<RowWise>(both);
    if (loss.function != cross_entropy || loss.columns <= longest_fused_row ||
        next.op.work.get<RowWise>().function != cross_entropy_backward) {
      return false;
    }
    loss.function = cross_entropy_and_gradient;
    both.name += ".fused";
    launch_of(both).op.work = loss;
    launch_of(both).writes.back() = next.writes.front();
    return true;
  });
}

}  // namespace stepcast::fusion
