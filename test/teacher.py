"""A person at the teaching page, who knows only what it shows."""

import io
import time

import numpy as np
from PIL import Image
from playwright.sync_api import expect
from scipy import ndimage

PATIENCE = 180_000


class Teacher:
    def __init__(self, page):
        self.page = page

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def sees(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible(timeout=PATIENCE)

    def awaits(self, *stages):
        """Gives the one that has come."""
        selector = ", ".join(f"#teach[data-stage={stage}]" for stage in stages)
        return self.page.wait_for_selector(selector, timeout=PATIENCE).get_attribute("data-stage")

    def start(self):
        if self.awaits("home", "ready") == "home":
            self.button("Send the arm home").click()
        self.button("Start").click()
        self.awaits("recording")

    def end(self):
        self.button("End the take").click()
        return self.awaits("saved", "lost")

    def picture(self, camera="front"):
        """Its element, once that shows what the camera sees now."""
        image = self.page.locator(f"[data-camera={camera}]")
        self.page.wait_for_selector(f"#scene:not(.outdated) [data-camera={camera}][data-sight]")
        for _ in range(2):  # the first may have been begun before now
            sight = image.get_attribute("data-sight")
            expect(image).not_to_have_attribute("data-sight", sight, timeout=PATIENCE)
        return image

    def find(self, element, looks_right):
        """The middle of the largest patch whose red, green and blue (0 to 1) look right."""
        count, deadline = 0, time.monotonic() + PATIENCE / 1000
        while not count:  # a picture may be still to come, or grey for being old
            assert time.monotonic() < deadline, "it is not in the picture"
            pixels = np.array(Image.open(io.BytesIO(element.screenshot())).convert("RGB")) / 255
            patches, count = ndimage.label(looks_right(*pixels.transpose(2, 0, 1)))
        largest = 1 + np.bincount(patches.ravel())[1:].argmax()
        y, x = ndimage.center_of_mass(patches == largest)
        return {"x": x + 0.5, "y": y + 0.5}

    def point(self, tool, element, position, touch=False):
        """Returns once the hand has done it."""
        self.page.get_by_label(tool).check()
        doing = self.page.locator("#doing")
        before = doing.get_attribute("data-errands")
        (element.tap if touch else element.click)(position=position)
        self.page.wait_for_selector(
            f"#doing:not([data-errands='{before}']), #doing.bad, [data-stage=lost]",
            timeout=PATIENCE,
        )
        assert doing.get_attribute("class") != "bad", doing.text_content()

    def fits_its_window(self):
        return self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def duck_yellow(red, green, blue):
    return (red > 0.55) & (green > 0.7 * red) & (blue < 0.3 * red)
