"""The report states the library's own numbers, and works in a browser."""

import html
import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
import xgboost

from swiftshap.cli.report import _figures, _findings
from tests.cli.support import FEATURES, assert_close, contributions, make_table, train_lightgbm

#: The page shows three digits, and embeds seven.
SHOWN, EMBEDDED = 5e-3, 1e-5
MARKUP = '</script><!--<img src=x onerror="document.title=1">'
#: Opens the report in a frame, uses it as a reader would, and writes down what it showed.
DRIVER = """<iframe src="report.html"></iframe><pre></pre><script>
onload = () => {
  const page = frames[0].document;
  const texts = (selector) => [...page.querySelectorAll(selector)].map((each) => each.textContent);
  const set = (id, value, event) => {
    page.getElementById(id).value = value;
    page.getElementById(id).dispatchEvent(new Event(event));
    const [row] = texts("#row option:checked");
    return { row, labels: texts("#waterfall th"), numbers: texts("#waterfall .number") };
  };
  document.querySelector("pre").textContent = JSON.stringify({
    picked: set("row", "17", "change"),
    highest: set("order", "highest", "change"),
    found: set("search", "KEY 123", "input"),
    options: texts("#row option"),
    importance: texts("#importance th"),
    images: [...page.images].map((image) => image.naturalWidth),
    requests: frames[0].performance.getEntriesByType("resource").map((each) => each.name),
  });
};
</script>"""


@pytest.fixture
def no_plots(monkeypatch):
    """Drawing takes seconds. The manual's commands and the browser's test draw for real."""
    monkeypatch.setattr(_figures, "_image", lambda *_: "")


def embedded_rows(page):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])["rows"]


def bars(page, section):
    text = re.search(rf'<section id="{section}">.*?</section>', page, re.DOTALL)[0]
    lines = re.findall(r'<th scope="row">(.*?)</th><td class="number">(.*?)<', text)
    return {html.unescape(name): float(size) for name, size in lines}


def report(run, options=""):
    run(f"report model data.csv -o report.html {options}")
    return Path("report.html").read_text(encoding="utf-8")


def write_marked_up_files():
    """XGBoost's trees, since LightGBM refuses such names. Returns the values and interactions."""
    X, y = make_table(labels=("<b>a", "</script>", "$x$ & y"))
    names = ["age & $x$", "净收入", "region"]
    matrix = xgboost.DMatrix(X.set_axis(names, axis=1), y, enable_categorical=True, nthread=1)
    booster = xgboost.train({"nthread": 1, "max_depth": 3}, matrix, 5)
    # XGBoost does not train on names with "<", but a file can hold them.
    saved = booster.save_raw("json").replace(b'"region"', json.dumps(MARKUP).encode())
    Path("model").write_bytes(saved)
    table = X.set_axis([*names[:2], MARKUP], axis=1)
    table.assign(key=[f"<i>key {row + 1}" for row in X.index]).to_csv("data.csv", index=False)
    return booster.predict(matrix, pred_contribs=True), booster.predict(
        matrix, pred_interactions=True
    )


@pytest.mark.usefixtures("small_batches", "no_plots")
def test_importance_covers_all_rows_and_the_picker_a_stated_sample(run, loans, monkeypatch):
    monkeypatch.setattr(_findings, "SAMPLE_ROWS", 50)
    page = report(run, "--rows 20 --keep age")

    importance = [bars(page, "importance")[name] for name in FEATURES]
    np.testing.assert_allclose(importance, np.abs(loans.expected[:, :3]).mean(0), rtol=SHOWN)
    assert "embeds 20 of the 200 data rows" in page
    rows = embedded_rows(page)
    assert len({row["number"] for row in rows}) == 20
    assert rows[0]["number"] < 64 < 128 < rows[-1]["number"]
    for row in rows:
        values = [size for _, _, size in sorted(row["steps"])]
        assert_close([*values, row["base"]], loans.expected[row["number"] - 1], EMBEDDED)
        assert row["key"] == str(loans.X["age"][row["number"] - 1])
    assert report(run, "--rows 20 --keep age") == page
    assert embedded_rows(report(run, "--rows 0")) == []


@pytest.mark.usefixtures("no_plots")
def test_class_chooses_the_output(run, fail):
    X, y = make_table()
    booster = train_lightgbm(X, y.astype(int) % 3, objective="multiclass", num_class=3)
    X.to_csv("data.csv", index=False)
    scores = contributions(booster, X).reshape(-1, 3, 4).sum(axis=2)

    for option, output in [("", 0), ("--class 2", 2)]:
        rows = embedded_rows(report(run, option))
        assert_close([row["output"] for row in rows], scores[:, output], EMBEDDED)
    assert "'0', '1', '2'" in fail("report model data.csv -o report.html --class 3")


@pytest.mark.usefixtures("no_plots")
def test_background_and_offset_reach_the_report(run, loans):
    loans.X.assign(exposure=2.5).to_csv("data.csv", index=False)
    rows = embedded_rows(report(run, "--background data.csv --offset exposure"))
    assert_close([row["base"] for row in rows], loans.expected.sum(axis=1).mean() + 2.5, EMBEDDED)


@pytest.mark.usefixtures("no_plots")
def test_names_are_escaped_and_interactions_are_xgboosts(run):
    _, interactions = write_marked_up_files()
    page = report(run, "--keep key")

    assert not re.search("<img|<b>|<i>|<!--", page)
    assert page.count("</script>") == 2
    size = bars(page, "interactions")[f"净收入 \N{MULTIPLICATION SIGN} {MARKUP}"]
    assert size == pytest.approx(2 * np.abs(interactions[:, 1, 2]).mean(), rel=SHOWN)


@pytest.mark.browser
def test_picker_works_and_nothing_is_requested(run, tmp_path):
    expected, _ = write_marked_up_files()
    report(run, "--keep key")
    Path("driver.html").write_text(DRIVER)
    flags = "--headless --no-sandbox --disable-background-networking --enable-logging=stderr"
    flags += " --allow-file-access-from-files --user-data-dir=profile --dump-dom"
    browser = subprocess.run(
        ["chromium", *flags.split(), (tmp_path / "driver.html").as_uri()],
        capture_output=True,
        encoding="utf-8",
        check=True,
        timeout=120,
    )
    seen = json.loads(html.unescape(re.search("<pre>(.*?)</pre>", browser.stdout)[1]))

    # Several rows share the highest output, so the page may show any of them.
    highest = int(re.match(r"Row (\d+)", seen["highest"]["row"])[1]) - 1
    assert expected[highest].sum() == pytest.approx(expected.sum(1).max())
    for view, row in [("picked", 16), ("highest", highest), ("found", 122)]:
        *values, base = expected[row]
        numbers = [base, *sorted(values, key=abs, reverse=True), expected[row].sum()]
        assert_close(seen[view]["numbers"], numbers, SHOWN)
    assert any(label.startswith(f"{MARKUP} = ") for label in seen["picked"]["labels"])
    assert MARKUP in seen["importance"]
    assert [option.split(":")[0] for option in seen["options"]] == ["Row 123 (<i>key 123)"]
    assert len(seen["images"]) == 4
    assert all(seen["images"])
    assert seen["requests"] == []
    # A script's error, or a request that the page's policy blocked, would be logged.
    assert ":CONSOLE" not in browser.stderr
