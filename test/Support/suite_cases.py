"""Models for the tests of suites, whose times are set on the fake clock."""

from harness import write_file


def make_model(microseconds, name="main", operation="addf", shape="8", comment=""):
    """Returns a model that takes `microseconds`, and applies `operation` to its argument."""
    return f"""{comment and "// BENCH-OPT: " + comment}
      func.func private @tick(i64)
      func.func @{name}(%x: tensor<{shape}xf32>) -> tensor<{shape}xf32> {{
        %y = arith.{operation} %x, %x : tensor<{shape}xf32>
        %time = arith.constant {round(microseconds * 1000)} : i64
        call @tick(%time) : (i64) -> ()
        return %y : tensor<{shape}xf32>
      }}
"""


def write_suite(directory, cases):
    """Writes a file for each case, which is a text or a time in microseconds."""
    for name, case in cases.items():
        write_file(f"{directory}/{name}.mlir", case if isinstance(case, str) else make_model(case))
    return directory


def get_outcomes(report):
    """Returns the name and the outcome of each row, in the report's order."""
    return [(case["name"], case["outcome"]) for case in report["suite"]["cases"]]
