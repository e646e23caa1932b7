add_compile_definitions(BENCH_VERSION="${PROJECT_VERSION}")

add_library(BenchPlugin MODULE plugin/BenchPlugin.cpp)
set_target_properties(BenchPlugin PROPERTIES PREFIX "")
target_link_libraries(BenchPlugin PRIVATE
  BenchPipelines)

file(GLOB sources CONFIGURE_DEPENDS bench-opt/*.cpp)
add_executable(bench-opt ${sources})
target_compile_options(bench-opt PRIVATE -fno-exceptions)
bench_use_unity_build(bench-opt)
# With the C library's allocator, compiling takes a tenth longer.
find_library(BENCH_MIMALLOC mimalloc REQUIRED)
target_link_libraries(bench-opt PRIVATE BenchDriver ${BENCH_MIMALLOC})
add_dependencies(bench-opt bench-run)

# The lit helper finds the tool relative to its own path, in the build tree too.
set(helper ${PROJECT_SOURCE_DIR}/python/bench_opt_lit.py)
configure_file(${helper} ${PROJECT_BINARY_DIR}/share/bench-opt/bench_opt_lit.py
  COPYONLY)

# The tool finds the ONNX and PyTorch importers relative to its own path.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/python/importers
  ${PROJECT_BINARY_DIR}/share/bench-opt/importers SYMBOLIC)

# The system's libraries may be older than the compiler's, and an installed tool
# can count only on those.
foreach(tool bench-opt BenchPlugin)
  target_link_options(${tool} PRIVATE -static-libstdc++ -static-libgcc)
  set_target_properties(${tool} PROPERTIES BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH "$ORIGIN/../lib;${LLVM_LIBRARY_DIR}")
endforeach()
# Unlike DT_RUNPATH, DT_RPATH also finds the dependencies of a bundled library.
target_link_options(bench-opt PRIVATE LINKER:--disable-new-dtags)
