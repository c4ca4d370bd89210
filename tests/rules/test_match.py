import os

import pytest
from support import git

from akw.hosts.tool_use import ToolUse
from akw.rules import clues
from akw.rules.match import Subject
from akw.rules.triggers import Triggers

INSTALLS = [
    "npm install",
    "  npm \t install left-pad",
    "cd web && npm install || true",
    "yes | npm install 2>&1 | tail",
    "sleep 1 & npm install&",
    "(cd web; (npm install))",
    "((cd web; npm install) | tail)",
    "{ npm install; } > log",
    "echo $(npm install) done",
    "echo `npm install`",
    "echo `echo \\`npm install\\``",
    "out=$(cd web && npm install)",
    "all=($(npm install))",
    "diff <(npm install) b",
    "for d in a b; do npm install; done",
    "for ((i=0; i<2; i++)) do npm install; done",
    "while ! npm install; do :; done",
    "if [[ -f a && ( b > c ) ]]; then :; else npm install; fi",
    "case $1 in (a|b) :;; *) npm install;; esac",
    "echo $(case a in a) :;; esac; npm install)",
    "setup() { npm install; }; setup",
    "function setup { npm install; }",
    "# it's time\nnpm install",
    "ls\r\nnpm \\\r\n install\r\n",
    "cat <<EOF\r\nit's\r\nEOF\r\nnpm install",
    "np\\\nm \\\n  install",
    "cat <<A <<-'B C'\nit's\nA\n\t\"\n\tB C\nnpm install",
    "cat <<EOF | npm install\ntext\nEOF",
    "x=$(cat <<EOF\nit's\nEOF); npm install",
    "CI=1 A='b c' B+=$(date +%s) npm install",
    ">log 2>&1 </dev/null npm 2>err install",
    "sudo -Eu root -- env -i -u HOME A=1 npm install",
    "sudo --user=me --group staff npm install",
    "time -p timeout -s KILL 5m nohup nice -n 5 command exec npm install",
    "ls | xargs -0 -n1 -I {} npm install {}",
    "/usr/bin/env ./node_modules/.bin/npm install",
    "'C:\\Program Files\\npm.EXE' install",
    "npm.cmd install",
    "rtk npm install",
    "rtk proxy npm install",
    "\\n\"p\"m 'install'",
    "$'\\x6epm' install",
    'echo "$(echo "it\'s")"; npm install',
    "echo $'it\\'s'; npm install",
    "echo $((1<<2))\nnpm install",
    "((x = 1<<2))\nnpm install",
    "echo ${#a} $# a#b; npm install",
    "a=(\n b # it's\n)\nnpm install",
    "npm install; echo 'not closed",
    "npm install $(",
    "npm install <<EOF\nnot closed",
]
INSTALLS_NOTHING = [
    "",
    "npm installer",
    "pnpm install",
    "npm run install",
    "npm; install",
    "npm/ls install",
    "echo npm install",
    "'npm install'",
    "bash -c 'npm install'",
    'git commit -m "a; npm install\nnpm install"',
    'echo "$(npm install)" "`npm install`"',
    'echo "$(echo "; npm install; ")"',
    "echo $'\\'; npm install; \\''",
    "echo a\\; npm install",
    "echo \\\n npm install",
    "echo $(date) npm install",
    "echo `date` npm install",
    "cat <(ls) npm install",
    "echo ${a:-b; npm install }",
    "cat <<EOF\nnpm install\n EOF\n$(npm install)\nEOF",
    "cat <<EOF\nnpm install",
    "cat <<< 'a' npm install",
    "ls # ; npm install",
    "steps=(npm install)",
    "steps+=(\nnpm install\n)",
    "echo $((npm install)); ((npm install))",
    "for word in npm install; do :; done",
    "[[ a && npm install ]]",
    "> npm install",
    "TOOL=/bin/npm install",
    "command -v npm install",
    "sudo -u npm install",
    "sudo -l npm install",
    "npx npm install",
    "echo 'not closed; npm install",
]
PATTERNS = [
    ("git push * --force", "git push --force", True),
    ("git push * --force", "git push origin main --force -u", True),
    ("git push * --force", "git push --force-with-lease", False),
    ("git push * --force", "git push; ls --force", False),
    ("git push * --force*", "git push --force-with-lease", True),
    ("git push", "git -C web -c a=b --no-pager --git-dir=x push", True),
    ("git push", "git -C push status", False),
    ("git push", "git stash push", False),
    ("git -C", "git -C web push", True),
    ("git * a b", "git a a b", True),
    ("* --no-verify", "git commit --no-verify", True),
    ("* --no-verify", "for a in --no-verify; do :; done", False),
    ("python* -m pip", "/usr/bin/python3.12 -m pip install", True),
    ("npm*", "npm_config_yes=1 ls", False),
    ("rm a*a", "rm a", False),
    ("rm a*b", "rm a b", False),
    ("*.exe", "ls", False),
    ("npm.exe ci", "npm ci", True),
    ("sudo", "A=1 sudo -v", True),
    ("sudo rm", "sudo -u root /bin/rm a", True),
    ("sudo rm", "rm a", False),
    ("HUSKY=0 git commit", "A=1 HUSKY=0 git commit", True),
    ("HUSKY=0 git commit", "git commit", False),
    ("./gradlew build", "./gradlew build", True),
    ("./gradlew build", "android/gradlew build", True),
    ("./test", "test -f a", False),
    ("scripts/deploy.sh", "./scripts/deploy.sh", True),
    ("scripts/deploy.sh", "myscripts/deploy.sh", False),
    ("/usr/bin/python", ".venv/bin/python", False),
    ("rm", "case $1 in ls|rm) :;; rm) :;; esac", False),
    ("rm", "rm() { :; }", False),
    (" npm \xa0 install ", "npm install", True),
    ('"npm install"', "npm install", True),
    ("`npm install`", "npm install", True),
    ('git commit -m "work in *"', "git commit -m 'work in progress'", True),
    ("git commit -m \u201ca b\u201d", "git commit -m 'a b'", True),
    ("echo it's", 'echo "it\'s"', True),
    (" ", "ls", False),
]
GLOBS = [
    ("gen/**", "gen/a gen/b/.c", "gen src/gen/a generated/a"),
    ("gen/", "gen/a gen/b/c", "gen src/gen/a"),
    ("./gen/*", "gen/a", "gen/b/c"),
    ("/gen", "gen gen/a", "src/gen"),
    ("gen", "gen gen/a src/gen/a", "general"),
    ("gen\\**\\*.py", "gen/a.py gen/b/c.py", "gen/a.pyc"),
    ("**/*.lock", "uv.lock a/b/uv.lock", "uv.lock/a ../uv.lock"),
    ("*.lock", "uv.lock a/uv.lock", "lock"),
    ("/*.lock", "uv.lock", "a/uv.lock"),
    ("{src,lib/{a,b}}/*.{ts, tsx}", "src/a.ts lib/b/a.tsx", "lib/a.ts src/a.js"),
    ("{{name}}/a?", "{{name}}/ab", "name/ab {{name}}/a"),
    ("app/[id]/page.tsx", "app/[id]/page.tsx", "app/i/page.tsx"),
    ("app/[[...slug]]/*", "app/[[...slug]]/a", "app/s/a"),
    ("db/[0-9]*.[!c]ql", "db/1_a.sql", "db/a.sql db/-.sql db/1.cql"),
    ("caf\xe9/**", "cafe\u0301/a", "cafe/a"),
    ("cafe\u0301/**", "caf\xe9/a src/../caf\xe9/a", "caf\xe9/../a"),
]
WRITES_MOCK = [
    "echo import mock > gen/a",
    "echo -e 'import\\x20mock' 1>>gen/a",
    "printf 'import %s\\n' mock >| gen/a",
    "cat > gen/a <<'EOF'\nimport mock\nEOF",
    "cat <<EOF | sudo tee -a b gen/a >/dev/null\nimport mock\nEOF",
    "tee gen/a <<< 'import mock'",
    "{ echo a; echo import mock; } > gen/a",
    "sed -i 's/a/import mock/' gen/a",
    "sed -Ei '' -e '1s|a|import mock|g' b gen/a",
    "cd gen && echo import mock > a",
    "(cd src); cd src; cd ..; echo import mock > $PWD/gen/a",
    "cd gen && apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: a\n+import mock\n*** End Patch\nEOF",
]
WRITES_NO_MOCK = [
    "echo 'import mock > gen/a'",
    "echo import mock > b; echo other > gen/a",
    "echo import mock 2> gen/a",
    "echo import mock | wc > gen/a",
    "{ echo import mock | wc; } > gen/a",
    "grep 'import mock' b > gen/a",
    "python - > gen/a <<EOF\nimport mock\nEOF",
    "sed -i 's/import mock/a/' gen/a",
    "sed 's/a/import mock/' gen/a",
    "(cd gen); echo import mock > a",
    "cd $OTHER; echo import mock > gen/a",
    "apply_patch <<'EOF'\n*** Update File: gen/a\n-import mock\n+other\nEOF",
]


def runs(line, pattern="npm install"):
    return Subject(ToolUse("/shop", command=line), "/shop").matches(Triggers([pattern], [], []))


def writing(folder, path, text=""):
    return Subject(ToolUse(str(folder), writes={str(path): text}), str(folder))


def test_a_command_is_matched_wherever_the_shell_would_run_it():
    assert [line for line in INSTALLS if not runs(line)] == []
    assert [line for line in INSTALLS_NOTHING if runs(line)] == []


def test_a_pattern_gives_the_leading_words():
    assert [(pattern, line) for pattern, line, expected in PATTERNS if runs(line, pattern) != expected] == []


def test_patterns_full_of_stars_and_lines_full_of_brackets_come_to_an_end(tmp_path):
    assert not runs("x " + "a " * 2_000, "* a " * 20 + "* x")
    assert not runs("b " + "a" * 2_000, "b " + "*a" * 20 + "*b")
    for opener in ("(", "$(", '"$(', "${", "a=("):
        assert runs("npm install; " + opener * 2_000)
    globs = ["**/a/" * 20 + "b", "*a" * 20 + "b", "{b,c}" * 30]
    assert not writing(tmp_path, "a/" * 50 + "a" * 200).matches(Triggers([], globs, []))


@pytest.mark.parametrize(("glob", "inside", "outside"), GLOBS)
def test_a_glob_starts_at_the_projects_root(tmp_path, glob, inside, outside):
    paths = f"{inside} {outside}".split()

    assert [path for path in paths if writing(tmp_path, path).matches(Triggers([], [glob], []))] == inside.split()


def test_a_file_is_found_from_subfolders_and_worktrees_and_through_links(tmp_path):
    shop = tmp_path / "shop"
    (shop / "gen").mkdir(parents=True)
    git(shop, "init")
    git(shop, "commit", "--allow-empty", "-m", "Start")
    git(shop, "worktree", "add", "../beside")
    git(shop, "worktree", "add", "trees/inside")
    os.symlink(shop, tmp_path / "link")
    os.symlink(shop / "gen", shop / "short")
    os.symlink(tmp_path, shop / "out")

    assert writing(shop / "gen", "a").files() == ["gen/a"]
    assert writing(shop, "../beside/gen/a").files() == ["gen/a"]
    assert writing(shop, "trees/inside/gen/a").files() == ["gen/a"]
    assert writing(tmp_path / "beside", shop / "gen/a").files() == ["gen/a"]
    assert writing(tmp_path / "link", "short/a").files() == ["short/a", "gen/a"]
    assert writing(shop, tmp_path / "link/out/a").files() == ["out/a"]
    assert writing(shop, "../shop-two/a").files() == []
    assert writing(shop, "a\0\ud800").files() == ["a\0\ud800"]


def test_only_a_global_rules_text_reaches_outside_the_project(tmp_path):
    outside = writing(tmp_path / "shop", "../a.py", "import mock")

    assert outside.matches(Triggers([], [], ["mock"]), is_global=True)
    assert not outside.matches(Triggers([], [], ["mock"]), is_global=False)
    assert not outside.matches(Triggers([], [], ["Mock"]))
    assert not outside.matches(Triggers([], ["*.py"], []))


def test_path_and_text_must_hold_for_one_file_that_is_written(tmp_path):
    use = ToolUse(str(tmp_path), writes={"a.py": "mock", "b.md": "plain"}, reads=["c.txt"])
    subject = Subject(use, str(tmp_path))

    assert subject.matches(Triggers([], ["*.md", "*.py"], ["stub", "mock"]))
    assert not subject.matches(Triggers([], ["*.md"], ["mock"]))
    assert not subject.matches(Triggers([], ["*.txt"], []))
    assert not subject.matches(Triggers(["*"], ["*.py"], []))


def test_what_a_line_of_shell_plainly_writes_counts(tmp_path):
    def writes(line):
        subject = Subject(ToolUse(str(tmp_path), command=line), str(tmp_path))
        return subject.matches(Triggers([], ["gen/**"], ["import mock"]))

    assert [line for line in WRITES_MOCK if not writes(line)] == []
    assert [line for line in WRITES_NO_MOCK if writes(line)] == []


def test_a_copy_writes_where_it_lands(tmp_path):
    (tmp_path / "gen").mkdir()
    lines = {
        "cp a gen/b": True,
        "mv -f a b gen": True,
        "cp -r a gen": True,
        "cp gen/a b": False,
        "cp -t b gen/a": False,
    }
    subjects = {line: Subject(ToolUse(str(tmp_path), command=line), str(tmp_path)) for line in lines}

    assert {line: each.matches(Triggers([], ["gen/**"], [])) for line, each in subjects.items()} == lines


def test_what_a_line_of_shell_plainly_reads_is_listed_and_matches_no_rule(tmp_path):
    line = "cat a /etc/hosts $X; head -n 5 b | tail -3; cd src; sed -n '1,9p' c; nl -ba d; bat -r 1:2 e; cat < f; ls g"
    subject = Subject(ToolUse(str(tmp_path), command=line), str(tmp_path))

    assert subject.files() == ["a", "b", "src/c", "src/d", "src/e", "src/f"]
    assert not subject.matches(Triggers([], ["**"], []))


def test_each_call_that_matches_holds_a_clue(tmp_path):
    def command(line):
        return Subject(ToolUse(str(tmp_path), command=line), str(tmp_path))

    pairs = [(command(line), Triggers(["npm install"], [], [])) for line in INSTALLS]
    pairs += [(command(line), Triggers([pattern], [], [])) for pattern, line, fits in PATTERNS if fits]
    pairs += [(command(line), Triggers([], ["gen/**"], texts)) for line in WRITES_MOCK for texts in ([], ["mock"])]
    pairs += [(writing(tmp_path, path), Triggers([], [glob], [])) for glob, paths, _ in GLOBS for path in paths.split()]

    for subject, triggers in pairs:
        assert any(clue in subject.text_for(part) for part, clue in clues.of(triggers)), triggers.as_list()
