import os
import subprocess

import pytest

from fanfold.runtime.errors import UsageError
from fanfold.tools.documents import list_files, listing


def names(root):
    return [path.relative_to(root).as_posix() for path in list_files(root)]


def test_hidden_lock_and_special_files_stay_out(folder, write):
    write(dict.fromkeys(["b.py", "a/c.md", ".env", ".cache/d.md", "~$report.docx", ".~lock.report.docx#"], ""))
    write({"a/__pycache__/b.pyc": ""})
    os.mkfifo(folder / "pipe.txt")
    assert list_files(folder) == [folder / "a/c.md", folder / "b.py"]


def test_links_count_only_when_their_target_does(folder, write):
    write({"a.md": "", ".env": "", "../outside/secret.md": ""})
    targets = {"in.md": "a.md", "out.md": "../outside/secret.md", "dir": "../outside", "env.md": ".env", "loop": "loop"}
    for link, target in targets.items():
        (folder / link).symlink_to(target)
    assert names(folder) == ["a.md", "in.md"]


@pytest.mark.parametrize("start", ["", "sub"])
def test_ignores_what_git_ignores(folder, write, start):
    subprocess.run(["git", "init", "-q", folder], check=True)
    write(
        {
            ".gitignore": "*.log\r\nbuild/\n/top.md\nsub/draft.md\n!wanted.tmp\n"
            "vendor/*\n!vendor/ours\n!\nlogs/**\n!logs/keep.md",
            "sub/.gitignore": "!keep.log\n/local.md\n!build/rescued.md\n!deep/\n",
            ".git/info/exclude": "*.tmp\n",
        }
    )
    files = "a.md a.log keep.log top.md draft.md local.md x.tmp wanted.tmp build/rescued.md deep/local.md deep/build"
    files += " vendor/theirs/a.md vendor/ours/a.md logs/a.md logs/keep.md deep/b.log"
    write({prefix + name: "" for prefix in ("", "sub/") for name in files.split()})
    command = ["git", "-c", f"core.excludesFile={os.devnull}", "ls-files", "--others", "--exclude-standard"]
    by_git = subprocess.check_output(command, cwd=folder / start, text=True).split()
    assert set(names(folder / start)) == {name for name in by_git if not name.endswith(".gitignore")}


@pytest.mark.parametrize("rule", ["data", "/data/", "data/*", "data/**", "**/data", "*"])
def test_a_named_folder_is_read_though_a_parent_ignores_it(folder, write, rule):
    write({".git/HEAD": "", ".gitignore": f"{rule}\n*.log", "data/a.md": "", "data/b.log": "", "data/sub/c.md": ""})
    assert names(folder / "data") == ["a.md", "sub/c.md"]


def test_an_allow_list_reaches_into_subfolders(folder, write):
    write({".gitignore": "*\n!*/\n!*.md", "a/b/c.md": "", "a/b/c.txt": "", "d.txt": ""})
    assert names(folder) == ["a/b/c.md"]


def test_rules_above_the_repository_do_not_apply(folder, write):
    write({"../.gitignore": "*.md", ".git/HEAD": "", "a.md": ""})
    assert names(folder) == ["a.md"]


def test_a_missing_or_overfull_folder_is_a_usage_error(folder, write, monkeypatch):
    with pytest.raises(UsageError, match="not a folder"):
        list_files(folder / "missing")
    monkeypatch.setattr(listing, "MAX_FILES", 2)
    write(dict.fromkeys("abc", ""))
    with pytest.raises(UsageError, match="more than 2 files"):
        list_files(folder)


def test_links_and_ignored_files_are_named_and_a_large_folder_only_as_a_whole(folder, write):
    files = "a.md draft.pdf private/b.docx ../outside/c.md .venv/d.md node_modules/e/README.md f.log sub/g.md"
    files += " private/2024/h.txt " + " ".join(f"node_modules/e/{number}.js" for number in range(100))
    write({".gitignore": "draft.pdf\nprivate/\nnode_modules\n*.log", **dict.fromkeys(files.split(), "")})
    for link, target in {"c.md": "../outside/c.md", "same.md": "a.md", "latest": "sub"}.items():
        (folder / link).symlink_to(target)
    named = []
    list_files(folder, lambda path, _: named.append(os.path.relpath(path, folder)))
    assert sorted(named) == ["c.md", "draft.pdf", "f.log", "node_modules", "private/2024/h.txt", "private/b.docx"]
