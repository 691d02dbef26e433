#pragma once

#include <type_traits>
#include <unordered_map>

#include "sim/ir/program.hpp"

namespace stepcast {

// Edits a Program's cycle. A command is changed in place. Adding or erasing one waits until
// `commit`, so references stay valid while a pass walks the commands, also those inside graphs.
class Rewriter {
 public:
  explicit Rewriter(Program& program) : program_(program) {}

  Program& program() { return program_; }

  // Several at one place keep the order in which they were inserted.
  void insert_before(const Command& place, Command command) {
    edits_[&place].before.push_back(std::move(command));
  }
  void insert_after(const Command& place, Command command) {
    edits_[&place].after.push_back(std::move(command));
  }

  // Its dispatch goes with it.
  void erase(const Command& command) { edits_[&command].is_erased = true; }

  void replace(const Command& command, Command other) {
    insert_before(command, std::move(other));
    erase(command);
  }

  // Gives a launch another Op, and notes the one that its recorded time belongs to.
  static void change_op(Launch& launch, Op op);

  void commit();

 private:
  struct Edit {
    std::vector<Command> before;
    std::vector<Command> after;
    bool is_erased = false;
  };

  void commit(std::vector<Command>& commands);

  Program& program_;
  std::unordered_map<const Command*, Edit> edits_;
};

// Throws a std::logic_error that names the pass, if it has left the program with a fault.
void verify_after(std::string_view pass, const Program& program);

// Runs a pass, which takes a Rewriter, and then the verifier. Returns what the pass does.
auto run_pass(std::string_view name, Program& program, const auto& pass) {
  Rewriter rewriter(program);
  const auto finish = [&] {
    rewriter.commit();
    verify_after(name, program);
  };
  if constexpr (std::is_void_v<decltype(pass(rewriter))>) {
    pass(rewriter);
    finish();
  } else {
    auto result = pass(rewriter);
    finish();
    return result;
  }
}

}  // namespace stepcast
