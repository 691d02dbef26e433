add_library(fuzz-entry OBJECT entry.cpp)
target_link_libraries(fuzz-entry PUBLIC stepcast::model)

# The tests are short runs from seeds in the repository. They keep no corpus, so that each run tries
# the same inputs. For a longer one, copy the seeds to a folder: NAME-fuzzer -max_total_time=600 FOLDER
function(stepcast_fuzzer name runs)
  # Every build compiles it, so that the linter sees it.
  add_library(${name}-fuzz-target OBJECT ${name}_fuzzer.cpp)
  target_link_libraries(${name}-fuzz-target PUBLIC stepcast::sim)
  if(NOT STEPCAST_FUZZ)
    return()
  endif()

  add_executable(${name}-fuzzer)
  target_link_libraries(${name}-fuzzer PRIVATE ${name}-fuzz-target fuzz-entry)
  target_link_options(${name}-fuzzer PRIVATE -fsanitize=fuzzer)
  list(JOIN ARGN , seeds)
  add_test(NAME "fuzz: ${name}"
           COMMAND ${name}-fuzzer -seed=1 -runs=${runs} -max_len=8192 -timeout=60 -verbosity=0
                   -print_funcs=0 -seed_inputs=${seeds} -artifact_prefix=${CMAKE_CURRENT_BINARY_DIR}/
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endfunction()

set(examples ${PROJECT_SOURCE_DIR}/examples)
stepcast_fuzzer(quantity 50000 seeds/bandwidth.txt seeds/time.txt)
stepcast_fuzzer(table 5000 ${examples}/ops.csv seeds/table.csv seeds/all_reduce.txt)
stepcast_fuzzer(trace 3000 seeds/trace.json)
stepcast_fuzzer(workload 3000 ${examples}/mlp.yaml ${examples}/experiments/sums.yaml
                ${examples}/transformers/tiny.yaml ${examples}/transformers/qwen3-0.6b.json)

if(STEPCAST_FUZZ)
  # libFuzzer steers by the branches and comparisons of the parsers, which are all in these two.
  foreach(library stepcast_model stepcast_import)
    target_compile_options(${library} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
endif()
