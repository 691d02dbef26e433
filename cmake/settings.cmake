# Compiler settings and the layout shared by the build tree and an installed tree.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${STEPCAST_WERROR})

# Executables find each other, and their data in ../share/stepcast, from their own place.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(STEPCAST_DATA_DIR ${PROJECT_BINARY_DIR}/share/stepcast)
file(MAKE_DIRECTORY ${STEPCAST_DATA_DIR})

# Designated initialisers leave members at their defaults on purpose.
set(warnings -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
             -Wno-missing-field-initializers)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${warnings}>")

# No NDEBUG: the assertions are cheap, and a wrong forecast is worse than a stopped one.
if(STEPCAST_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  add_compile_options(${sanitizers} -g1 -D_GLIBCXX_ASSERTIONS)
  add_link_options(${sanitizers})
elseif(NOT CMAKE_BUILD_TYPE)
  add_compile_options(-O2)
endif()

# Parsing these is a quarter of the build. Each file still includes what it uses: the linter reads it
# without them.
function(stepcast_precompile target)
  foreach(header algorithm cmath filesystem functional map memory optional ranges set span string
                 unordered_map variant vector fmt/format.h fmt/ranges.h ${ARGN})
    target_precompile_headers(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:<${header}$<ANGLE-R>>")
  endforeach()
endfunction()

# A static library whose headers are included from the project's root.
function(stepcast_library name)
  add_library(stepcast_${name} STATIC ${ARGN})
  add_library(stepcast::${name} ALIAS stepcast_${name})
  target_include_directories(stepcast_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  stepcast_precompile(stepcast_${name})
endfunction()
