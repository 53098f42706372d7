"""Renders reports of real data in Chromium. Their pictures stay in pytest's folder, to look at."""

import shutil

import fuserec
import pytest
from fuserec.cli import main

pytestmark = pytest.mark.browser

FITS = {
    "films": "formats/ml-latest-small/ratings.csv --items formats/ml-latest-small/movies.csv "
    "--time-col timestamp",
    "shop": "--events online-retail/events.csv.gz --items online-retail/items.csv --label-col description "
    "--time-col timestamp --count-col count",
    "survey": "polis/ratings.csv.gz --items polis/items.csv --label-col text",
}
SCREENS = {"wide": {"width": 1280, "height": 800}, "narrow": {"width": 390, "height": 844}}
# Tables of scores and pictures may scroll sideways. Nothing else may leave its box or the screen.
OVERFLOWING = """[...document.querySelectorAll("html, body *:not(.scroll, .scroll *)")]
    .filter(box => box.clientWidth && box.scrollWidth > box.clientWidth + 1).map(box => box.outerHTML)"""


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.mark.parametrize("name", FITS)
def test_the_report_fits_wide_and_narrow_screens(name, browser, data_folder, tmp_path, monkeypatch):
    saved, report = tmp_path / f"{name}.fuserec", tmp_path / f"{name}.html"
    monkeypatch.chdir(data_folder)
    assert main(["fit", *FITS[name].split(), "-o", str(saved)]) == 0
    assert main(["report", str(saved), "-o", str(report)]) == 0
    labels = {" ".join(str(label).split()) for label in fuserec.load(saved).fitted_.codebook.items.labels}

    for screen, size in SCREENS.items():
        page = browser.new_page(viewport=size, offline=True)
        page.goto(report.as_uri())
        page.screenshot(path=tmp_path / f"{screen}.png", full_page=True)
        verdicts = [card.bounding_box() for card in page.locator(".verdict").all()]
        assert len(verdicts) == (1 if name == "shop" else 2)
        assert all(box["y"] + box["height"] <= size["height"] for box in verdicts)
        named = page.locator("bdi:visible").all_inner_texts()
        assert len(named) > 40 and {" ".join(text.split()) for text in named} <= labels
        assert page.locator(".reason").count() >= 10 and page.locator("img:visible").count() == 0

        for summary in page.locator("summary").all():
            summary.click()
        page.screenshot(path=tmp_path / f"{screen}-unfolded.png", full_page=True)
        assert page.evaluate(OVERFLOWING) == []
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
