#include "sim/session/choices.hpp"

#include <catch2/catch_test_macros.hpp>

#include "sim/session/subject.hpp"

namespace stepcast {
namespace {

TEST_CASE("a setting takes the place of an earlier one of its key") {
  Choices choices{.changes = {.fuse = true}, .overrides = {.gpu = "h200"}};
  choices.set("batch", "8");
  choices.set("gpu.sms", "66");
  choices.set("batch", "16");
  choices.unset("gpu.sms");
  CHECK(shell_line(flags_of(choices)) == "--gpu h200 --set batch=16 --what-if fuse");
}

TEST_CASE("a trace's options become the flags that give them") {
  const TraceOptions options{.choice = {.device = 0, .step = 7}, .measured_step = milliseconds(30)};
  CHECK(shell_line(flags_of(options)) == "--device 0 --step 7 --measured-step '30 ms'");
}

TEST_CASE("a shell line quotes whatever a shell would read otherwise") {
  const std::vector<std::string> words{"a/b.yaml", "", "my job", "kernel:*mm=2x", "it's", "$HOME"};
  CHECK(shell_line(words) == R"(a/b.yaml '' 'my job' 'kernel:*mm=2x' 'it'\''s' '$HOME')");
}

TEST_CASE("setting a key that was given twice leaves the new value alone, in the first place") {
  Choices choices{.overrides = {.settings = {{"batch", "2"}, {"clip", "1"}, {"batch", "1"}}}};
  choices.set("batch", "16");
  choices.set("seed", "3");
  CHECK(choices.overrides.settings ==
        std::vector<Setting>{{"batch", "16"}, {"clip", "1"}, {"seed", "3"}});
}

}  // namespace
}  // namespace stepcast
