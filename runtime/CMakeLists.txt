# This directory also builds alone, for another machine, with one of the files in
# toolchains/. scripts/cross does that.
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  cmake_minimum_required(VERSION 4.4)
  project(bench-runtime LANGUAGES CXX)
endif()

file(GLOB core CONFIGURE_DEPENDS core/*.cpp)
if(CMAKE_SYSTEM_NAME STREQUAL Generic)
  file(GLOB rest CONFIGURE_DEPENDS platform/bare/*.cpp support/Memory.cpp)
  list(FILTER core EXCLUDE REGEX "/(Isolator|InterleavedRun).cpp$")
else()
  file(GLOB rest CONFIGURE_DEPENDS
    check/*.cpp cuda/*.cpp device/*.cpp inspect/*.cpp platform/posix/*.cpp support/*.cpp)
endif()

# It links nothing of LLVM, and nothing of the C++ library, so that a plain
# `cc model.o libBenchRuntime.a -lm` works.
add_library(BenchRuntime STATIC ${core} ${rest})
target_include_directories(BenchRuntime PUBLIC
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR};${CMAKE_CURRENT_SOURCE_DIR}/../include>")
target_compile_features(BenchRuntime PRIVATE cxx_std_23)
set_target_properties(BenchRuntime PROPERTIES CXX_SCAN_FOR_MODULES OFF)
# Without contraction, a seed gives the same inputs on every architecture.
target_compile_options(BenchRuntime PRIVATE
  -fno-exceptions -fno-rtti -ffp-contract=off)

# For firmware it is optimised as a whole, which nearly halves it. The linker's
# own output is dropped; what is kept is the object that it compiled.
if(CMAKE_SYSTEM_NAME STREQUAL Generic)
  target_compile_options(BenchRuntime PRIVATE -ffreestanding -Oz -fomit-frame-pointer
    -fno-unwind-tables -flto -fvisibility=hidden -fwhole-program-vtables
    -fvirtual-function-elimination)
  add_custom_command(OUTPUT bench_runtime.o DEPENDS BenchRuntime VERBATIM
    COMMAND ld.lld-22 --whole-archive $<TARGET_FILE:BenchRuntime> --entry=bench_run_on
      --undefined-glob=bench_* --undefined=memrefCopy --unresolved-symbols=ignore-all
      "--lto-newpm-passes=lto<O2>,default<Oz>" --lto-obj-path=bench_runtime.o -o /dev/null)
  add_custom_target(object ALL DEPENDS bench_runtime.o)
  return()
endif()

# Kernel libraries call into the runner, so it exports the whole runtime.
add_executable(bench-run ../tools/bench-run/bench-run.cpp)
set_target_properties(bench-run PROPERTIES ENABLE_EXPORTS ON CXX_SCAN_FOR_MODULES OFF)
target_compile_features(bench-run PRIVATE cxx_std_23)
target_link_libraries(bench-run PRIVATE
  $<LINK_LIBRARY:WHOLE_ARCHIVE,BenchRuntime> ${CMAKE_DL_LIBS})
target_link_options(bench-run PRIVATE -static-libgcc LINKER:--as-needed)

# bench-opt links kernel libraries for that machine against these.
if(CMAKE_CROSSCOMPILING)
  foreach(name libc.so.6 libm.so.6 libgcc_s.so.1)
    execute_process(COMMAND ${CMAKE_CXX_COMPILER}
      ${CMAKE_CXX_COMPILE_OPTIONS_TARGET}${CMAKE_CXX_COMPILER_TARGET} -print-file-name=${name}
      OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    file(CREATE_LINK ${path} ${PROJECT_BINARY_DIR}/${name} SYMBOLIC)
  endforeach()
endif()
