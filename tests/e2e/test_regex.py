"""Patterns on which plain backtracking never ends give Helm's answers, groups included."""
import os
import random

import pytest

COUNT = int(os.environ.get("REGEX_COUNT", 150))
CALLS = ["regexMatch $p $s", "regexFind $p $s", "regexFindAll $p $s -1", "regexSplit $p $s -1",
         'regexReplaceAll $p $s "<$1|$2|$3>"']
TEMPLATE = ("{{ range .Values.cases }}{{ $p := first . }}{{ $s := last . }}\n# {{ $p }} "
            + " ".join(f"{{{{ {call} | toJson }}}}" for call in CALLS) + "{{ end }}")


@pytest.fixture
def compare(hookrun, helm, make_chart):
    def run(cases):
        chart = make_chart(files={"templates/a.yaml": TEMPLATE}, values={"cases": cases})
        assert hookrun("template", chart).stdout.splitlines() == helm("template", chart).stdout.splitlines()

    return run


def test_nested_repeats_over_long_texts(compare):
    patterns = ["^(a+)+$", "(a+)+c|(a)(b)", "(a|aa)*c|b", "(a*)*c", "(a*|a*){30}c|(b)", "(.*)(.*)(.*)(.*)c|(a{3})",
                r"(\w+\s?)+!|(a{2,5}?b)", "(?:a?){40}a{40}c|a", "(?i)(A{1,20}){1,20}c|b$"]
    compare([[pattern, "a" * 500 + "b"] for pattern in patterns])


def random_pattern(rng, depth=0):
    """What is repeated always takes a character: Go and pcre2 disagree on the groups of an empty last turn."""
    if depth == 3 or rng.random() < 0.3:
        return rng.choice(["a", "b", "c", "é", "[ab]", "[^x]", "ab"])
    first, second = (random_pattern(rng, depth + 1) for _ in range(2))
    optional = rng.choice(["*", "?", "*?", "??", "{0,2}"])
    repeat = rng.choice(["+", "+?", "{2}", "{1,3}", "{2,}"])
    return rng.choice([first + second, f"({first}|{second})", f"({first}){repeat}", f"(?:{first}){optional}{second}",
                       f"{first}({second}){optional}", first + rng.choice(["$", r"\b", r"\B"])])


def test_random_patterns_after_a_hopeless_start(compare):
    """The x's use up the steps of the plain search, so the other one finds all the matches."""
    rng = random.Random(1)
    compare([[f"(?:x+)+y|(?:{random_pattern(rng)}){rng.choice(['', '', '?'])}",
              "x" * 20 + "".join(rng.choices("aaabbcé ", k=rng.randrange(20)))] for _ in range(COUNT)])
