# RUN: %pytest %s
"""The examples in the docs run as written, their links resolve, and the reference is current."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import BUILD_DIR, CPU_COUNT, EXAMPLES_DIR, FAKE_CLOCK, INPUTS_DIR, SOURCE_DIR

PAGES = [SOURCE_DIR / "README.md", *sorted(SOURCE_DIR.glob("docs/*.md"))]
SUITE_INPUTS = EXAMPLES_DIR / "regression-suite/Inputs"
EXAMPLE_FILES = {
    "model.mlir": SUITE_INPUTS / "matmul.mlir",
    "matmul.mlir": INPUTS_DIR / "matmul.mlir",
    "dynamic-matmul.mlir": INPUTS_DIR / "matmul-dynamic.mlir",
    "new.mlir": SUITE_INPUTS / "new.mlir",
    "old.mlir": SUITE_INPUTS / "old.mlir",
}
# These commands build the project, take minutes, or need another machine.
SKIPPED_COMMANDS = r"scripts/(test|archive|lint|cross aarch64)|check-gpu|benchmarks/|--remote"
if CPU_COUNT < 2:
    SKIPPED_COMMANDS += "|--threads"
# The project is already built, so these scripts are replaced by shell functions.
PRELUDE = """scripts/run() { bench-opt "$@"; }
scripts/cross() { :; }
"""
# An inconclusive comparison or a search would use a default budget of several seconds. The mock GPU
# is far slower than its simulated clock, which the budget reads.
PRELUDE += """bench-opt() {
  case $* in *--decode*) ;; *--baseline* | *--tune*) set -- --budget-ms=500 "$@" ;; esac
  case $* in *--emit*) ;; *--device=cuda*) set -- --warmup=1 --repeat=2 --number=1 "$@" ;; esac
  command bench-opt "$@"
}
"""
SPEED_GATE = r"--max-slowdown|--min-speedup"
# On the real clock, the outcome of a speed gate would depend on the machine's load.
FAKE_CLOCK_PRELUDE = f"""bench-opt() {{ command bench-opt '{FAKE_CLOCK}' "$@"; }}\n"""


def find_examples(page):
    """Yields the language and the code of each block of `page` that can run here."""
    for language, code in re.findall(r"(?ms)^```(sh|python)\n(.*?)^```", page.read_text()):
        if "--preset" in code or "lit_config" in code:
            continue
        if language == "sh":
            commands = re.split(r"(?<!\\)\n", code)
            code = "\n".join(line for line in commands if not re.search(SKIPPED_COMMANDS, line))
        if code.strip():
            yield language, code


def add_tick(model):
    """Returns `model` with a call that advances the fake clock by 1 ms before it returns."""
    tick = """%nanoseconds = arith.constant 1000000 : i64
      func.call @tick(%nanoseconds) : (i64) -> ()"""
    model, return_count = re.subn(r"(?m)^ *return ", rf"{tick}\n\g<0>", model)
    assert return_count == 1
    return model + "func.func private @tick(i64)\n"


def get_anchors(page):
    titles = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    directory = tmp_path_factory.mktemp("prefix")
    command = ["cmake", "--install", BUILD_DIR, "--prefix", directory]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return directory


@pytest.fixture
def example_files(prefix):
    """Creates the files that the examples refer to in the working directory."""
    for name, path in EXAMPLE_FILES.items():
        shutil.copy(path, name)
    for name, target in {"examples": EXAMPLES_DIR, "build": BUILD_DIR, "PREFIX": prefix}.items():
        Path(name).symlink_to(target)
    loops = (INPUTS_DIR / "matmul-loops.mlir").read_text()
    Path("bufferized.mlir").write_text(re.sub(r"func @\w+", "func @forward", loops))


def run_gate_example(code):
    """Runs `code` with the fake clock, on copies of the example files whose models call `tick`."""
    directory = Path("fake-clock")
    directory.mkdir(exist_ok=True)
    for name, path in EXAMPLE_FILES.items():
        text = path.read_text()
        (directory / name).write_text(text if "transform." in text else add_tick(text))
    command = ["bash", "-eo", "pipefail", "-c", FAKE_CLOCK_PRELUDE + code]
    process = subprocess.run(command, cwd=directory, stdout=subprocess.PIPE, text=True)
    assert process.returncode == 0 and re.search(r"gate --\S+: passed", process.stdout), code


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(find_examples(page))], ids=lambda page: page.name
)
def test_examples_run(page, example_files):
    for language, code in find_examples(page):
        if language == "python":
            subprocess.run([sys.executable, "-c", code], check=True)
        elif re.search(SPEED_GATE, code):
            run_gate_example(code)
        else:
            subprocess.run(["bash", "-eo", "pipefail", "-c", PRELUDE + code], check=True)


def test_examples_are_found():
    examples = [code for page in PAGES for _, code in find_examples(page)]
    assert len(examples) >= 15
    assert any(re.search(SPEED_GATE, code) for code in examples)


def test_links_resolve():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page, path)
            assert not anchor or anchor in get_anchors(target), (page, path, anchor)


def test_reference_is_current():
    reference = subprocess.check_output(
        [SOURCE_DIR / "scripts/reference"], cwd=SOURCE_DIR, text=True
    )
    assert reference == (SOURCE_DIR / "docs/reference.md").read_text(), "run scripts/reference"
