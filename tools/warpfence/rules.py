"""Each rule's summary, which the plugin gives, and its help, which is its section of docs/findings.md."""

import re
from dataclasses import dataclass
from pathlib import Path

from .compiler import Compilation
from .empty import EMPTY_HELP, EMPTY_RULE, EMPTY_SUMMARY

SECTION = re.compile(r"^#+ `([\w-]+)`\n(.*?)(?=^##+ |\Z)", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\[([^\]\n]+)\]\([\w.#-]+\)")


@dataclass(frozen=True)
class Rule:
    name: str
    summary: str
    help: str  # Markdown


def read_rules(manual: Path, compilations: list[Compilation]) -> list[Rule]:
    # Its links lead to pages that a reader of the help does not have.
    sections = dict(SECTION.findall(LINK.sub(r"\1", manual.read_text(encoding="utf-8"))))
    summaries = {name: text for each in compilations for name, text in each.rules.items()}
    rules = [Rule(name, summary, sections.get(name, summary).strip()) for name, summary in summaries.items()]
    return [*rules, Rule(EMPTY_RULE, EMPTY_SUMMARY, EMPTY_HELP)]
