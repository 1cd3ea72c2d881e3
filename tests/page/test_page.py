"""The page of `spvctl report --format html`, in Chromium."""

import json
import os
import shutil
import tempfile
import unittest
from pathlib import Path

from faulty_shader import LOCAL, NAN, OVERRUN, RACE, SOURCE, build, line_of, spvctl
from harness import OLD_LAVAPIPE, Box, skip
from processes import wait_until

try:
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service
    from selenium.webdriver.common.by import By
except ImportError:
    skip("Selenium is not installed")

QUIET = [
    "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
    "--disable-background-networking", "--disable-component-update", "--window-size=1200,800",
]  # fmt: skip
MARKUP = "</script><!-- <script><img src=x onerror=\"document.title='owned'\"> &lt;"
LINE_ABOVE = """
let row = arguments[0];
while (!row.matches(".line")) row = row.previousElementSibling;
return Number(row.firstChild.textContent);
"""


def start_browser(folder):
    browser, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not browser or not driver:
        skip("chromium and chromedriver are not installed")
    options = webdriver.ChromeOptions()
    options.binary_location = browser
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    for argument in [*QUIET, *as_root, f"--user-data-dir={folder}/profile"]:
        options.add_argument(argument)
    return webdriver.Chrome(service=Service(driver), options=options)


class Page(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = cls.enterClassContext(tempfile.TemporaryDirectory(prefix="spvd-page-", dir="/tmp"))
        cls.box = Box(Path(folder))
        cls.addClassCleanup(cls.box.stop_daemon)
        cls.box.start_daemon()
        cls.browser = start_browser(folder)
        cls.addClassCleanup(cls.browser.quit)
        cls.fault, cls.summary = cls.box.run(f"{build(cls.box)} {LOCAL}", env={}).records

    def open(self, *records, options=()):
        (self.box.folder / "made").write_text("".join(json.dumps(r) + "\n" for r in records))
        page = self.box.folder / "page.html"
        page.write_text(spvctl(self.box, "report", "made", "--format", "html", *options).stdout)
        self.browser.get(page.as_uri())

    def tearDown(self):
        """An error in the script, or anything that the page's policy had to block, is logged."""
        self.assertEqual(self.browser.get_log("browser"), [])
        self.assertEqual(self.script("return performance.getEntriesByType('resource')"), [])

    def script(self, code, *arguments):
        return self.browser.execute_script(code, *arguments)

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.script(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector
        )

    def lines_of(self, selector):
        return [self.script(LINE_ABOVE, card) for card in self.all(selector)]

    def click(self, selector):
        self.all(selector)[0].click()

    def test_faults_stand_in_the_source_that_the_module_embeds(self):
        scenario = f"{build(self.box)} {LOCAL} {OVERRUN} {NAN} {RACE}"
        outcome = self.box.run(scenario, "--passes", "default,nan,race", env={})
        (self.box.folder / "faulty.comp").write_text("// Edited since.\n" * 40)
        entries = spvctl(self.box, "ls").stdout.count("\n")
        self.open(*outcome.records)
        self.assertEqual(spvctl(self.box, "ls").stdout.count("\n"), entries)
        self.assertEqual(self.texts("section > .line code"), SOURCE.splitlines())
        race = [] if OLD_LAVAPIPE in outcome.stderr else ["write", "read"]
        marked = sorted(self.lines_of(".cause") + self.lines_of(".echo"))
        self.assertEqual(marked, [line_of(m) for m in ["local", "overrun", "made", "out", *race]])
        self.assertIn("read of `table[9]` is out of bounds", self.all(".cause")[0].text)
        self.assertIn("index 9, where the length is 4", self.all(".cause")[0].text)

        self.click(".cause > button")
        self.assertIn("// out", self.browser.switch_to.active_element.text)
        self.click(".echo button")
        self.assertIn("a NaN is made here", self.browser.switch_to.active_element.text)

    def test_without_its_module_the_file_serves_if_it_still_fits(self):
        (self.box.folder / "src").mkdir()
        file = self.box.folder / "src/faulty.comp"
        fault = {**self.fault, "hash": "0" * 16}
        long = SOURCE + "// Filler.\n" * 200
        file.write_bytes(long.replace("\n", "\r\n").encode() + b"// Latin-1: \xe9")
        self.open(fault, self.summary, options=["--source-dir", "src"])
        self.assertIn("from the file", self.texts("h2")[0])
        self.assertLess(len(self.all(".line")), 30)
        while self.all(".fold"):
            self.click(".fold")
        self.assertEqual(self.texts(".line code"), [*long.splitlines(), "// Latin-1: \ufffd"])

        file.write_text("\n" + SOURCE)
        for _ in ("moved", "a pipe"):
            self.open(fault, self.summary, options=["--source-dir", "src"])
            self.assertEqual(
                [t.strip() for t in self.texts(".line code")], [fault["source"].strip()]
            )
            file.unlink()
            os.mkfifo(file)

    def test_stacks_commands_and_what_went_unchecked(self):
        stripped = self.box.run("lines layer-lines.comp.stripped 0 9", env={}).records[0]
        frames = [
            {"object": "/game", "address": "0x10", "function": "draw", "file": "a.c", "line": 12},
            {"object": "/lib/libengine.so", "address": "0x1234"},
        ]
        stripped |= {"stacks": [{"what": "recorded", "frames": frames}], "instructions": ["OpNop"]}
        command = {"kind": "index-bounds", "value": 9, "limit": 6, "severity": "error"}
        skipped = self.box.run("named-clean", "--skip", "compute", env={}).records
        self.open(stripped, {**stripped, "resource": "lights"}, command, *skipped)
        shader, commands = (section.text for section in self.all("section"))
        self.assertIn(f"spvctl show {stripped['hash']} --disassemble", shader)
        self.assertIn("OpNop", shader)
        self.assertIn("recorded at\ndraw a.c:12\n/lib/libengine.so+0x1234", shader)
        self.assertIn("it needs 9, with 6 bound", commands)
        self.assertRegex(self.all("#unchecked")[0].text, "1 shader: .*--skip")
        self.click(".cause summary")
        wait_until(lambda: "lights" in self.texts(".cause details dd"), "the details are filled")

    def test_filters(self):
        warning = {**self.fault, "severity": "warning", "line": 3, "source": "", "labels": "Bloom"}
        other = {**self.fault, "kind": "arithmetic", "what": "shift", "line": 5, "source": ""}
        self.open(self.fault, warning, other, self.summary)
        local = line_of("local")
        for box, lines in [
            ("warning", [3]),
            ("error", [3, 5, local]),
            ("local-bounds", [3, local]),
            ("warning", [local]),
            ("error", [3, local]),
        ]:
            self.click(f"input[value={box}]")
            self.assertEqual(self.lines_of(".cause"), lines, box)
        self.all("#search")[0].send_keys("bloom")
        self.assertEqual(self.lines_of(".cause"), [3])
        self.all("#search")[0].send_keys("x")
        self.assertEqual(self.texts("#status"), ["No fault fits the filters."])

    def test_text_stays_text(self):
        source = SOURCE.replace("// local", f"// {MARKUP}")
        fault, summary = self.box.run(f"{build(self.box, source)} {LOCAL}", env={}).records
        stack = {"what": MARKUP, "frames": [{"function": MARKUP, "file": MARKUP, "line": 1}]}
        fields = ("kind", "text", "file", "source", "path", "resource", "hash", MARKUP)
        hostile = {**fault, **dict.fromkeys(fields, MARKUP), "stacks": [stack]}
        self.open(
            fault,
            {**hostile, "instructions": [f"{MARKUP} \u202e"]},
            {**summary, "reasons": [{"shaders": 1, "reason": MARKUP}]},
        )
        self.assertEqual(self.browser.title, "spvd: 2 errors and 0 warnings, from 2 causes")
        self.assertEqual((len(self.all("img")), len(self.all("script"))), (0, 2))
        for selector in [".line", "h2", "h3", "dt", "dd", "h4", ".frames", "pre", "li", "label"]:
            self.assertIn(MARKUP, "".join(self.texts(selector)), selector)
        self.assertEqual(self.texts(".instructions"), [f"{MARKUP} \\u202e"])
        self.assertIn(source.splitlines()[line_of("local") - 1], self.texts(".line code"))

    def test_ten_thousand_faults(self):
        """The time of the page follows the count of its elements, which is the same on any host."""
        (self.box.folder / "large.comp").write_text("".join(f"a[{n}];\n" for n in range(50000)))
        faults = [
            {**self.fault, "file": "large.comp", "line": 10 * n + 1, "source": f"a[{10 * n}];"}
            for n in range(5000)
        ]
        faults += [{**faults[0], "resource": f"buffer {n}"} for n in range(4999)]
        self.open(*faults, {**faults[4999], "severity": "warning"}, self.summary)
        self.assertEqual(self.texts("#status"), ["10,000 faults from 5,001 causes"])
        self.click(".cause summary")
        self.assertLess(self.script("return document.querySelectorAll('*').length"), 10000)
        self.click("#more")
        self.assertEqual(len(self.texts(".cause")), 200)
        self.click("input[value=warning]")
        self.assertEqual(self.lines_of(".cause"), [49991])

    def test_a_clean_run(self):
        self.open(*self.box.run("clean", env={}).records)
        self.assertEqual(self.all("main")[0].text, "No fault was reported.")
        self.assertIn("1 of 1 shader instrumented", self.all("header")[0].text)


unittest.main()
