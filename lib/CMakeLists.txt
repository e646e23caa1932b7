# Defines the library in the directory `name`. USES lists the libraries that it
# may depend on, which scripts/check_includes.py enforces.
function(bench_library name)
  cmake_parse_arguments(ARG "" "" "USES" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(Bench${name} STATIC ${sources})
  add_dependencies(Bench${name} BenchGenerated)
  bench_use_unity_build(Bench${name})
  target_include_directories(Bench${name} PRIVATE ${name})
  target_compile_options(Bench${name} PRIVATE -fno-exceptions)
  target_link_libraries(Bench${name} PUBLIC ${ARG_USES})
endfunction()

# The shared MLIR and LLVM are the ones in stock mlir-opt, which the plugin must
# agree with.
bench_library(Support USES LLVM)
bench_library(Metadata USES BenchSupport)
bench_library(Dialect USES BenchMetadata MLIR)
bench_library(Inputs USES BenchSupport)
bench_library(Analysis USES BenchDialect)
bench_library(Transforms USES BenchAnalysis)
bench_library(Schedule USES BenchAnalysis)
bench_library(Conversion USES BenchTransforms)
bench_library(Pipelines USES BenchConversion BenchSchedule)
bench_library(Frontend USES BenchAnalysis BenchInputs BenchRuntime)
bench_library(CodeGen USES BenchPipelines BenchRuntime)
bench_library(Compiler USES BenchCodeGen BenchFrontend)
bench_library(Results USES BenchMetadata)
bench_library(Comparison USES BenchResults)
bench_library(Report USES BenchComparison)
bench_library(Execution USES BenchResults BenchRuntime)
bench_library(CodeAnalysis USES BenchResults)
bench_library(Driver USES BenchCodeAnalysis BenchCompiler BenchExecution BenchReport)

# The HTML report's files become string literals.
file(GLOB page_parts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/Report/page
  Report/page/*.css Report/page/*.js)
set(first_parts style.css elements.js plots.js sections.js)
list(REMOVE_ITEM page_parts ${first_parts} main.js)
foreach(part ${first_parts} ${page_parts} main.js)
  string(REGEX MATCH "[a-z]+$" extension ${part})
  file(READ Report/page/${part} text)
  string(APPEND page_${extension} "${text}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Report/page/${part})
endforeach()
configure_file(Report/page/ReportPage.inc.in ${PROJECT_BINARY_DIR}/include/ReportPage.inc @ONLY)

find_program(BENCH_LINKER ld.lld HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
target_compile_definitions(BenchCodeGen PRIVATE BENCH_LINKER="${BENCH_LINKER}")

# Boost.Math is all headers, and needs exceptions to compile.
find_path(BENCH_BOOST_HEADERS boost/math/distributions/students_t.hpp REQUIRED)
target_include_directories(BenchComparison SYSTEM PRIVATE ${BENCH_BOOST_HEADERS})
set_source_files_properties(Comparison/Ratio.cpp PROPERTIES
  COMPILE_OPTIONS -fexceptions)

# Debian's CMake package for libzip fails unless its tools are installed too.
find_library(BENCH_LIBZIP zip REQUIRED)
find_path(BENCH_LIBZIP_HEADERS zip.h REQUIRED)
target_include_directories(BenchInputs SYSTEM PRIVATE ${BENCH_LIBZIP_HEADERS})
target_link_libraries(BenchInputs PRIVATE ${BENCH_LIBZIP})
