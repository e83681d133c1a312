import shutil

import pytest

import weka_ppdm as ppdm
from tests.support import IRIS, require


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    require(program, "there is no Chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        yield driver.chromium.launch(
            executable_path=program, args=["--disable-gpu", "--disable-quic"]
        )


@pytest.fixture
def opened(browser, tmp_path):
    """Open a report at a phone's width, and check what must hold for every one."""
    context = browser.new_context(viewport={"width": 375, "height": 800}, offline=True)

    def open_report(html, audience="owner only"):
        path, page, requests, complaints = tmp_path / "report.html", context.new_page(), [], []
        path.write_text(html, encoding="utf-8")
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.goto(path.as_uri())
        assert complaints == []
        assert requests == [path.as_uri()]
        assert page.locator("script, img, iframe, [style], [onerror], [src]").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 375
        assert page.locator("svg:not([aria-label], [aria-hidden])").count() == 0
        assert audience in page.locator("body > :first-child").inner_text()
        links = page.eval_on_selector_all("a", "links => links.map(link => link.hash)")
        assert all(page.locator(link).count() == 1 for link in links)
        return page

    yield open_report
    context.close()


@pytest.fixture(scope="session")
def iris():
    return ppdm.read(IRIS)
