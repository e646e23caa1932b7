// The emitted loops and probes run on a fake clock, which only `tick` and clock reads advance.
// A clock read costs 20 ns, which must be subtracted from every reported time.
// RUN: %opt %s --pass-pipeline='builtin.module(bench-instrument-functions{entry=f preproc=prepare},bench-instrument-nodes{depth=2},convert-bench-to-llvm{clock=call})' \
// RUN:   | %{lower} | mlir-translate --mlir-to-llvmir > %t.ll
// RUN: clang++ -O2 -Wno-override-module %t.ll %{fake-clock-runtime} -o %t

// RUN: %t warmup=1 repeat=1 number=2 cooldown-interval-ms=5 flush-cache=true 2>&1 > %t.one \
// RUN:   | FileCheck %s --check-prefix=EVENTS -DCALL='3000 500 500 500 40'
// EVENTS: events: [[CALL]] 9 flush [[CALL]] [[CALL]] sleep(5) [[CALL]] 9 flush [[CALL]] [[CALL]] sleep(5) $

// RUN: bench-opt --decode %t.one | FileCheck %s --check-prefix=ONE
// ONE: std unknown
// ONE: 3.000 us ? 66.1%
// RUN: bench-opt --decode %t.one --format=json | %check-json 'time.std is None' 'nodes[0].time.std is None'

// RUN: %t warmup=2 repeat=3 number=4 > %t.blob
// RUN: bench-opt --decode %t.blob | FileCheck %s --match-full-lines
// CHECK:      @f: 4.540 us per call (median)
// CHECK-NEXT:   min 4.540 us, mean 4.540 us, max 4.540 us, std 0.000 ns (0.0%)
// CHECK-NEXT:   3 repeats of 4 calls, after 2 warm-up calls, each after @prepare; stopped after the requested
// CHECK:      rank  node        line  shapes  calls       time  spread   share
// CHECK-NEXT:    1  call @tick  {{[0-9]+}}        1   3.000 us    0.0%   66.1%
// CHECK-NEXT:    2  call @tick  {{[0-9]+}}        3   1.500 us    0.0%   33.0%
// CHECK-NEXT:    3  call @tick  {{[0-9]+}}        1  ~40.00 ns    0.0%    0.9%
// CHECK-NEXT: {{-+}}
// CHECK-NEXT:       sum of 3 nodes  4.540 us          100.0%
// CHECK-NEXT:       interference    0.000 ns            0.0%
// CHECK-NEXT:       unattributed    0.000 ns          {{-?}}0.0%
// CHECK-NEXT:       total           4.540 us    0.0%  100.0%
// CHECK:      note: the clock is simulated

// RUN: bench-opt --decode %t.blob --format=tvm | FileCheck %s --check-prefix=TVM
// TVM: note: these times are simulated

// RUN: bench-opt --decode %t.blob --format=json | %check-json report.context.simulated \
// RUN:   '(settings.warmup, settings.repeat, settings.number) == (2, 3, 4)' \
// RUN:   '[round(s * 1e9, 6) for s in time.samples] == [4540] * 3' \
// RUN:   '[[round(s * 1e9, 6) for s in n.time.samples] for n in nodes] == [[3000] * 3, [40] * 3, [1500] * 3]' \
// RUN:   'isclose(probe_cost, 20e-9)' 'abs(unattributed) < 1e-15'

// RUN: bench-opt --decode %t.blob --top=1 --sort-by=calls --columns=calls,name,time \
// RUN:   | FileCheck %s --check-prefix=TOP
// TOP:      by kind of op nodes time share
// TOP-NEXT: call @tick 3 4.540 us 100.0%
// TOP:      calls node time
// TOP-NEXT: 3 call @tick 1.500 us
// TOP-NEXT: 2 more nodes 3.040 us

func.func private @tick(i64)

func.func @prepare() {
  %time = arith.constant 9 : i64
  call @tick(%time) : (i64) -> ()
  return
}

func.func @f() {
  %long = arith.constant 3000 : i64
  %medium = arith.constant 500 : i64
  %short = arith.constant 40 : i64
  call @tick(%long) : (i64) -> ()
  affine.for %i = 0 to 3 {
    func.call @tick(%medium) : (i64) -> ()
  }
  call @tick(%short) : (i64) -> ()
  return
}
