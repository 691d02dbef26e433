#include "tests/cli/run_stepcast.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/near.hpp"
#include "tests/support/round_machine.hpp"
#include "tests/support/temporary_folder.hpp"

namespace stepcast {
namespace {

// On the round machine these take 501 µs and 2001: 1 GB at 2 TB/s, and 100 GFLOP at 50 TFLOP/s.
constexpr const char* two_rows = R"(op,dtype,flops,read_bytes,time_us
generic,fp32,,1e9,400.8
generic,fp32,1e11,,
)";

struct Costing : TemporaryFolder {
  std::string machine = write("round.yaml", round_machine_file);

  Finished ops(const std::string& table, std::vector<std::string> flags = {}) const {
    flags.insert(flags.begin(), {"ops", write("t.csv", table), "--gpu", machine});
    return run_stepcast(flags);
  }
};

TEST_CASE_METHOD(Costing,
                 "a table with no rows is refused, and a column that is not read is named") {
  CHECK_THAT(ops("op,dtype,n\n").err, ContainsSubstring("no rows"));
  const Finished outcome = ops("op,dtype,n,batch\nadd,fp32,8,2\n");
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.err, ContainsSubstring("not read: \"batch\""));
}

TEST_CASE_METHOD(Costing, "an error shows no control character of its file") {
  CHECK_THAT(ops("op,dtype,n\n\x1b[2J,fp32,8\n").err, ContainsSubstring("unknown op \" [2J\""));
}

TEST_CASE_METHOD(Costing, "ops --json gives each row in order, with its limiter and its range") {
  const Finished outcome = ops(two_rows, {"--json"});
  CHECK(outcome.text("/gpu") == "Round GPU");
  CHECK(outcome.number("/ops/0/predicted_us") == near(501));
  CHECK(outcome.number("/ops/0/predicted_us_high") == near(551.1));
  CHECK(outcome.number("/ops/0/terms_us/hbm") == near(500));
  CHECK(outcome.text("/ops/0/limiter") == "hbm");
  CHECK(outcome.number("/ops/1/predicted_us") == near(2001));
  CHECK(outcome.text("/ops/1/limiter") == "compute");
}

TEST_CASE_METHOD(Costing, "ops reports the error over the rows that have a time") {
  const Finished outcome = ops(two_rows, {"--json"});
  CHECK(outcome.number("/errors/0/rows") == 1);
  CHECK(outcome.number("/errors/0/mean_error") == near(0.25));
  CHECK_THAT(ops(two_rows).out, ContainsSubstring("+25.0%"));
}

TEST_CASE_METHOD(Costing, "ops names the GPU and its source, and no error if nothing was timed") {
  const Finished outcome = ops("op,dtype,m,n,k\ngemm,bf16,8192,8192,8192");
  CHECK(outcome.status == 0);
  CHECK(outcome.err.empty());
  CHECK_THAT(outcome.out, ContainsSubstring("Round GPU (from " + machine) &&
                              ContainsSubstring("gemm 8192×8192×8192 bf16") &&
                              !ContainsSubstring("Error"));
}

TEST_CASE_METHOD(Costing, "ops lists a long measured table only when asked") {
  std::string table = "op,dtype,n,time_us\n";
  for (int i = 0; i < 41; ++i) table += "sum,fp32,77,2\n";
  CHECK_THAT(ops(table).out, ContainsSubstring("41 operators") && !ContainsSubstring("sum of 77"));
  CHECK_THAT(ops(table, {"--all"}).out, ContainsSubstring("sum of 77"));
}

TEST_CASE_METHOD(Costing, "ops takes a setting of the GPU, and refuses one of a workload") {
  CHECK(ops(two_rows, {"--set", "gpu.hbm_bandwidth=4 TB/s", "--json"})
            .number("/ops/0/predicted_us") == near(251));
  const Finished refused = ops(two_rows, {"--set", "batch=4"});
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, ContainsSubstring("this command has no workload"));
}

TEST_CASE_METHOD(Costing, "a bad row stops ops before it prints anything") {
  const Finished outcome = ops("op,dtype,n\nadd,fp32,4\nrelux,fp32,4\n");
  CHECK(outcome.status == 2);
  CHECK(outcome.out.empty());
  CHECK_THAT(outcome.err, StartsWith(path("t.csv") + ":3:1: error: unknown op"));
}

}  // namespace
}  // namespace stepcast
