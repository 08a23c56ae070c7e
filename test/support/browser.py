"""A real Chromium, whose page notes script errors, dialogs and requests to other hosts."""

import shutil

import pytest

_OURS = ("file:", "data:", "blob:", "http://127.0.0.1:")
_CONTRAST = """() => {
  const light = (color) => {
    const [r, g, b] = color.match(/[\\d.]+/g).map((it) => it / 255)
      .map((it) => (it <= 0.04045 ? it / 12.92 : ((it + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const page = light(getComputedStyle(document.body).backgroundColor);
  const ratios = [...document.querySelectorAll("main *")]
    .filter((it) => it.textContent.trim())
    .map((it) => light(getComputedStyle(it).color) / page);
  return Math.min(...ratios.map((it) => Math.max(it, 1 / it)));
}"""


def lowest_contrast(page):
    """Of any text against the page, as WCAG has it."""
    return page.evaluate(_CONTRAST)


@pytest.fixture
def page():
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium: sudo apt-get install chromium")
    # No name resolves, so nothing can leave this machine.
    flags = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=flags)
        opened = browser.new_page()
        opened.problems = []
        for event in ("pageerror", "dialog"):
            opened.on(event, lambda problem: opened.problems.append(problem))
        opened.on("request", lambda it: it.url.startswith(_OURS) or opened.problems.append(it))
        yield opened
        browser.close()
