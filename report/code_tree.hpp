#pragma once

#include "report/report.hpp"

namespace stepcast {

// Why kernels take the time that they do: the first four are a limit of the hardware's.
enum class Cause { startup, compute, hbm, l2, odd_width, layout };

// A module, a line of Python within one, or an operator within that.
struct CodeNode {
  enum class Kind { module, line, op };

  std::string name;
  Kind kind{};
  Seconds time;  // of its kernels in one step
  Seconds backward;
  Bytes memory;  // that it holds at the step's peak

  // Of those of its kernels whose shapes are known.
  Seconds known;
  Flops flops;
  Bytes traffic;
  EnumMap<Cause, Seconds> by_cause;
  Seconds could_win;  // if each ran at its limit

  std::vector<CodeNode> children;  // the most time first
};

// The whole step. It has no children if the input names neither modules nor lines.
CodeNode code_tree(const Report& report);

// Whether it has at least that share of the step's time or memory.
inline bool is_listed(const CodeNode& node, const CodeNode& root, Share least) {
  return node.time >= root.time * least.value || node.memory > root.memory * least.value;
}

// Under a row of headings, each such node, indented. Names are cut to that width.
std::vector<std::vector<std::string>> tree_rows(const CodeNode& root, Share least,
                                                std::size_t widest = 44);

}  // namespace stepcast
