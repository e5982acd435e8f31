"""Edits marked in the source: @ before a statement, $ after one, < and > round a body that gets braces."""

import re
import unittest
from pathlib import Path

from warpfence.architecture import Architecture
from warpfence.confirmation import Change
from warpfence.layout import Text, insert, lay_out, plans_for
from warpfence.proposals import condition_for
from warpfence.report import Edit, Fix

FILE = Path("kernel.cu")
KINDS = {b"@": "before", b"$": "after", b"<": "open", b">": "close"}
MARK = re.compile(rb"[@$<>]")


def fix_of(marked, text):
    marks = enumerate(MARK.finditer(marked))
    return Fix("", tuple(Edit(FILE, mark.start() - index, KINDS[mark[0]], text) for index, mark in marks))


def edited(*marked, texts=None):
    content = MARK.sub(b"", marked[0])
    fixes = map(fix_of, marked, texts or ["S;"] * len(marked))
    return insert(content, lay_out(content, plans_for(fixes)[FILE]))


# fmt: off
CASES = {
    "before": (b"{\n\ta;\n\t@b;\n}\n", b"{\n\ta;\n\tS;\n\tb;\n}\n"),
    "before, on a shared line": (b"  a; @b;\n", b"  a; S; b;\n"),
    "above comment and pragma": (b"  a;\n  // why\n#pragma unroll\n  @for (;;) b;\n",
                                 b"  a;\n  S;\n  // why\n#pragma unroll\n  for (;;) b;\n"),
    "at a pragma": (b"  a;\n@#pragma unroll\n  for (;;) b;\n",
                    b"  a;\n  S;\n#pragma unroll\n  for (;;) b;\n"),
    "after": (b"{\n  a;$ // why\n  b;\n}\n", b"{\n  a; // why\n  S;\n  b;\n}\n"),
    "after, on a shared line": (b"  a;$ b;\n", b"  a; S; b;\n"),
    "after a long last statement": (b"{\n  f(a,\n      b);$\n}\n", b"{\n  f(a,\n      b);\n  S;\n}\n"),
    "after a block": (b"{\n  if (c) {\n    a;\n  }$\n}\n", b"{\n  if (c) {\n    a;\n  }\n  S;\n}\n"),
    "after the last case": (b"  case 1:\n    a;$\n  case 2:\n    b;\n",
                            b"  case 1:\n    a;\n    S;\n  case 2:\n    b;\n"),
    "a comment that goes on": (b"  a;$ /* why\n not */\n", b"  a; S; /* why\n not */\n"),
    "a comment with a backslash": (b"  a;$ // why \\\n not\n", b"  a; S; // why \\\n not\n"),
    "braces": (b"  for (;;) // why\n    <a;$>\n  b;\n", b"  for (;;) { // why\n    a;\n    S;\n  }\n  b;\n"),
    "braces on one line": (b"  if (c) <@a;> // why\n", b"  if (c) { S; a; } // why\n"),
    "braces before an else": (b"  if (c)\n    <@a;>\n  else\n    b;\n",
                              b"  if (c) {\n    S;\n    a;\n  }\n  else\n    b;\n"),
    "braces under a directive": (b"  if (c)\n#if f(x)\n    <a;$>\n#endif\n",
                                 b"  if (c)\n#if f(x)\n  {\n    a;\n    S;\n  }\n#endif\n"),
    "braces on their own lines": (b"  if (c)\n  {\n  }\n  for (;;)\n    <a;$>\n",
                                  b"  if (c)\n  {\n  }\n  for (;;)\n  {\n    a;\n    S;\n  }\n"),
    "CRLF": (b"  if (c)\r\n    <@a;$>\r\n", b"  if (c) {\r\n    S;\r\n    a;\r\n    S;\r\n  }\r\n"),
    "byte-order mark, no last line end": (b"\xef\xbb\xbf@a;\r\nb;$", b"\xef\xbb\xbfS;\r\na;\r\nb;\r\nS;"),
    "Latin-1": (b"  a;$ // caf\xe9\n  b;\n", b"  a; // caf\xe9\n  S;\n  b;\n"),
}
# fmt: on


class Layout(unittest.TestCase):
    def test_cases(self):
        for name, (marked, expected) in CASES.items():
            with self.subTest(name):
                self.assertEqual(edited(marked), expected)

    def test_an_edit_is_made_once(self):
        self.assertEqual(edited(b"if (c) <a;$>", b"if (c) <a;$>"), b"if (c) { a; S; }")

    def test_bodies_that_end_together(self):
        sources = (
            b"  for (;;)\n    if (c) a;$\n  b;\n",
            b"  for (;;)\n    <if (c) a;$>\n  b;\n",
            b"  for (;;)\n    if (c) <a;$>\n  b;\n",
        )
        self.assertEqual(
            edited(*sources, texts=["out;", "loop;", "in;"]),
            b"  for (;;) {\n    if (c) { a; in; }\n    loop;\n  }\n  out;\n  b;\n",
        )

    def test_waits_come_before_the_widest_barrier(self):
        texts = ["__syncwarp();", "__syncthreads();", "fence();", "wait();"]
        self.assertEqual(edited(*[b"a; @b;"] * 4, texts=texts), b"a; wait(); fence(); __syncthreads(); b;")

    def test_a_directive_gets_its_own_line(self):
        self.assertEqual(edited(b"  @b;\n", texts=["#if A\nS;\n#endif"]), b"#if A\n  S;\n#endif\n  b;\n")
        self.assertEqual(
            edited(b"a;$ b;\n", texts=["#if A\nS;\n#endif"]).split(), b"a; #if A S; #endif b;".split()
        )

    def test_a_head_under_a_directive(self):
        for above, expected in ((b"if (m)", True), (b"f(m);", False)):
            content = b"#ifdef X\n  " + above + b"\n#endif\n  b;\n"
            self.assertEqual(Text(content).may_be_a_body(content.index(b"b;")), expected)

    def test_old_line_numbers(self):
        content = b"a;\r\nb;\r\nc;\r\n"
        insertions = lay_out(content, plans_for([fix_of(b"a;$\r\nb;\r\n@c;\r\n", "S;")])[FILE])
        self.assertEqual(Change(content, insertions).old_lines, [1, 1, 2, 3, 3, 4])

    def test_conditions(self):
        built = set(map(Architecture, (75, 80, 90)))
        self.assertIsNone(condition_for(built, built))
        self.assertEqual(condition_for(built - {Architecture(75)}, built), "__CUDA_ARCH__ >= 800")
        self.assertEqual(condition_for({Architecture(80)}, built), "__CUDA_ARCH__ == 800")


unittest.main()
