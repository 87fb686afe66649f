"""Random templates and values, for comparing hookrun with Helm.

Expressions are built by type, so that most programs run to their end. Now and then a part has the wrong type, or the
finished text is damaged, so that the rest fail in every way that they can.
"""
import json
import random

STRINGS = [
    "", " ", "a", "b", "web", "Hello, World", "foo-bar_baz qux", "fooBarBAZ9x", "a,b,,c", " padded\t\n", "a\nb\n\nc",
    "x: y", "- z", "# no", "it's", 'say "hi"', "back\\slash", "<a href='x'>&=", "100%", "$1", "{{", "<no value>",
    "true", "no", "null", "~", "0", "7", "-3", "007", "0x1F", "1_000", "1.50", "1e3", "12:30", "2001-02-03", "1.2.3",
    "9223372036854775808", "/a/../b//c.tar.gz", "é", "ÄÖß ǆ", "日本語", "😀 ok", "\u00a0x\u2028", "\ufeff", "\x00\x7f",
    "\x1b[0m", "\r\n", "aGk=", "word " * 20,
]
CHARACTERS = "aabeExXZ0019   \n\t_--..,:/+=*&!|>'\"#%@`?[]{}\\éÉİß中\u0301\u0085\u200b"
INTEGERS = [0, 1, -1, 2, 3, 7, 10, 65, 255, -128, 1000000, 12345678, 2**31, 2**53 + 1, 2**63 - 1, -2**63]
FLOATS = [0.0, 0.5, -1.5, 2.0, 2.675, 0.1, 1e-7, 0.00012, 123456.789, 1e6, 1e20, 1e21, 1.7e308, 5e-324]
KEYS = ["a", "b", "c", "name", "B", "k10", "k9", "é"]
ODD_KEYS = ["", "a.b", "x y", "1", "true", "_"]

# What a signature can ask for, besides a type. Each is a list of expressions.
WORDS = {
    "count": "0 1 2 3 5 8 -1".split(),
    "key": [json.dumps(key, ensure_ascii=False) for key in KEYS],
    "kind": '"string" "map" "slice" "float64" "int" "int64" "bool" "invalid"'.split(),
    "pattern": r'"a" "" "^.*$" "[a-z]+" "(\\w)(\\w*)" "\\s*" "(?i)B|o" "\\d+?" "(?m)^" "\\pL" "x*" "\\b" "("'.split(),
    "replacement": '"" "-" "$1" "${1}x" "$1x" "[$0]" "$$" "$"'.split(),
    "version": '"1.2.3" "v1.20" "2.0.0-rc.1" "0.0.4+b7" "1" "1.20.3-gke.5" "x"'.split(),
    "constraint": '">=1.2" "^1" "~1.2.0" "<2.0.0-0" "1.x||>=2" ">=1.19-0" "!=1.2.3" "*"'.split(),
    "layout": ['"2006-01-02"', '"Mon Jan _2 15:04:05 MST"', '"3:04PM -07:00"', '"06/1/2 .000 Z0700"'],
    "url": '"https://u:p@h:1/a%20b?q=1#f" "/x" "mailto:a@b" "//h" "%zz"'.split(),
    "zone": ['"UTC"'],
}

# For each type, the calls that give it. What is in <> is filled in. Maps are copied before they are changed, since a
# map that holds itself crashes Helm, and nothing depends on chance, the clock or the order of a Go map.
# `slice` gets an end only on a list with no spare capacity: Go would read into that, where hookrun refuses.
CALLS = {
    "string": """
        upper <string>; lower <string>; title <string>; untitle <string>; swapcase <string>; trim <string>
        camelcase <string>; snakecase <string>; kebabcase <string>; initials <string>; nospace <string>
        trimAll <string> <string>; trimPrefix <string> <string>; trimSuffix <string> <string>
        trunc <count> <string>; substr <count> <count> <string>; abbrev <count> <string>
        abbrevboth <count> <count> <string>; wrap <count> <string>; wrapWith <count> <string> <string>
        repeat <count> <string>; indent <count> <string>; nindent <count> <string>; replace <string> <string> <string>
        plural <string> <string> <count>; quote <any>; quote <any> <any>; squote <any>; cat <any> <any> <any>
        toString <any>; join <string> <list>; seq <count> <count>; typeOf <any>; kindOf <any>; get <map> <key> | print
        print <any> <any> <any>; println <any> <any>; html <any>; js <any> <any>; urlquery <any> <any>
        printf <format> <any>; printf <format> <int> <float>; printf <format> <float> <string>; printf <string> <any>
        printf <format> <count> <any> <any>; printf <format> <string>; printf <format> <int>; printf <format> <float>
        b64enc <string>; b64dec <string>; b32enc <string>; b32dec <string>; sha1sum <string>; sha256sum <string>
        sha512sum <string>; adler32sum <string>; base <string>; dir <string>; ext <string>; clean <string>
        toYaml <any>; toYaml <map>; toYamlPretty <any>; toJson <any>; toPrettyJson <any>; toRawJson <any>; toToml <map>
        regexFind <pattern> <string>; regexQuoteMeta <string>; regexReplaceAll <pattern> <string> <replacement>
        regexReplaceAllLiteral <pattern> <string> <replacement>; (semver <version>).Prerelease
        dateInZone <layout> 1700000000 <zone>; duration <count>; urlParse <url> | urlJoin
        mustToJson <any>; mustToYaml <any>; mustRegexFind <string> <string>; osBase <string>; trimall <string> <string>
        toDate "2006-01-02" <string> | date <layout>; durationRound <string>; semver <string> | toString
        include "shown" <any>; tpl <template> <any>; tpl <string> <any>
    """,
    "int": """
        len <string>; len <list>; len <map>; int <any>; atoi <string>; int64 <any>; add <any> <int>; add1 <int>
        sub <int> <any>; mul <int> <int>; div <int> <int>; mod <int> <int>; max <any> <int>; min <int> <any>
        toDecimal <any>; index <string> <count>; (semver <version>).Minor
    """,
    "float": """
        float64 <any>; ceil <any>; floor <float>; round <float> <count>; addf <float> <int>; subf <float> <float>
        mulf <float> <count>; divf <float> <float>; maxf <float> <any>; minf <float> <int>; add1f <float>
    """,
    "bool": """
        not <any>; empty <any>; all <any> <any>; any <any> <any>; eq <string> <string> <string>; eq <int> <int>
        eq <any> <any>; ne <float> <float>; ne <any> nil; lt <int> <int>; le <float> <float>; gt <string> <string>
        ge <int> <int>; contains <string> <string>; hasPrefix <string> <string>; hasSuffix <string> <string>
        has <any> <list>; hasKey <map> <key>; deepEqual <any> <any>; kindIs <kind> <any>; typeIs <kind> <any>
        regexMatch <pattern> <string>; semverCompare <constraint> <version>; isAbs <string>
        semverCompare <string> <version>; (semver <version>).LessThan (semver <version>); mustHas <any> <any>
    """,
    "list": """
        list; list <any> <any> <any>; tuple <string> <string>; append <list> <any>; prepend <list> <any>
        concat <list> <list>; rest <list>; initial <list>; reverse <list>; uniq <list>; compact <list>
        without <list> <any>; slice <list> <count>; chunk 2 <list>; sortAlpha <list>
        slice (list <any> <any> <any>) 0 <count>
        toStrings <list>; until <count>; untilStep <count> <count> <count>; splitList <string> <string>
        keys <map> | sortAlpha; pluck <key> <map> <map>; regexFindAll <pattern> <string> <count>
        regexSplit <pattern> <string> <count>; toJson <list> | fromJsonArray; toYaml <list> | fromYamlArray
        mustAppend <any> <any>; mustUniq <any>; mustSlice <any> <any>; mustCompact <any>; fromYamlArray <string>
    """,
    "map": """
        dict; dict <key> <any>; dict <key> <any> <string> <any>; dict <any> <any> <key>; pick <map> <key> <key>
        omit <map> <key>; set (deepCopy <map>) <key> <any>; unset (deepCopy <map>) <key>
        merge (deepCopy <map>) (deepCopy <map>); mergeOverwrite (deepCopy <map>) (deepCopy <map>)
        split <string> <string> | toJson | fromJson; toYaml <map> | fromYaml; toJson <map> | fromJson
        toToml <map> | fromToml; urlParse <url>
    """,
    "any": """
        and <any> <any>; or <any> <any> <any>; default <any> <any>; coalesce <any> <any>; ternary <any> <any> <bool>
        first <list>; last <list>; index <map> <key>; index <list> <count>; get <map> <key>; dig <key> <key> <any> <map>
        required "needed" <any>; split <string> <string>; splitn <string> <count> <string>; fromYaml <string>
        fromJson <string>; mustFromJson <string>; mustFirst <any>; deepCopy <any>; (<map>).a; (<map>).b.c
    """,
}
SIGNATURES = {kind: [call.strip() for call in text.replace("\n", ";").split(";") if call.strip()]
              for kind, text in CALLS.items()}
TYPES = [kind for kind in CALLS if kind != "any"]

ODD_LITERALS = {
    "string": ["`raw\\n`", '"\\xff\\303"', '"\\u00e9\\U0001F600\\a"'],
    "int": ["'a'", "'\\n'", "'é'", "0x1e", "0o17", "017", "0b101", "1_000", "+4", "-0"],
    "float": [".5", "1.", "1e3", "0x1p-2", "-0x1e", "1E+2", "-0.0"],
}
DAMAGE = ["{{", "}}", "(", ")", "|", ".", "$", '"', "'", "`", "-", " ", "\n", ",", ":=", "=", "/*", "é", "#", "\\",
          " nil ", " if ", " $x ", ".a", "{{end}}", "{{else}}", "{{break}}", "{{else if 1}}", '{{define "shown"}}']


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.variables = []
        self.loops = 0

    def pick(self, choices):
        return self.random.choice(choices)

    def chance(self, probability):
        return self.random.random() < probability

    def data(self, kind, depth=2):
        if kind == "any":
            kind = self.pick([*TYPES, "nil"] if depth else ["string", "string", "int", "float", "bool", "nil"])
        if kind == "list":
            return [self.data("any", depth - 1) for _ in range(self.random.randrange(5))]
        if kind == "map":
            return {self.pick(KEYS * 2 + ODD_KEYS): self.data("any", depth - 1)
                    for _ in range(self.random.randrange(6))}
        if kind == "string" and self.chance(0.4):
            return "".join(self.pick(STRINGS if self.chance(0.3) else CHARACTERS) for _ in range(self.pick([2, 3, 7])))
        if kind == "float" and self.chance(0.4):
            return float(f"{self.random.uniform(-10, 10):.{self.pick([1, 3, 17])}f}e{self.random.randint(-9, 23)}")
        if kind == "int" and self.chance(0.2):
            return self.random.randrange(-2**63, 2**63) >> self.random.randrange(64)
        return self.pick({"string": STRINGS, "int": INTEGERS, "float": FLOATS, "bool": [True, False],
                          "nil": [None]}[kind])

    def values(self):
        """The text of a values file, with string0, string1, list0 and so on."""
        values = {f"{kind}{index}": self.data(kind) for kind in CALLS for index in range(2)}
        return "".join(f"{key}: {quote(value)}\n" for key, value in values.items())

    def format(self):
        def directive():
            flags = "".join(flag for flag in "+-# 0" if self.chance(0.15))
            index = self.pick(["[1]", "[2]", "[9]", "[x]"]) if self.chance(0.05) else ""
            width = self.pick(["", "", "", "", "1", "6", "12", "*"])
            precision = self.pick(["", "", "", "", "", ".", ".0", ".2", ".9", ".*"])
            return f"%{flags}{width}{precision}{index}{self.pick('vvvvsssddqqffgGeExXobOcUtT%z')}"

        return quote(self.pick(["", "=", "é "]).join(directive() for _ in range(self.pick([1, 1, 2]))))

    def leaf(self, kind):
        known = [name for name, its_kind in self.variables if kind in (its_kind, "any")]
        if known and self.chance(0.3):
            return self.pick(known)
        if kind == "any" and self.chance(0.3):
            return self.pick(["nil", "$.Values.missing", "$.Values.any0", "$.Values.any1", "$.Values.map0.a",
                              "$.Values.map1.b", "$.Chart.Name", "$.Capabilities.KubeVersion.Major"])
        if kind == "any":
            kind = self.pick(TYPES)
        if kind in ("list", "map") or self.chance(0.1 if kind == "int" else 0.4):
            return f"$.Values.{kind}{self.pick('01')}"
        if kind in ODD_LITERALS and self.chance(0.15):
            return self.pick(ODD_LITERALS[kind])
        return quote(self.data(kind))

    def operand(self, kind, depth):
        if self.chance(0.01):
            kind = "any" if kind != "count" else "string"
        if kind in WORDS:
            return self.pick(WORDS[kind])
        if kind == "format":
            return self.format()
        if kind == "template":
            return quote(self.pick(["{{ . }}", "{{ .a }}", '{{ include "shown" . }}', "{{ toJson . }}", "{{ . ",
                                    '{{ define "shown" }}own{{ end }}{{ template "shown" }}']))
        if depth <= 0 or self.chance(0.55):
            return self.leaf(kind)
        return f"({self.call(kind, depth - 1)})"

    def call(self, kind, depth):
        if kind == "any" and self.chance(0.75):
            kind = self.pick(TYPES + ["string"] * 3)
        signature = self.pick(SIGNATURES[kind])
        head, *holes = signature.split("<")
        parts = [(self.operand(name, depth), rest) for name, rest in (hole.split(">") for hole in holes)]
        piped = ""
        if parts and not parts[-1][1] and "|" not in signature and self.chance(0.3):
            piped = f"{parts.pop()[0]} | "
        return (piped + head + "".join(operand + rest for operand, rest in parts)).strip()

    def pipeline(self, kind):
        return self.call(kind, 2) if self.chance(0.8) else self.leaf(kind)

    def action(self, text):
        return self.pick(["{{ ", "{{ ", "{{", "{{- ", "{{\n"]) + text + self.pick([" }}", " }}", "}}", " -}}"])

    def declare(self, kind):
        name = self.pick(["$x", "$y", "$z", "$é"])
        self.variables = [variable for variable in self.variables if variable[0] != name] + [(name, kind)]
        return name

    def declaration(self, _):
        if self.variables and self.chance(0.4):
            name, kind = self.pick(self.variables)
            return self.action(f"{name} = {self.pipeline(kind)}")
        kind = self.pick(TYPES)
        value = self.pipeline(kind)
        return self.action(f"{self.declare(kind)} := {value}")

    def condition(self, depth):
        keyword = self.pick(["if", "with"])
        text = self.action(f"{keyword} {self.pipeline('any')}") + self.block(depth, keyword == "with")
        while self.chance(0.25):
            text += self.action(f"else {keyword} {self.pipeline('any')}") + self.block(depth, keyword == "with")
        if self.chance(0.5):
            text += self.action("else") + self.block(depth)
        return text + self.action("end")

    def loop(self, depth):
        outer = self.variables
        if self.chance(0.15):
            source, names = self.operand("count", 0), self.pick([0, 1, 1, 1, 2])
        else:
            source, names = self.call(self.pick(["list", "map"]), 1), self.pick([0, 1, 2])
        targets = ", ".join(self.declare("any") for _ in range(names))
        self.loops += 1
        text = self.action(f"range {targets} := {source}" if targets else f"range {source}") + self.block(depth, True)
        self.loops -= 1
        if self.chance(0.3):
            text += self.action("else") + self.block(depth)
        self.variables = outer
        return text + self.action("end")

    def statement(self, depth):
        if self.loops and self.chance(0.15):
            return f"{{{{ if {self.pipeline('bool')} }}}}{self.action(self.pick(['break', 'continue']))}{{{{ end }}}}"
        if self.chance(0.4):
            return self.pick([self.declaration, self.condition, self.loop])(depth - 1) if depth else "."
        if self.chance(0.1):
            return self.pick([self.action(f'template "shown" {self.pipeline("any")}'), "{{/* a\n}} */}}",
                              "{{- /**/ -}}", self.action(f'$_ := set $.Values.map0 "a" {self.leaf("string")}')])
        return self.action(self.pipeline("any"))

    def block(self, depth, shows_dot=False):
        outer = self.variables
        text = self.action(self.pick([".", ".", "toJson .", "quote .", "kindOf .", ".a"])) if shows_dot else ""
        for _ in range(self.pick([1, 1, 2, 3])):
            text += self.pick(["", "|", " ", "\n", " a \n\t", "}"]) + self.statement(depth)
        self.variables = outer
        return text

    def damaged(self, text):
        start = self.random.randrange(len(text))
        if self.chance(0.5):
            return text[:start] + self.pick(DAMAGE) + text[start:]
        return text[:start] + text[start + self.pick([1, 1, 2, 5]):]

    def template(self):
        text = self.block(2)
        return '{{ define "shown" }}<{{ . }}>{{ end }}' + (self.damaged(text) if self.chance(0.15) else text)


def quote(value):
    """JSON, which YAML and Go both read, with what YAML allows only as an escape written as one."""
    text = json.dumps(value, ensure_ascii=False)
    return "".join(character if character.isprintable() else f"\\u{ord(character):04x}" for character in text)
