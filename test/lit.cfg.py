import os
import platform
import subprocess
from pathlib import Path
from shlex import quote

import lit.formats

source = Path(config.source_dir)
build = Path(config.build_dir)

config.name = "bench-opt"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test", ".py"]
config.excludes = ["Fuzz", "Inputs", "Support", "conftest.py", "lit.cfg.py"]
config.test_source_root = str(source / "test")
config.test_exec_root = str(build / "test")
config.environment["PATH"] = os.pathsep.join(
    [str(build / "bin"), config.llvm_tools_dir, f"{config.cuda_home}/bin", os.environ["PATH"]]
)
config.environment["PYTHONPATH"] = f"{source / 'test/Support'}{os.pathsep}{source / 'python'}"
# No test depends on wall-clock time, so the measurement lock is disabled.
config.environment["BENCH_OPT_LOCK"] = ""
# Run the MLIR verifier after each pass.
config.environment["BENCH_OPT_VERIFY"] = "1"
config.environment["BENCH_BUILD_DIR"] = str(build)
config.environment["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"
# The idle threads of NumPy's BLAS would spin on the cores of the other tests.
config.environment["OPENBLAS_NUM_THREADS"] = "1"
# Wheel builds reuse the object files that ccache holds for this build.
config.environment["CCACHE_DIR"] = subprocess.getoutput("ccache --get-config cache_dir")
config.environment["XDG_CACHE_HOME"] = str(build / "test/cache")
# Every GPU test loads the mock CUDA driver, even on a machine with a GPU.
config.environment["LD_LIBRARY_PATH"] = str(build / "test/mock-cuda")
config.environment["CUDA_HOME"] = config.cuda_home


def quote_path(path):
    return quote(str(path))


plugin = quote_path(build / "lib/BenchPlugin.so")
runtime = f"{quote_path(build / 'lib/libBenchRuntime.a')} -lm"
pytest_options = "-q -rP --tb=short -p no:cacheprovider --import-mode=importlib --basetemp=%t"
config.substitutions += [
    ("%opt", f"mlir-opt --load-dialect-plugin={plugin} --load-pass-plugin={plugin}"),
    ("%bench-once", "bench-opt --warmup=1 --repeat=1 --number=1"),
    (
        "%expect-exit",
        f"{quote_path(config.python)} {quote_path(source / 'test/Support/expect_exit.py')}",
    ),
    (
        "%check-json",
        f"{quote_path(config.python)} {quote_path(source / 'test/Support/check_json.py')}",
    ),
    # pytest exits with status 5, which fails the test, if it collects no test function.
    ("%pytest", f"{quote_path(config.python)} -m pytest {pytest_options}"),
    ("%python", quote_path(config.python)),
    ("%runtime", runtime),
    ("%{fake-clock-runtime}", f"{quote_path(build / 'lib/libBenchFakeClockMain.a')} {runtime}"),
    ("%test-hooks", f"--shared-libs={quote_path(build / 'lib/libTestHooks.so')}"),
    ("%test-dialect-plugin", quote_path(build / "lib/libTestDialectPlugin.so")),
    ("%build", quote_path(build)),
    ("%source", quote_path(source)),
    ("%inputs", quote_path(source / "test/Inputs")),
    ("%examples", quote_path(source / "examples")),
    (
        "%{lower}",
        "mlir-opt --convert-linalg-to-loops --expand-strided-metadata --lower-affine "
        "--convert-scf-to-cf --convert-to-llvm --reconcile-unrealized-casts",
    ),
]

# A larger randomized run sets, for example, BENCH_TEST_CASE_COUNT=500 and BENCH_TEST_SEED=7.
config.environment |= {
    key: value for key, value in os.environ.items() if key.startswith("BENCH_TEST_")
}

config.available_features.add(platform.machine())
if os.environ.get("BENCH_TEST_SLURM"):
    config.available_features.add("slurm")
if " avx2 " in Path("/proc/cpuinfo").read_text():
    config.available_features.add("avx2")
# The tests' environment has PyTorch and JAX only after benchmarks/requirements-import.txt.
if Path(config.python).with_name("torch-mlir-opt").exists():
    config.available_features.add("frameworks")
if len(os.sched_getaffinity(0)) > 1:
    config.available_features.add("two-cpus")
