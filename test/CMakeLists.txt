find_program(LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
find_program(TEST_PYTHON python3 HINTS ${PROJECT_BINARY_DIR}/venv/bin REQUIRED)

# These runners use a fake clock, which the model advances by calling `tick`.
add_library(BenchFakeClockMain STATIC Support/FakeClockMain.cpp)
target_link_libraries(BenchFakeClockMain PRIVATE BenchRuntime)

get_target_property(runtime_sources BenchRuntime SOURCES)
list(FILTER runtime_sources EXCLUDE REGEX /Clock.cpp$)
add_executable(bench-run-fake-clock Support/FakeClock.cpp ${runtime_sources}
  ${PROJECT_SOURCE_DIR}/tools/bench-run/bench-run.cpp)
set_target_properties(bench-run-fake-clock PROPERTIES ENABLE_EXPORTS ON)
target_include_directories(bench-run-fake-clock PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
target_compile_options(bench-run-fake-clock PRIVATE
  $<TARGET_PROPERTY:BenchRuntime,COMPILE_OPTIONS>)

# Models call these hooks to report call counts, heap usage and the process ID.
add_library(TestHooks MODULE Support/TestHooks.c)

add_library(MockPerfEvents MODULE Support/MockPerfEvents.c)
target_link_libraries(MockPerfEvents PRIVATE ${CMAKE_DL_LIBS})

add_library(TestDialectPlugin MODULE Support/TestDialectPlugin.cpp)
target_link_libraries(TestDialectPlugin PRIVATE MLIR LLVM)

# NVIDIA's headers, ptxas and libdevice are installed by the tests' Python packages.
execute_process(COMMAND ${TEST_PYTHON} -c "import nvidia.cu13 as c; print(*c.__path__)"
  OUTPUT_VARIABLE TEST_CUDA_HOME OUTPUT_STRIP_TRAILING_WHITESPACE
  COMMAND_ERROR_IS_FATAL ANY)
file(GLOB mock_cuda_sources CONFIGURE_DEPENDS Support/MockCudaDriver/*.cpp)
add_library(MockCudaDriver MODULE ${mock_cuda_sources})
set_target_properties(MockCudaDriver PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/mock-cuda)
target_include_directories(MockCudaDriver PRIVATE ${PROJECT_SOURCE_DIR}/runtime
  ${PROJECT_SOURCE_DIR}/include)
target_include_directories(MockCudaDriver SYSTEM PRIVATE ${TEST_CUDA_HOME}/include)
foreach(name libcupti.so.13 libnvidia-ml.so.1)
  add_custom_command(TARGET MockCudaDriver POST_BUILD VERBATIM
    COMMAND ${CMAKE_COMMAND} -E create_symlink libcuda.so.1
      $<TARGET_FILE_DIR:MockCudaDriver>/${name})
endforeach()

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_test(NAME lit COMMAND ${LIT} -v ${CMAKE_CURRENT_BINARY_DIR})
