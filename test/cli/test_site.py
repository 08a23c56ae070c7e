"""The manual's reference, and its site."""

import functools
import runpy
import sys
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
import yaml

import t09_sim
from support.processes import ROOT, run


def test_the_reference_is_current():
    for path, page in runpy.run_path(ROOT / "docs/tools/reference.py")["make_pages"]().items():
        assert path.read_text() == page, "run ./t09 exec python docs/tools/reference.py"


def test_the_reference_names_the_fields_of_named_tuples_and_no_made_up_constructor():
    page = (ROOT / "docs/reference/python.md").read_text()
    assert "| fields | `name`, `points`, `condition` |" in page
    assert "*args" not in page


def test_the_citation_names_this_version():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] == t09_sim.__version__


@pytest.mark.slow
def test_the_site_builds_and_is_searched_without_a_network(tmp_path, page):
    run([sys.executable, "-m", "mkdocs", "build", "--site-dir", tmp_path], cwd=ROOT)
    handler, requests = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path), []
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        home = f"http://127.0.0.1:{server.server_port}"
        page.on("request", lambda request: requests.append(request.url))
        page.goto(home)
        page.wait_for_function("[...document.images].every(image => image.naturalWidth > 0)")
        page.get_by_role("link", name="the node", exact=True).click()
        assert "import rclpy" in page.inner_text("pre")
        page.get_by_placeholder("Search docs").fill("gantry")
        page.keyboard.press("Enter")
        page.wait_for_selector("#mkdocs-search-results a[href*='unitree.html']")
        server.shutdown()
    assert all(url.startswith(home) for url in requests)
