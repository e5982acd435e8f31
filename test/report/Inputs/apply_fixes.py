"""Prints a source file with the fixes of a folder's JSON reports made. usage: apply_fixes.py FOLDER FILE"""

import json
import sys
from pathlib import Path

folder, path = map(Path, sys.argv[1:])
edits = []
for report in folder.glob("*.json"):
    for kernel in json.loads(report.read_text(encoding="utf-8"))["kernels"]:
        for fix in filter(None, (finding["fix"] for finding in kernel["findings"])):
            edits += [edit for edit in fix["edits"] if edit not in edits and path.samefile(edit["file"])]

source = path.read_bytes()
edits.sort(key=lambda edit: edit["offset"])
for edit in reversed(edits):
    line_start = source.rfind(b"\n", 0, edit["offset"]) + 1
    assert source.count(b"\n", 0, edit["offset"]) + 1 == edit["line"], edit
    assert edit["offset"] - line_start + 1 == edit["column"], edit
    end = b"\n" if source[edit["offset"] :].startswith(b"#") else b" "
    source = source[: edit["offset"]] + b" " + edit["text"].encode() + end + source[edit["offset"] :]
sys.stdout.buffer.write(source)
