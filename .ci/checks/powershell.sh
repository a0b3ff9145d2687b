#!/usr/bin/env bash
# The real PowerShell must find the same commands in a script as sayso does, and have the same cmdlets.
set -euo pipefail

[ -d "$TOOLS/powershell" ] || micromamba create -qy -p "$TOOLS/powershell" -c conda-forge powershell=7.6.6
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
pwsh() {
  env -i HOME="$scratch" PATH=/usr/bin:/bin DOTNET_ROOT="$TOOLS/powershell/lib/dotnet" \
    DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 POWERSHELL_TELEMETRY_OPTOUT=1 "$TOOLS/powershell/bin/pwsh" -NoProfile -File "$@"
}

tests=crates/powershell/tests
export POWERSHELL_SCRIPTS=$scratch/scripts.jsonl POWERSHELL_CMDLETS=$scratch/cmdlets.jsonl
pwsh $tests/record.ps1 $tests/scripts.txt | diff $tests/recorded.jsonl -
python3 $tests/scramble.py >"$scratch/scripts.txt"
pwsh $tests/record.ps1 "$scratch/scripts.txt" >"$POWERSHELL_SCRIPTS"
pwsh $tests/cmdlets.ps1 >"$POWERSHELL_CMDLETS"
cargo test --locked --workspace --test powershell -- --ignored

# Claude Code's PowerShell tool, alone and with the guard. What it allows does run, in the jail.
cat >"$scratch/pwsh" <<'EOS'
#!/bin/sh
DOTNET_ROOT=/opt/bin/powershell/lib/dotnet DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 exec /opt/bin/powershell/powershell/pwsh "$@"
EOS
chmod +x "$scratch/pwsh"
cargo xtask record --claude "$CLAUDE" --check --mount "$SAYSO" --mount "$scratch/pwsh" --mount "$TOOLS/powershell" $tests/claude.jsonl
