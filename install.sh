#!/bin/sh
# Installs or upgrades akw in an environment of its own, connects it to your agents, and shows what it found.
set -eu

usage() {
    cat <<'TEXT'
Usage: ./install.sh [--demo] [--no-import] [--semantic] [--llm]

  --demo        Only show akw working, in a scratch folder. Nothing is installed or changed.
  --no-import   Do not import past conversations.
  --semantic    Also rank by meaning. This installs an ONNX runtime and downloads a small model.
  --llm         Also install the SDKs that `akw analyze` and `akw distill` need.

akw goes in ${XDG_DATA_HOME:-~/.local/share}/akw, with a link in ${AKW_BIN_DIR:-~/.local/bin}.
TEXT
}

fail() {
    printf 'Error: %s\n%s\n' "$1" "$2" >&2
    exit 1
}

find_python() {
    for candidate in python3 python3.14 python3.13 python3.12 python3.11 python; do
        if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            "$candidate" -c 'import sys; print(sys.executable)'
            return
        fi
    done
    uv python find '>=3.11' 2>/dev/null
}

# Makes the environment $1, and installs this checkout into it.
install_into() {
    python=$(find_python) || fail "akw needs Python 3.11 or later, and none was found." "Install it, then run this again."
    "$python" -m venv --without-pip "$1"
    if command -v uv >/dev/null 2>&1; then
        uv pip install --quiet --python "$1/bin/python" --compile-bytecode --reinstall-package akw "${source}[$extras]"
    else
        "$1/bin/python" -m pip --version >/dev/null 2>&1 || "$1/bin/python" -m ensurepip >/dev/null ||
            fail "This Python has no pip." "Install uv or your system's python3-venv package, then run this again."
        "$1/bin/python" -m pip install --quiet --disable-pip-version-check --compile "${source}[$extras]"
    fi || fail "akw could not be installed; the lines above say why." "Check your connection, then run this again."
}

# Whether the akw that is installed now has the module $1, and so the extra that brings it.
has_module() {
    "$launchers/python" -c 'import importlib.util, sys; sys.exit(not importlib.util.find_spec(sys.argv[1]))' "$1" 2>/dev/null
}

# Hooks may run at any moment, so the environment in use is never changed. The new one is built beside it, and the
# script that the hooks call is replaced in one step.
install_or_upgrade() {
    if has_module onnxruntime; then extras=$extras,semantic; fi
    if has_module anthropic; then extras=$extras,llm; fi
    previous=$(readlink "$environments/current" || true)
    mkdir -p "$environments" "$launchers"
    new=$(mktemp -d "$environments/env-XXXXXX")
    trap 'rm -rf "$new"' EXIT
    trap 'exit 130' INT TERM
    install_into "$new"
    "$new/bin/akw" --version >/dev/null || fail "The new akw does not start; the lines above say why." "Nothing was changed."
    trap - EXIT INT TERM

    ln -sfn "${new##*/}" "$environments/current"
    mv "$new/bin/akw" "$launchers/akw.new"
    ln -s "$akw" "$new/bin/akw"
    mv -f "$launchers/akw.new" "$akw"
    "$new/bin/python" -c 'import shlex, sys; print(f"#!/bin/sh\nexec {shlex.quote(sys.executable)} \"$@\"")' >"$launchers/python.new"
    chmod +x "$launchers/python.new"
    mv -f "$launchers/python.new" "$launchers/python"

    # The previous environment stays until the next upgrade, since a hook or a server may still be running from it.
    for old in "$environments"/env-*; do
        [ "$old" = "$new" ] || [ "${old##*/}" = "$previous" ] || rm -rf "$old"
    done
    if [ -n "$previous" ]; then # Release 0.3.0 kept its environment around the launchers.
        rm -rf "$installation/venv/lib" "$installation/venv/lib64" "$installation/venv/include" "$installation/venv/pyvenv.cfg"
        find "$launchers" -mindepth 1 ! -name akw ! -name python -exec rm -rf {} +
    fi
}

# Links akw into the folder of commands. It prints what the user has to do about that, if anything.
link_command() {
    mkdir -p "$bin"
    other=$(command -v akw || true)
    for candidate in "$bin/akw" "$other"; do
        if [ -f "$candidate" ] && { readlink "$candidate" || true; head -c 2000 "$candidate"; } | grep -q 'agent[-_]knowledge'; then
            printf 'The akw command at %s belongs to agent-knowledge. To hand it over, run:\n' "$candidate"
            printf '  uv tool uninstall agent-knowledge && %s/install.sh\nYour data is kept. ' "$source"
            printf 'Until then, this akw is %s\n' "$akw"
            return
        fi
    done
    if [ -e "$bin/akw" ] && [ "$(readlink "$bin/akw" || true)" != "$akw" ]; then
        printf '%s belongs to another program, and was left alone. Remove it and run this again,\n' "$bin/akw"
        printf 'or call akw as %s\n' "$akw"
        return
    fi
    ln -sf "$akw" "$bin/akw"
    case ":$PATH:" in
        *":$bin:"*) ;;
        *) printf 'First put akw on your PATH. Run this, and add it to your shell profile:\n  export PATH="%s:$PATH"\n' "$bin" ;;
    esac
}

source=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
installation=${XDG_DATA_HOME:-$HOME/.local/share}/akw
environments=$installation/environments
launchers=$installation/venv/bin # Installed hook commands name this folder, so it never moves.
bin=${AKW_BIN_DIR:-$HOME/.local/bin}
akw=$launchers/akw
demo_only=false
setup_option=
semantic=false
extras=mcp,ui

for option in "$@"; do
    case $option in
        --demo) demo_only=true ;;
        --no-import) setup_option=--no-import ;;
        --semantic) semantic=true extras=$extras,semantic ;;
        --llm) extras=$extras,llm ;;
        -h | --help) usage && exit 0 ;;
        *) printf 'Error: there is no option %s.\n\n' "$option" >&2 && usage >&2 && exit 2 ;;
    esac
done

if $demo_only; then
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    echo "Installing akw in a scratch folder..."
    install_into "$scratch/venv"
    "$scratch/venv/bin/akw" demo
    exit
fi

echo "Installing akw..."
install_or_upgrade
left_to_do=$(link_command)
printf 'Installed %s.\n' "$("$akw" --version | sed 's/, version//')"
result=0
# shellcheck disable=SC2086 # It is one option or none.
"$akw" setup $setup_option --first "$left_to_do" || result=$?
if $semantic; then
    "$akw" embed || printf 'akw ranks by keywords until this is done. To carry on, run: akw embed\n'
fi
# A setup that failed may not have got as far as saying this.
[ "$result" = 0 ] || [ -z "$left_to_do" ] || printf '%s\n' "$left_to_do"
exit "$result"
