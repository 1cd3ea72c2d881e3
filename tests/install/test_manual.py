"""The man pages and the completion say what the programs do, and no link of the manual is dead."""

import re

from installed import Installed, main

PROGRAMS = ["spvd", "spvctl", "spvd-load"]
EVERYWHERE = {"--help", "--usage", "--version"}
DEFAULT = r"^ +(--[a-z-]+)=(?:(?!^ +-)[^(])*\((\d[\w.]*)[;)]"
COMPLETE = """
source "$1" && shift
COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
[[ $(complete -p "$1") =~ -F\\ ([^ ]+) ]] && "${BASH_REMATCH[1]}"
printf '%s\\n' "${COMPREPLY[@]}"
"""


def options_in(text):
    return set(re.findall(r"--[a-z][a-z-]*", text)) - EVERYWHERE


def tags_in(roff):
    return re.findall(r"^\.TP\n\.[BIR]+ (.*)", roff, re.MULTILINE)


def anchors_in(markdown):
    headings = re.findall(r"^#+ (.*)", markdown, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


class Manual(Installed):
    maxDiff = None

    def page_path(self, program):
        return self.prefix / f"share/man/man1/{program}.1"

    def page(self, program):
        return self.page_path(program).read_text().replace("\\-", "-")

    def commands(self):
        return re.findall(r"^  ([a-z-]+) ", self.output("spvctl", "--help"), re.MULTILINE)

    def passes(self):
        self.addCleanup(self.attempt, "spvctl", "stop")
        shader = self.build / "shaders/particles.comp.spv"
        refusal = self.attempt("spvctl", "sites", shader, "--passes", "unheard-of").stderr
        return set(refusal.strip().split("the passes are ")[1].split(", "))

    def complete(self, *words):
        script = self.prefix / "share/bash-completion/completions" / words[0]
        return set(self.output("bash", "-c", COMPLETE, "bash", script, *words).split())

    def test_no_link_of_the_installed_manual_is_dead(self):
        links = [
            (page, page.parent / file if file else page, anchor)
            for page in (self.prefix / "share/doc/spvd").rglob("*.md")
            for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text())
        ]
        self.assertGreater(len(links), 50)
        dead = [
            f"{page.name}: {target.name}#{anchor}"
            for page, target, anchor in links
            if not target.exists() or (anchor and anchor not in anchors_in(target.read_text()))
        ]
        self.assertEqual(dead, [])

    def test_the_pages_are_well_formed(self):
        for program in PROGRAMS:
            self.output("groff", "-man", "-ww", "-z", self.page_path(program))

    def test_the_pages_have_each_option_and_no_other(self):
        for program in ["spvd", "spvd-load"]:
            described = options_in(" ".join(tags_in(self.page(program))))
            self.assertEqual(described, options_in(self.output(program, "--help")), program)

    def test_the_page_of_spvctl_has_each_command_with_its_options(self):
        described = {}
        for part in re.findall(r"^\.SS (.*?)(?=^\.S[SH] )", self.page("spvctl"), re.M | re.S):
            name = part.split()[0]
            described[name] = options_in(" ".join([part.splitlines()[0], *tags_in(part)]))
            if shared := re.search(r"the options of\n\.BR (\w+)", part):
                described[name] |= described[shared[1]] - {"--output"}
        offered = {c: options_in(self.output("spvctl", c, "--help")) for c in self.commands()}
        self.assertEqual(described, offered, "packaging/man/spvctl.1 differs from --help")

    def test_the_pages_give_the_same_defaults(self):
        compared = 0
        for words in [["spvd"], ["spvd-load"], ["spvctl", "run"], ["spvctl", "instrument"]]:
            entries = self.page(words[0]).split(".TP\n")
            usage = self.output(*words, "--help")
            for option, default in re.findall(DEFAULT, usage, re.M):
                entry = next(e for e in entries if e.startswith(f".BI {option} "))
                self.assertRegex(entry, rf"\({re.escape(default)}[;)]")
                compared += 1
        self.assertGreater(compared, 10)

    def test_each_pass_is_described_and_completed(self):
        passes = self.passes()
        section = self.page("spvctl").split(".SH PASSES")[1].split(".SH ")[0]
        self.assertEqual(set(tags_in(section)), passes, "see packaging/man/spvctl.1")
        self.assertEqual(self.complete("spvctl", "run", "--passes", ""), passes | {"default"})

    def test_commands_and_options_are_completed(self):
        self.assertEqual(self.complete("spvctl", "") - EVERYWHERE, set(self.commands()))
        for words in [["spvd"], ["spvd-load"], *(["spvctl", c] for c in self.commands())]:
            offered = self.complete(*words, "--") - EVERYWHERE
            self.assertEqual(offered, options_in(self.output(*words, "--help")), words)
            for option in offered:
                complaint = self.attempt(*words, option, "--help", "--unheard-of").stderr
                self.assertNotIn(f"'{option}'", complaint)

    def test_values_are_completed(self):
        self.addCleanup(self.attempt, "spvctl", "stop")
        self.assertEqual(self.complete("spvctl", "run", "--passes", "index,bo"), {"index,bounds"})
        self.assertEqual(self.complete("spvd-load", "--validate", "=", "st"), {"strict"})
        self.assertIn("spvd-load", self.complete("spvctl", "run", "--", "spvd-l"))
        self.assertEqual(self.complete("spvctl", "run", "--", "game", "--pa"), set())
        shader = self.build / "shaders/particles.comp.spv"
        for option, count in [("--robust", 8), ("--validate", 3)]:
            values = self.complete("spvctl", "sites", option, "")
            self.assertEqual(len(values), count)
            for value in values:
                self.output("spvctl", "sites", shader, option, value)


if __name__ == "__main__":
    main()
