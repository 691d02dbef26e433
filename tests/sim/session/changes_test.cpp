#include "sim/session/change_words.hpp"
#include "tests/support/errors.hpp"

namespace stepcast::changes_test {
namespace {

using Words = std::vector<std::string>;

Changes parsed(const Words& words) { return parse_changes(words); }

std::string refusal_of(const Words& words) {
  return error_from([&] { parsed(words); });
}

TEST_CASE("changes are written in the order in which they apply, and read back the same") {
  const Words in_order{"batch=0.5x",  "precision=bf16", "multi-tensor", "fuse",
                       "copy-stream", "pinned",         "no-sync",      "prepare=overlap",
                       "prepare=3x",  "graph",          "host=2x",      "kernel:gemm=1.5x"};
  CHECK(words_of(parsed({in_order.rbegin(), in_order.rend()})) == in_order);
  CHECK(words_of(Changes{}).empty());
}

TEST_CASE("a change may be typed as people type it") {
  for (const char* word : {"batch=2x", "batch=2×", "Batch=2X", "batch=2", " batch = 2.0 x "})
    CHECK(parsed({word}) == Changes{.batch = 2});
  CHECK(parsed({"no_sync", "PRECISION=TF32"}) ==
        Changes{.precision = DType::tf32, .no_sync = true});
  CHECK(parsed({"fuse+graph,pinned"}) == parsed({"fuse", "graph", "pinned"}));
  CHECK(parsed({"none"}) == Changes{});
}

TEST_CASE("a kernel's pattern keeps its case, and may hold any separator") {
  CHECK(parsed({"kernel:at::Foo<n=4, a+b>=2x+fuse"}) ==
        Changes{.fuse = true, .kernels = {{"at::Foo<n=4, a+b>", 2}}});
  CHECK(split_changes("kernel:a=2x+precision=bf16,none", ',') ==
        Words{"kernel:a=2x+precision=bf16", "none"});
  CHECK(split_changes("none,fuse+kernel:a,b=2x,graph", ',') ==
        Words{"none", "fuse+kernel:a,b=2x", "graph"});
}

TEST_CASE("a mistyped change gets the near one") {
  CHECK_THAT(refusal_of({"fuse+grpah"}), StartsWith("--what-if grpah: error:") &&
                                             ContainsSubstring(R"(did you mean "graph"?)"));
  CHECK_THAT(refusal_of({"precision=fp64"}), ContainsSubstring("precision=fp16 or precision=fp8"));
  CHECK_THAT(refusal_of({"fuse=false"}), ContainsSubstring("takes no value"));
  CHECK_THAT(refusal_of({"prepare=overlapped"}), ContainsSubstring("or prepare=overlap"));
}

TEST_CASE("a factor is a finite multiple within reason") {
  for (const char* word :
       {"batch=0x", "batch=-2x", "host=nan", "host=infx", "batch=4096", "kernel:a=1e-9x"})
    CHECK_THAT(refusal_of({word}), ContainsSubstring("from 0.001x to 1000x"));
  for (const char* word : {"batch", "batch=", "host=x", "host=2xx", "kernel:a=fast"})
    CHECK_THAT(refusal_of({word}), ContainsSubstring("needs a factor"));
  for (const char* word : {"kernel", "kernel=2x", "kernel:=2x", "kernel:gemm"})
    CHECK_THAT(refusal_of({word}), ContainsSubstring("needs part of the kernels' name"));
}

TEST_CASE("a change may be repeated, but not contradicted") {
  CHECK(parsed({"batch=2x", "batch=2", "kernel:a=2x", "kernel:a=2x"}) ==
        Changes{.batch = 2, .kernels = {{"a", 2}}});
  for (const char* words : {"batch=2x,batch=4x", "batch=1x,batch=4x",
                            "precision=tf32,precision=bf16", "kernel:a=2x,kernel:A=3x"})
    CHECK_THAT(refusal_of({words}), ContainsSubstring("contradicts"));
}

TEST_CASE("a pattern matches anywhere in a name, in any case, with a star for any text") {
  CHECK(matches("GEMM", "sm90_xmma_gemm_bf16"));
  CHECK(matches("sm90*bf16", "sm90_xmma_gemm_bf16"));
  CHECK(matches("*", "anything"));
  CHECK_FALSE(matches("bf16*sm90", "sm90_xmma_gemm_bf16"));
  CHECK_FALSE(matches("aa*a", "aa"));
}

}  // namespace
}  // namespace stepcast::changes_test
