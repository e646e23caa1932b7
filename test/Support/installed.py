"""Checks that apply to every kind of bench-opt installation."""

import os
import re
import shutil
import subprocess


def run_isolated(*command, **keywords):
    """Runs `command` in an environment that refers to no source or build path. Returns stdout."""
    system_library_directory = "/usr/lib/" + subprocess.getoutput(
        "dpkg-architecture -qDEB_HOST_MULTIARCH"
    )
    environment = {
        "PATH": os.defpath,
        "LD_LIBRARY_PATH": system_library_directory,
        "BENCH_OPT_LOCK": "",
    }
    environment |= {"BENCH_OPT_CACHE_MB": "0"} | keywords.pop("env", {})
    return subprocess.check_output(command, env=environment, text=True, **keywords)


def check_profiles_model(tool, source, directory):
    model = shutil.copy(source / "examples/cnn.mlir", directory)
    table = run_isolated(tool, "--instrument-nodes", "--repeat=1", model, cwd=directory)
    assert "linalg.conv_2d_nchw_fchw" in table and "roofline" in table, table
    assert (tool.parent / "../share/bench-opt/importers/__main__.py").exists()


def check_is_relocatable(prefix, build):
    """Asserts that no ELF or CMake file under `prefix` refers to the directory `build`."""
    for file in prefix.rglob("*"):
        if file.suffix == ".cmake":
            assert str(build.parent) + "/" not in file.read_text(), file
        elif file.is_file() and file.read_bytes()[:4] == b"\x7fELF":
            dynamic_section = subprocess.check_output(["llvm-readelf", "-d", file], text=True)
            assert str(build) not in dynamic_section, dynamic_section
            assert ":]" not in dynamic_section, dynamic_section


def check_is_self_contained(prefix):
    """Asserts that the programs load only libraries in `prefix` and the C and C++ runtimes."""
    runtimes = {"libc", "libm", "libdl", "libgcc_s", "libstdc++"}
    for program in ("bin/bench-opt", "bin/bench-run", "libexec/ld.lld"):
        # With -r, the loader also reports each symbol that a stub lacks.
        listing = run_isolated(
            "ldd", "-r", prefix / program, env={"LD_LIBRARY_PATH": ""}, stderr=subprocess.STDOUT
        )
        assert "undefined symbol" not in listing and "no version" not in listing, listing
        libraries = dict(re.findall(r"(\S+?)\.so\S* => (.*)", listing))
        assert "libc" in libraries, listing
        for name, location in libraries.items():
            assert name in runtimes or location.startswith(f"{prefix}/"), listing
