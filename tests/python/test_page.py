"""The HTML report, in a real browser."""

import gzip
import json
import pickle
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

import stepcast

ROOT = Path(__file__).parents[2]
TRACE = ROOT / "configs/validation/changes/h200.phi3.json.xz"
GPT2 = ROOT / "examples/transformers/gpt2.json"
MLP = ROOT / "examples/captures/mlp.json.gz"
ODD_NAME = "</div></script><img src=x onerror=alert(1)>{{ title }}&amp;"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def shown(browser, script):
    """Runs a command, and opens its page. No page may fail, or ask for any other file."""
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("dialog", lambda dialog: faults.append(dialog.message) or dialog.dismiss())
    page.on("request", lambda asked: asked.url.endswith("/r.html") or faults.append(asked.url))

    def show(*words):
        done = script.stepcast(*words, "-o", "r.html")
        assert done.returncode == 0, done.stderr
        page.goto((script.folder / "r.html").as_uri())
        return page

    yield show
    assert not faults


def write_trace(path, kernels, name="aten::mul"):
    events = []
    for step in range(2):
        start = step * (kernels * 20 + 100)
        events.append((start, kernels * 20 + 50, "user_annotation", f"ProfilerStep#{step}", {}))
        for i in range(kernels):
            at, link = start + 20 * i + 1, {"correlation": step * kernels + i + 1}
            events += [
                (at, 18, "python_function", f"nn.Module: {name}_0", {}),
                (at + 1, 16, "cpu_op", name, {}),
                (at + 2, 5, "cuda_runtime", "cudaLaunchKernel", link),
                (at + 9, 5 + i % 7, "kernel", name, {**link, "device": 0, "stream": 7}),
            ]
    keys = ("ts", "dur", "cat", "name", "args")
    listed = [dict(zip(keys, each, strict=True), ph="X", pid=1, tid=1) for each in events]
    path.write_bytes(gzip.compress(json.dumps({"traceEvents": listed}).encode()))
    return path


def test_a_traces_page_leads_with_the_finding_and_the_advice(shown):
    page = shown("predict", TRACE)
    assert "a step takes 13" in page.inner_text("h1")
    sections = ["Advice", "Timeline", "Modules and lines", "Memory", "Kernels", "Notes"]
    assert page.locator("h2").all_inner_texts() == sections
    assert page.locator("tbody td").first.inner_text() == "1. fuse"
    assert page.locator("polygon").count() == 2 and page.locator("circle").count() > 5

    page.set_viewport_size({"width": 800, "height": 600})
    assert page.evaluate("document.documentElement.scrollWidth") <= 800
    rows = page.locator(".tree tr:visible")
    before = rows.count()
    page.locator(".tree [aria-expanded=true]").first.click()
    assert rows.count() < before
    assert page.pdf().startswith(b"%PDF")


def test_the_timeline_has_the_forecast_over_the_measurement_and_zooms(shown):
    page = shown("compare", MLP)
    titles = "timelines[0].rows.filter(row => row.isTitle).map(row => row.name)"
    assert page.evaluate(titles) == ["Forecast", "Measured"]
    canvas = page.locator("canvas")
    whole = canvas.screenshot()
    page.click("text=Zoom in")
    assert page.evaluate("timelines[0].whole / timelines[0].length") == 2
    assert canvas.screenshot() != whole
    page.click("text=Whole step")
    assert canvas.screenshot() == whole


@pytest.mark.parametrize(
    "words, finding",
    [
        (("advise", GPT2), "A step takes"),
        (("sweep", GPT2, "--vary", "gpu=a100,h100"), "h100"),
        (("plan", GPT2, "--gpus", 8, "--global-batch", 64), "The fastest that fits"),
        (("diff", TRACE, TRACE.with_name("h200.phi3-recompute.json.xz")), "longer"),
    ],
)
def test_each_command_has_a_page(shown, words, finding):
    page = shown(*words)
    assert finding in page.inner_text("h1")
    assert page.locator("tbody tr").count() >= 2


def test_names_from_a_trace_stay_text(shown, tmp_path):
    page = shown("predict", write_trace(tmp_path / "<i>.json.gz", 20, ODD_NAME))
    assert page.locator("img, i").count() == 0
    assert ODD_NAME in page.inner_text(".tree") and "<i>.json.gz" in page.title()


def test_a_step_of_10000_kernels_takes_under_3_mb(shown, tmp_path):
    page = shown("predict", write_trace(tmp_path / "large.json.gz", 10_000))
    assert page.evaluate("timelines[0].rows.at(-1).events.length") >= 9_990
    assert (tmp_path / "r.html").stat().st_size < 3e6


def test_a_notebook_shows_the_page_of_the_forecast_that_it_holds(browser, tmp_path):
    config = Path(shutil.copy(GPT2, tmp_path))
    report = pickle.loads(pickle.dumps(stepcast.predict(config)))
    page = browser.new_page()
    page.set_content(report._repr_html_())
    assert "A step takes" in page.frame_locator("iframe").locator("h1").inner_text()
    config.write_text(json.dumps(json.loads(config.read_text()) | {"n_layer": 2}))
    with pytest.raises(stepcast.InputError, match="has changed since"):
        report.html()
