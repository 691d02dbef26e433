#include "cli/executable_folder.hpp"

#include <catch2/catch_test_macros.hpp>

#include "model/error.hpp"
#include "tests/support/temporary_folder.hpp"

namespace stepcast {
namespace {

namespace fs = std::filesystem;

TEST_CASE_METHOD(TemporaryFolder,
                 "with no /proc, a program is found by its path or on PATH, through links") {
  const fs::path real_folder = fs::canonical(STEPCAST_EXECUTABLE).parent_path();
  fs::create_symlink(STEPCAST_EXECUTABLE, path("linked"));
  CHECK(folder_of_command(path("linked"), "") == real_folder);
  CHECK(folder_of_command("linked", path("absent") + ':' + path()) == real_folder);
  CHECK_THROWS_AS(folder_of_command("linked", path("absent")), UnavailableError);
}

}  // namespace
}  // namespace stepcast
