# RUN: %pytest %s
"""The HTML report works in headless Chromium."""

import base64
import json
import re
import subprocess
from pathlib import Path
from urllib.parse import unquote

import blobs
from harness import FAKE_CLOCK, INPUTS_DIR, get_stdout
from suite_cases import write_suite

HELPERS = """
const all = (query) => [...document.querySelectorAll(query)];
const column = (index) => all("#nodes tbody tr").map((row) => row.cells[index].textContent);
const press = (text) => all("button").find((button) => button.textContent.startsWith(text)).click();
"""


def evaluate_in_page(steps, *options, status=0):
    """Opens the report, runs the JavaScript `steps` in it, and returns their result."""
    page = get_stdout(*options, "--format=html", status=status)
    assert not re.search(r"(src|href)=|@import|url\(", page.replace("img src=x", ""))
    error_handler = "<script>errors = []; onerror = (text) => errors.push(text);</script>"
    probe_script = f"""<script>{{ {HELPERS} const answer = (() => {{ {steps} }})();
      document.title = btoa(encodeURIComponent(JSON.stringify([errors, answer,
        all("svg").some((plot) => /NaN|Infinity/.test(plot.outerHTML))]))); }}</script>"""
    Path("page.html").write_text(page.replace("<body>", "<body>" + error_handler) + probe_script)
    browser = ["chromium", "--headless", "--no-sandbox", f"--user-data-dir={Path.cwd()}/profile"]
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    command = [*browser, *offline, "--dump-dom", Path("page.html").absolute().as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    title = base64.b64decode(re.search("<title>(.*?)</title>", dom)[1]).decode()
    errors, result, is_broken = json.loads(unquote(title))
    assert not errors and not is_broken, errors
    return result


MARKUP_NAME = "</script><img src=x onerror=errors.push(1)><!--<script>"
PEAKS = {"flops": {"f32": 1e11}, "memory": [{"name": "memory", "bytes": None, "bandwidth": 1e10}]}


def test_node_table_sorts_selects_and_escapes():
    for node_count in (5, 5000):
        blob = Path(f"{node_count}.blob")
        blob.write_bytes(
            blobs.encode_blob(
                [{"name": MARKUP_NAME if i == 1 else f"op{i}"} for i in range(node_count)],
                [10_000 + 100 * i for i in range(node_count)],
                MARKUP_NAME,
                model=MARKUP_NAME,
                source=[MARKUP_NAME] * node_count,
                peaks=PEAKS,
                node_costs=[
                    {"flops": 1e5, "bytes": 100 + i, "type": "f32"} for i in range(node_count)
                ],
            )
        )
        slowest, names_by_id, title, marker_count, image_count, line, selected_title = (
            evaluate_in_page(
                """const slowest = column(0)[0];
        press("id");
        press("Show all");
        all("#nodes tbody tr")[1].click();
        return [slowest, column(1), all("h1")[0].textContent, all("#roofline circle").length,
          all("img").length, [...all("#source .selected td")].map((cell) => cell.textContent),
          all("#samples h2")[0].textContent];""",
                "--decode",
                blob,
            )
        )
        assert slowest == str(node_count - 1)
        assert names_by_id[:3] == ["op0", MARKUP_NAME, "op2"]
        assert len(names_by_id) == node_count
        assert title.startswith("@" + MARKUP_NAME)
        assert image_count == 0
        assert marker_count == node_count
        assert line == ["19.8%" if node_count == 5 else "0.0%", "2", MARKUP_NAME]
        assert selected_title.endswith("node 1")


def test_layer_tree_and_filter():
    layers = [
        "model/a/x",
        "model/a/y",
        "model/b",
        MARKUP_NAME.replace("/", "").replace(".", ""),
        "",
    ]
    nodes = [{"name": f"op{i}", "layer": layer} for i, layer in enumerate(layers)]
    Path("run.blob").write_bytes(blobs.encode_blob(nodes, [1000, 2000, 4000, 2500, 500]))
    roots, children, groups, matches, summary = evaluate_in_page(
        """const read = (query) =>
          all(query).map((row) => [...row.children].map((cell) => cell.textContent));
        const roots = read("#layers .scroll > details > summary");
        all("#layers summary")[0].click();
        const filter = all("#nodes input")[0];
        filter.value = "MODEL/a op";
        filter.dispatchEvent(new Event("input"));
        return [roots, read("#layers [open] > details > summary"), read("#groups tbody tr"),
          column(1), all("#nodes output")[0].textContent];""",
        "--decode",
        "run.blob",
        "--group-by=layer:2",
    )
    assert [(row[0], row[3]) for row in roots] == [
        ("model", "70.0%"),
        (layers[3], "25.0%"),
        ("(no layer)", "5.0%"),
    ]
    assert [(row[0], row[3]) for row in children] == [("b", "40.0%"), ("a", "30.0%")]
    assert [row[:2] for row in groups[:2]] == [["model/b", "1"], ["model/a", "2"]]
    assert matches == ["op1", "op0"]
    assert summary.startswith("2 of 5 nodes") and summary.endswith("30.0%")


def test_code_section_selects_and_escapes():
    loop = {"instructions": 1, "assembly": [{"text": MARKUP_NAME, "samples": 9, "location": "m:1"}]}
    code = {"instructions": 2, "samples": 9, "hot_loop": loop}
    analysis = {
        "explained": True,
        "function": code,
        "nodes": [code | {"node": 0, "findings": ["scalar"], "diagnosis": MARKUP_NAME}],
        "source": {"m:1": MARKUP_NAME},
    }
    records = blobs.encode_record(40, json.dumps(analysis).encode())
    records += blobs.encode_record(41, b"page-faults".ljust(32, b"\0") + bytes(8))
    Path("code.blob").write_bytes(blobs.encode_blob([{}], [10_000], records=records))
    steps = """all("#code tr[tabindex]").find((row) => row.cells[0].textContent === "0").click();
      return ["#code p.note", "#code .assembly td.text", "#counters th:last-child"]
        .map((query) => all(query)[0].textContent);"""
    assert evaluate_in_page(steps, "--decode=code.blob") == [
        f"Diagnosis: {MARKUP_NAME}.",
        MARKUP_NAME,
        "page-faults",
    ]


def test_sweep_plots():
    sweep = [INPUTS_DIR / "matmul-dynamic.mlir", "--dim=all=4,8,16", "--baseline-schedule=none"]
    assert evaluate_in_page(
        """const counts = ["#sweep polyline", "#sweep circle", "#comparisons svg", "#differences"]
      .map((query) => all(query).length);
    all("#results tbody tr")[4].click();
    const title = all("h1")[0].textContent;
    return [counts, title.includes("arg0=16x16"), all("#source tr").length > 3];""",
        *sweep,
        "--instrument-nodes",
        "--repeat=6",
    ) == [[2, 6, 3, 1], True, True]


def test_suite_plot_links_to_the_nodes_of_each_case():
    write_suite("old", {"<img src=x>": 100, "faster": 100, "same": 100})
    write_suite("new", {"<img src=x>": 103, "faster": 50, "same": 100, "added": 1})
    assert evaluate_in_page(
        """const links = all("#suite svg [role=link]");
    links[1].dispatchEvent(new Event("click"));
    return [links.map((link) => link.querySelector("text").textContent),
      all("#suite tbody tr").length, all("h1")[0].textContent.split(":")[0],
      all("#nodes").length];""",
        *("new", "--baseline=old", FAKE_CLOCK, "--instrument-nodes"),
        status=1,
    ) == [["<img src=x>", "faster"], 4, "faster", 1]


def test_sweep_leads_with_its_winner_and_a_heat_map():
    times = {("16", MARKUP_NAME): 300, ("16", "x"): 400, ("4", MARKUP_NAME): 900, ("4", "x"): 200}
    Path("sweep.blob").write_bytes(
        blobs.HEADER
        + b"".join(
            blobs.encode_result([[time]] * 6, contest=0, name=a + b, params={"a": a, "b": b})
            for (a, b), time in times.items()
        )
    )
    title, ranking, cells, image_count = evaluate_in_page(
        """const read = (query) => all(query).map((cell) => cell.textContent.split("\\u00a0")[0]);
    return [document.querySelector("h1").textContent, read("#ranking td:nth-child(3)"),
      read("#heat-map td"), all("img").length];""",
        "--decode",
        "sweep.blob",
    )
    assert (title, ranking) == ("Winner: 4x", ["200.0", "300.0", "400.0", "900.0"])
    assert (cells, image_count) == (["4", "900", "200", "16", "300", "400"], 0)


def test_crash_is_shown_in_the_title():
    assert "crashed" in evaluate_in_page(
        'return all("h1")[0].textContent;', INPUTS_DIR / "crashes.mlir", status=3
    )
