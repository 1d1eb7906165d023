"""The page in Chromium, with a clip as its camera."""

import os
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

from samples.render import Walk, render
from tests.helpers import EILEEN, HOPPER, program, until, who
from tests.site import serving

FLAGS = (
    "--use-fake-device-for-media-stream",
    "--allow-loopback-in-peer-connection",
    "--force-webrtc-ip-handling-policy=default_public_and_private_interfaces",
    "--disable-features=WebRtcHideLocalIpsWithMdns,MediaRouter",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-quic",
)
GREEN_PIXELS = """video => {
    const context = new OffscreenCanvas(640, 360).getContext("2d");
    context.drawImage(video, 0, 0, 640, 360);
    const data = context.getImageData(0, 0, 640, 360).data;
    return data.filter((_, i) => i % 4 == 0 && data[i] < 60 && data[i + 1] > 120).length;
}"""
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    folder = tmp_path_factory.mktemp("camera")
    clip = render(folder / "clip.mp4", [Walk("collins", 0, 2, 0.5, 0.52, 150, 160)], 2, (1280, 720))
    subprocess.run([program("ffmpeg"), "-v", "error", "-i", clip, folder / "clip.y4m"], check=True)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program("chromium"),
            chromium_sandbox=False if os.environ.get("CI") else os.geteuid() != 0,
            args=[*FLAGS, f"--use-file-for-fake-video-capture={folder / 'clip.y4m'}"],
        )


@pytest.fixture
def site(app):
    with serving(app) as site:
        yield site


@pytest.fixture
def page(browser, site):
    with browser.new_context(permissions=["camera"]) as context:
        page, faults, urls = context.new_page(), [], []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: urls.append(request.url))
        page.on("dialog", lambda dialog: dialog.accept())
        yield page
    assert not faults
    assert all(url.startswith(site.url) and site.token not in url.split("#")[0] for url in urls)


def test_the_browser_becomes_a_camera_and_sees_itself_named(site, page):
    page.goto(site.link)
    page.get_by_text("Use this device's camera").click()
    expect(page.locator("#feed")).to_contain_text(EILEEN)
    (lookout,) = site.watch.lookouts.values()
    assert lookout.size == (1280, 720)
    until(lambda: page.locator("video").evaluate(GREEN_PIXELS) > 300)
    page.get_by_text("Stop this device's camera").click()
    expect(page.locator("video")).to_have_count(0)
    assert site.token not in page.url


def test_without_the_link_the_page_asks_for_the_token(site, page):
    page.goto(site.url)
    page.get_by_label("Token").fill(site.token)
    page.get_by_role("button", name="Open").click()
    expect(page.locator("#about")).to_contain_text("1 enrolled")


def test_correcting_on_the_page(app, site, page, comings):
    name = "<img src=x onerror=fail()>"
    list(app.scan(comings))
    page.goto(site.link)
    page.get_by_role("link", name="Strangers").click()
    page.get_by_text("Came 4 times").click()
    page.get_by_placeholder("Who is this?").fill(name)
    page.get_by_text("Name and enrol").click()
    expect(page.locator("#regulars > *")).to_have_count(0)
    assert who(app.history()) == [EILEEN, name] * 4

    page.get_by_role("link", name="People").click()
    page.locator("#enrol").get_by_label("Name").fill(name)
    page.get_by_label("Photos").set_input_files(HOPPER)
    page.get_by_role("button", name="Enrol").click()
    expect(page.locator("#enrolled")).to_have_text("hopper.jpg: used")
    page.locator("#persons").get_by_text(name).click()
    page.get_by_text("Remove").last.click()
    expect(page.locator("#toast")).to_have_text("Removed the photo.")

    page.get_by_role("link", name="History").click()
    page.get_by_label("Person").fill(EILEEN)
    page.get_by_text("Search").click()
    expect(page.locator("#results > *")).to_have_count(4)
    page.locator("#results > *").first.click()
    expect(page.locator("#sheet")).to_contain_text("The match rests on this photo")
    page.get_by_text(f"That is not {EILEEN}").click()
    expect(page.locator("#toast")).to_contain_text("will not be called")
    assert app.corrections()[0].is_not == EILEEN
