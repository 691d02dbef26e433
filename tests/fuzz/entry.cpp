#include "tests/fuzz/fuzzer.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) try {
  stepcast::try_input({data, size});
  return 0;
} catch (const stepcast::InputError&) {
  return 0;
}
