"""For MkDocs. The pages are written for the repository, and link to files outside docs/."""

import os
import re
from pathlib import Path
from typing import Any

from mkdocs.structure.files import File, Files

ROOT = Path(__file__).resolve().parents[2]
DOCS, README = ROOT / "docs", ROOT / "README.md"
LINK = re.compile(r"(?<=\]\()(?!https:)[^)#]+")


def on_files(files: Files, config: Any) -> Files:
    """The README becomes the first page, and each file or folder that is linked gets a page."""
    files.append(File.generated(config, "index.md", abs_src_path=str(README)))
    pages = [Path(file.abs_src_path) for file in files.documentation_pages()]
    targets = {
        (it.parent / link).resolve() for it in pages for link in LINK.findall(it.read_text())
    }
    for target in targets:
        if target != README and not target.is_relative_to(DOCS):
            files.append(File.generated(config, _place_of(target), content=_show(target)))
    return files


def on_page_markdown(markdown: str, page: Any, **_others: Any) -> str:
    if not page.file.abs_src_path:
        return markdown
    source, here = Path(page.file.abs_src_path).parent, Path(page.file.src_uri).parent
    return LINK.sub(
        lambda it: os.path.relpath(_place_of((source / it[0]).resolve()), here), markdown
    )


def _place_of(target: Path) -> str:
    if target.is_relative_to(DOCS):
        return str(target.relative_to(DOCS))
    return "index.md" if target == README else f"source/{target.relative_to(ROOT)}.md"


def _show(target: Path) -> str:
    if target.is_dir():
        text = "\n".join(sorted(it.name for it in target.iterdir() if it.name[0] not in "._"))
    else:
        text = target.read_text()
    front = f"---\ntitle: {target.name}\n---\n"
    return f"{front}# `{target.relative_to(ROOT)}`\n\n~~~~~~text\n{text}\n~~~~~~\n"
