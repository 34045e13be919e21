#!/usr/bin/env bash
# Installs the harbor-policy that this Action came with, outside the workspace.
set -euo pipefail

venv=$(mktemp -d "$RUNNER_TEMP/harbor-policy-venv.XXXXXX")
# Without -I, Python would import a `venv.py` or `pip.py` from the pull request.
"$PYTHON" -I -m venv "$venv"
# For a single run, compiling the default pack ahead gains nothing.
HATCH_BUILD_NO_HOOKS=true "$venv/bin/python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
echo "program=$venv/bin/harbor-policy" >>"$GITHUB_OUTPUT"
