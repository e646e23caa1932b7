//===- PeakKernels.cpp - The microbenchmarks of a CPU's peaks -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The kernels are in assembly, so their instructions depend neither on the
// compiler that builds the runner nor on its options. The chains of a kernel
// use three quarters of the vector registers, which covers latency times issue
// width. In a step, `\r` is the number of a chain's register.
//
//===----------------------------------------------------------------------===//

#include "platform/posix/PeakKernels.h"

#include "bench/Runtime/Host.h"

#include <cstring>
#include <string_view>

namespace bench::runtime {

// clang-format off
#define REGISTERS_12 "0,1,2,3,4,5,6,7,8,9,10,11"
#define REGISTERS_24 REGISTERS_12 ",12,13,14,15,16,17,18,19,20,21,22,23"
#define FOR_EACH(VALUES, TEXT) ".irp r," VALUES "\n" TEXT "\n.endr\n"
#define NAMES_0_15(P) \
  P "0", P "1", P "2", P "3", P "4", P "5", P "6", P "7", P "8", P "9", \
  P "10", P "11", P "12", P "13", P "14", P "15"

#ifdef __x86_64__

static constexpr auto &kFeatureNames = abi::kX86Features;

// zmm16 to zmm31 can be named only in code for AVX-512. Other code keeps no
// value in them.
#define CLOBBERS NAMES_0_15("xmm"), "cc", "memory"
#define LOOP(TEXT) ".p2align 6\n1:\n" TEXT "\ndec %[count]\njnz 1b\n"
#define LOAD_SSE "movdqa (%[operand]), %%xmm\\r"
#define LOAD_AVX "vmovdqa (%[operand]), %%ymm\\r"
#define LOAD_AVX512 "vmovdqa64 (%[operand]), %%zmm\\r"
// The operands of a step are the last two registers.
#define SSE(MULTIPLY, ADD) \
  CHAINS(16, 12, "14,15", LOAD_SSE, \
         MULTIPLY " %%xmm14, %%xmm\\r\n" ADD " %%xmm15, %%xmm\\r", "")
#define AVX(STEP) CHAINS(32, 12, "14,15", LOAD_AVX, STEP, "vzeroupper")
#define AVX512(STEP) CHAINS(64, 24, "30,31", LOAD_AVX512, STEP, "vzeroupper")
#define AVX_FUSED(OP) AVX(OP " %%ymm15, %%ymm14, %%ymm\\r")
#define AVX512_FUSED(OP) AVX512(OP " %%zmm31, %%zmm30, %%zmm\\r")
#define AVX_SPLIT(MULTIPLY, ADD) \
  AVX(MULTIPLY " %%ymm14, %%ymm\\r, %%ymm\\r\n" \
      ADD " %%ymm15, %%ymm\\r, %%ymm\\r")
#define AVX512_SPLIT(MULTIPLY, ADD) \
  AVX512(MULTIPLY " %%zmm30, %%zmm\\r, %%zmm\\r\n" \
         ADD " %%zmm31, %%zmm\\r, %%zmm\\r")

// The kernels of each type are ordered from the fastest.
#define ARITHMETIC_KERNELS(X) \
  X("f64", 8, "avx512f", AVX512_FUSED("vfmadd213pd")) \
  X("f64", 8, "fma", AVX_FUSED("vfmadd213pd")) \
  X("f64", 8, "avx", AVX_SPLIT("vmulpd", "vaddpd")) \
  X("f64", 8, "", SSE("mulpd", "addpd")) \
  X("f32", 4, "avx512f", AVX512_FUSED("vfmadd213ps")) \
  X("f32", 4, "fma", AVX_FUSED("vfmadd213ps")) \
  X("f32", 4, "avx", AVX_SPLIT("vmulps", "vaddps")) \
  X("f32", 4, "", SSE("mulps", "addps")) \
  X("f16", 2, "avx512fp16", AVX512_FUSED("vfmadd213ph")) \
  X("bf16", 2, "avx512bf16", AVX512_FUSED("vdpbf16ps")) \
  X("i32", 4, "avx512f", AVX512_SPLIT("vpmulld", "vpaddd")) \
  X("i32", 4, "avx2", AVX_SPLIT("vpmulld", "vpaddd")) \
  X("i32", 4, "sse4.1", SSE("pmulld", "paddd")) \
  X("i16", 2, "avx512vnni", AVX512_FUSED("vpdpwssd")) \
  X("i16", 2, "avx512bw", AVX512_SPLIT("vpmullw", "vpaddw")) \
  X("i16", 2, "avxvnni", AVX_FUSED("%{vex%} vpdpwssd")) \
  X("i16", 2, "avx2", AVX_SPLIT("vpmullw", "vpaddw")) \
  X("i16", 2, "", SSE("pmullw", "paddw")) \
  X("i8", 1, "avx512vnni", AVX512_FUSED("vpdpbusd")) \
  X("i8", 1, "avxvnni", AVX_FUSED("%{vex%} vpdpbusd"))

#define READ_STEP(MOVE, P) \
  MOVE " (%[data]), %%" P "0\n" \
  MOVE " (%[data],%[stride]), %%" P "1\n" \
  MOVE " (%[data],%[stride],2), %%" P "2\n" \
  MOVE " (%[data],%[stride3]), %%" P "3\n" \
  "add %[step], %[data]"
#define ADD_STEP(BYTES, MOVE, P, ADD) \
  FOR_EACH("0,1,2,3", MOVE " \\r*" BYTES "(%[left]), %%" P "\\r\n" ADD "\n" \
                      MOVE " %%" P "\\r, \\r*" BYTES "(%[sums])") \
  "add $4*" BYTES ", %[left]\n" \
  "add $4*" BYTES ", %[right]\n" \
  "add $4*" BYTES ", %[sums]"
// AVX has no integer addition of 32 bytes, so its kernel uses xor.
#define MEMORY_KERNELS(X) \
  X("avx512f", 64, READ_STEP("vmovaps", "zmm"), \
    ADD_STEP("64", "vmovaps", "zmm", \
             "vpaddd \\r*64(%[right]), %%zmm\\r, %%zmm\\r"), "vzeroupper") \
  X("avx", 32, READ_STEP("vmovaps", "ymm"), \
    ADD_STEP("32", "vmovaps", "ymm", \
             "vxorps \\r*32(%[right]), %%ymm\\r, %%ymm\\r"), "vzeroupper") \
  X("", 16, READ_STEP("movaps", "xmm"), \
    ADD_STEP("16", "movaps", "xmm", "paddd \\r*16(%[right]), %%xmm\\r"), "")

#else

static constexpr auto &kFeatureNames = abi::kAArch64Features;

#define CLOBBERS \
  NAMES_0_15("v"), "v16", "v17", "v18", "v19", "v20", "v21", "v22", "v23", \
  "v30", "v31", "cc", "memory"
#define LOOP(TEXT) \
  ".p2align 6\n1:\n" TEXT "\nsubs %[count], %[count], #1\nb.ne 1b\n"
#define NEON(OP, SUM, FACTOR) \
  CHAINS(16, 24, "30,31", "ldr q\\r, [%[operand]]", \
         ".arch armv8.6-a+fp16+bf16+dotprod\n" \
         OP " v\\r\\()." SUM ", v30." FACTOR ", v31." FACTOR, "")

#define ARITHMETIC_KERNELS(X) \
  X("f64", 8, "", NEON("fmla", "2d", "2d")) \
  X("f32", 4, "", NEON("fmla", "4s", "4s")) \
  X("f16", 2, "fullfp16", NEON("fmla", "8h", "8h")) \
  X("bf16", 2, "bf16", NEON("bfdot", "4s", "8h")) \
  X("i32", 4, "", NEON("mla", "4s", "4s")) \
  X("i16", 2, "", NEON("mla", "8h", "8h")) \
  X("i8", 1, "dotprod", NEON("sdot", "4s", "16b"))

#define MEMORY_KERNELS(X) \
  X("", 16, \
    "ldr q0, [%[data]]\n" \
    "ldr q1, [%[data], %[stride]]\n" \
    "ldr q2, [%[data], %[stride2]]\n" \
    "ldr q3, [%[data], %[stride3]]\n" \
    "add %[data], %[data], %[step]", \
    FOR_EACH("0,32", "ldp q0, q1, [%[left], #\\r]\n" \
                     "ldp q2, q3, [%[right], #\\r]\n" \
                     "add v0.4s, v0.4s, v2.4s\n" \
                     "add v1.4s, v1.4s, v3.4s\n" \
                     "stp q0, q1, [%[sums], #\\r]") \
    "add %[left], %[left], #64\n" \
    "add %[right], %[right], #64\n" \
    "add %[sums], %[sums], #64", "")

#endif

/// Returns the mask of the feature `name`, or 0 for the empty name.
static consteval uint64_t getFeatureMask(std::string_view name) {
  if (name.empty())
    return 0;
  int position = 0;
  while (kFeatureNames[position] != name)
    ++position;
  return uint64_t{1} << position;
}

// Parentheses would prevent the concatenation of string literals.
// NOLINTBEGIN(bugprone-macro-parentheses)
// This expands to the bytes that one step multiplies, and the function.
#define CHAINS(BYTES, COUNT, OPERANDS, LOAD, STEP, EPILOGUE) \
  (BYTES) * (COUNT), [](const char *operand, uint64_t count) { \
    asm volatile(FOR_EACH(REGISTERS_##COUNT "," OPERANDS, LOAD) \
                 LOOP(FOR_EACH(REGISTERS_##COUNT, STEP)) EPILOGUE \
                 : [count] "+&r"(count) : [operand] "r"(operand) : CLOBBERS); }
#define DEFINE_ARITHMETIC(NAME, ELEMENT_BYTES, FEATURE, KERNEL) \
  {NAME, getFeatureMask(FEATURE), ELEMENT_BYTES, KERNEL},
#define DEFINE_MEMORY(FEATURE, BYTES, READ, ADD, EPILOGUE) \
  {getFeatureMask(FEATURE), BYTES, \
   [](const char *data, uint64_t stride, uint64_t step, uint64_t count) { \
     asm volatile(LOOP(READ) EPILOGUE \
                  : [data] "+&r"(data), [count] "+&r"(count) \
                  : [stride] "r"(stride), [stride2] "r"(2 * stride), \
                    [stride3] "r"(3 * stride), [step] "r"(step) : CLOBBERS); }, \
   [](const char *left, const char *right, char *sums, uint64_t count) { \
     asm volatile(LOOP(ADD) EPILOGUE \
                  : [left] "+r"(left), [right] "+r"(right), [sums] "+r"(sums), \
                    [count] "+r"(count) :: CLOBBERS); }},
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

static constexpr ArithmeticKernel kArithmeticKernels[] = {
    ARITHMETIC_KERNELS(DEFINE_ARITHMETIC)};
static constexpr MemoryKernels kMemoryKernels[] = {
    MEMORY_KERNELS(DEFINE_MEMORY)};

const ArithmeticKernel *findArithmeticKernel(const char *name,
                                             uint64_t features) {
  for (const ArithmeticKernel &kernel : kArithmeticKernels)
    if (strcmp(kernel.name, name) == 0 && !(kernel.features & ~features))
      return &kernel;
  return nullptr;
}

const MemoryKernels &findMemoryKernels(uint64_t features) {
  // The last kernels need no feature.
  const MemoryKernels *kernels = kMemoryKernels;
  while (kernels->features & ~features)
    ++kernels;
  return *kernels;
}

} // namespace bench::runtime
