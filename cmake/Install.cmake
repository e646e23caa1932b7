# What `cmake --install`, the wheel, the archive and the .deb hold. The wheel and
# the archive have the components `tools` and `dependencies`.
include(CMakePackageConfigHelpers)

install(TARGETS bench-opt bench-run BenchPlugin COMPONENT tools LIBRARY DESTINATION lib)
install(TARGETS BenchRuntime EXPORT Bench COMPONENT tools ARCHIVE DESTINATION lib
  INCLUDES DESTINATION include)
install(FILES include/bench/bench.h DESTINATION include/bench COMPONENT tools)
install(FILES python/bench_opt_lit.py docs/report.schema.json DESTINATION share/bench-opt
  COMPONENT tools)

install(DIRECTORY python/importers DESTINATION share/bench-opt COMPONENT tools
  PATTERN __pycache__ EXCLUDE)

# LLVM, MLIR, lld and the other shared libraries, for a host that has none of them.
install(CODE "
  set(executable [[$<TARGET_FILE:bench-opt>]])
  set(linker [[${BENCH_LINKER}]])
  set(c_compiler [[${CMAKE_C_COMPILER}]])
  set(nm [[${LLVM_TOOLS_BINARY_DIR}/llvm-nm]])
  include([[${CMAKE_CURRENT_LIST_DIR}/BundleDependencies.cmake]])"
  COMPONENT dependencies EXCLUDE_FROM_ALL)

# The hardware checks, which find the tool and the examples relative to their own directory.
install(DIRECTORY benchmarks/gpu DESTINATION share/bench-opt/benchmarks
  COMPONENT gpu-check EXCLUDE_FROM_ALL USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
install(FILES examples/cnn.mlir examples/transformer-block.mlir
  DESTINATION share/bench-opt/examples COMPONENT gpu-check EXCLUDE_FROM_ALL)

# What scripts/cross has built, if anything.
set(cross libexec/bench-opt)
install(PROGRAMS ${PROJECT_BINARY_DIR}/${cross}/aarch64/bench-run
  DESTINATION ${cross}/aarch64 COMPONENT cross OPTIONAL)
foreach(file aarch64/libc.so.6 aarch64/libm.so.6 aarch64/libgcc_s.so.1 cortex-m/bench_runtime.o)
  cmake_path(GET file PARENT_PATH directory)
  install(FILES ${PROJECT_BINARY_DIR}/${cross}/${file} DESTINATION ${cross}/${directory}
    COMPONENT cross OPTIONAL)
endforeach()

# The dialect and the passes, for `find_package(Bench)`.
set(parts Analysis Conversion Dialect Metadata Pipelines Schedule Support Transforms)
foreach(part ${parts} Runtime)
  set_target_properties(Bench${part} PROPERTIES EXPORT_NAME ${part})
endforeach()
list(TRANSFORM parts PREPEND Bench OUTPUT_VARIABLE libraries)
install(TARGETS ${libraries} EXPORT Bench COMPONENT passes ARCHIVE DESTINATION lib
  INCLUDES DESTINATION include)
foreach(part ${parts} Runtime)
  install(DIRECTORY include/bench/${part} DESTINATION include/bench COMPONENT passes)
endforeach()
install(FILES include/bench/Registration.h DESTINATION include/bench COMPONENT passes)
install(DIRECTORY ${PROJECT_BINARY_DIR}/include/bench DESTINATION include COMPONENT passes
  FILES_MATCHING PATTERN *.h.inc PATTERN CMakeFiles EXCLUDE)
install(EXPORT Bench FILE BenchTargets.cmake NAMESPACE Bench:: DESTINATION lib/cmake/Bench
  COMPONENT passes)
configure_file(cmake/BenchConfig.cmake.in BenchConfig.cmake @ONLY)
write_basic_package_version_file(BenchConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/BenchConfig.cmake ${PROJECT_BINARY_DIR}/BenchConfigVersion.cmake
  DESTINATION lib/cmake/Bench COMPONENT passes)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The bench-opt developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Times an MLIR model, and each node in it")
set(CPACK_PACKAGE_DESCRIPTION
  "It says where the time goes, and whether a new schedule is right and faster.")
set(CPACK_STRIP_FILES OFF)
# The runtimes for other machines link to files that the package would not own.
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_ALL tools passes)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# dpkg-shlibdeps may find LLVM through a link of llvm-22-dev, and then omits it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libllvm22, lld-22")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libmlir-22-dev, mlir-22-tools, openssh-client")
install(FILES LICENSE RENAME copyright DESTINATION share/doc/bench-opt COMPONENT tools)
include(CPack)
