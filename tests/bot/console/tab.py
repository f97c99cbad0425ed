"""A person at the console, who knows only what the page shows."""

import re
from pathlib import Path

from playwright.sync_api import expect


class Tab:
    def __init__(self, page):
        self.page = page
        self.main = page.locator(".stMain")

    def sees(self, *texts):
        for text in texts:
            expect(self.main).to_contain_text(text)
        self._settle()

    @property
    def text(self):
        """Folded parts included."""
        self._settle()
        return self.main.text_content()

    @property
    def pages(self):
        return self.page.get_by_test_id("stSidebarNavLink").locator("p").all_inner_texts()

    @property
    def table(self):
        """The last on the page."""
        rows = self.main.locator("table").last.locator("tr").all()
        return [row.locator("th, td").all_text_contents() for row in rows]

    @property
    def figures(self):
        labels, values = (self.page.get_by_test_id(f"stMetric{part}") for part in ("Label", "Value"))
        expect(values).to_have_count(8)
        return dict(zip(labels.all_inner_texts(), values.all_inner_texts(), strict=True))

    def go(self, title, showing=None):
        self.page.get_by_test_id("stSidebarNavLink").filter(has_text=title).click()
        self.sees(showing or title)

    def ask(self, question):
        self._settle()
        box = self.page.get_by_test_id("stChatInputTextArea")
        box.fill(question)
        box.press("Enter")

    def click(self, label):
        self._settle()
        self.page.get_by_role("button", name=re.compile(f"{label}$")).last.click()

    def type(self, label, text):
        box = self.page.get_by_role("textbox", name=label)
        box.fill(text)
        box.blur()

    def download(self, label):
        with self.page.expect_download() as download:
            self.click(label)
        return Path(download.value.path()).read_text("utf-8-sig")

    def _settle(self):
        expect(self.page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
