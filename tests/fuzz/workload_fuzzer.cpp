#include "model/workload/workload_file.hpp"
#include "tests/fuzz/fuzzer.hpp"

namespace stepcast {

// A workload that is accepted can be saved, and opens again as it was.
void try_input(const std::string& bytes) {
  const std::string saved = write_workload(parse_workload(bytes, "workload"));
  try {
    require(write_workload(parse_workload(saved, "saved")) == saved);
  } catch (const InputError&) {
    require(false);
  }
}

}  // namespace stepcast
