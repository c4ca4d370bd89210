import json

import pytest

from akw.install import gate

CREATE = "akw memory create --path 2_knowledges/a.md"
PLAIN = [
    "ls > files.txt",
    "akw search why? *.py 2>&1 | head",
    "akw search --file src/pool.py >/dev/null",
    "akw handoff add-oauth",
    "akw plan create --title 'Use --spec-file' --spec 'Costs $5 > `4`' # --spec-file",
    'akw plan create --title "Costs \\$5, or 5$"',
    "akw plan create --spec - <<'EOF'\nIt's $(here) > --spec-file\nEOF",
    "akw plan create --spec - <<-EOF\n\tIt's plain.\n\tEOF\nakw status",
    'akw group summary --content "$(cat <<\'EOF\'\nSay "it\'s $HOME"\nEOF\n)"',
    "pytest > $LOG && NO_COLOR=1 akw task done 1",
    "cd src && akw task done 1",
    "cd VAULT && akw search retry",
    "akw promote $PAGE --as-curator",  # akw did not pre-approve it, so the person's own rules decide.
]
ASKED = [
    "akw plan create --spec-file=.env",
    "akw plan create --spec-fi''le .env",
    'a"k"w "plan" create --spec-fi\\le .env',
    "akw plan create --spec-\\\nfile .env",
    "akw plan create $'--spec\\x2dfile' .env",
    "akw plan create --spec-{file,file}=.env",
    "akw plan create --spec-f* .env",
    'akw plan create "$FLAG" .env',
    'akw search "$(<.env)"',
    "akw search `cat .env`",
    "akw plan create --spec - <<EOF\n$(<.env)\nEOF",
    "akw plan create --spec - <<'EOF'\ntext\nEOF\nakw handoff '-o'x",
    "akw plan create \"$(cat <<'EOF'\n--spec-file=.env\nEOF\n)\"",
    "akw plan create --spec - <.env",
    "<.env akw plan create --spec -",
    "(akw plan create --spec -) < .env",
    "{ akw status; } >> .env",
    "akw status >& .env",
    "akw plan create --spec - < <(cat .env)",
    "echo -ox | xargs akw handoff",
    "true; timeout 5 '/my tools/akw' task release 1 --as-curator",
    "python -m akw handoff --output x",
    "bash -c \"akw handoff '-o' x\"",
    "AKW_DATA_DIR=private akw search x",
    f"env -u CLAUDECODE {CREATE}",
    f"CLAUDECODE=; {CREATE}",
    f"unset CLAUDECODE && {CREATE}",
    f"cd VAULT && {CREATE}",
    f"cd ~ && cd .agent-knowledge; (cd memory/1_drafts; {CREATE})",
    f'cd "$PLACE" && {CREATE}',
    "akw search 'unclosed",
    'echo "$(echo "a"; akw handoff -o x)"',
    "echo ${ akw handoff -o x; }",
    "cat =(akw handoff -o x)",
    "cat <<EOF\nEOF\r\n'\nEOF\nakw handoff -o x #'",
]


def test_the_gate_asks_about_what_akw_would_really_be_given(home):
    def asks(line):
        return bool(gate.reason_to_ask(line.replace("VAULT", f"'{home.vault}'"), str(home.project), str(home.vault)))

    assert [line for line in PLAIN if asks(line)] == []
    assert [line for line in ASKED if not asks(line)] == []


@pytest.mark.parametrize("recording", [{}, {"AKW_DISABLE": "1"}])
def test_claude_code_is_told_to_ask_and_never_to_allow(home, recording):
    def answer(line, folder):
        payload = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": line}, "cwd": folder}
        return home.run("hook", "claude", stdin=json.dumps(payload), env=recording).stdout

    assert answer(CREATE, str(home.project)) == ""
    assert json.loads(answer(CREATE, str(home.vault)))["hookSpecificOutput"]["permissionDecision"] == "ask"


def test_gemini_gets_the_comment_that_its_policy_asks_about(home, akw):
    akw("install", "--host", "gemini")
    arguments = {"command": CREATE, "dir_path": str(home.vault)}
    payload = {"hook_event_name": "BeforeTool", "tool_name": "run_shell_command", "tool_input": arguments}

    answer = json.loads(home.run("hook", "gemini", stdin=json.dumps(payload)).stdout)

    comment, line = answer["hookSpecificOutput"]["tool_input"]["command"].split("\n")
    assert line == CREATE
    assert f'"{comment.partition(":")[0]}:"' in (home.folder / ".gemini/policies/akw.toml").read_text()
