#!/bin/sh
# How `home` was made, for reading only: with guard as built from commit 4314acf at /home/dev/bin/guard,
# on a terminal, in a throwaway /home/dev. The compiled cache and the project's .git were then left out.
set -eu
frozen=${1:?the folder of the frozen pack}
export HOME=/home/dev PATH=/home/dev/bin:/home/dev/programs
mkdir -p ~/project/.guard ~/.config/guard ~/.claude ~/.codex
cd ~/project
git init -q

cat >~/.config/guard/config.toml <<'TOML'
version = 1

[rules]
"git/mirror-push" = "deny"

[[rule]]
id = "no-prod-cluster"
program = "kubectl"
args = ["--context=prod*"]
message = "Use the staging cluster."

[budgets]
messages = 10
TOML
printf '[rules]\n"destructive/power" = "warn"\n' >.guard/config.toml
guard config trust

printf '{ "model": "mine" }\n' >~/.claude/settings.json
printf '# mine\nmodel = "mine"\n' >~/.codex/config.toml
guard init --trust claude codex gemini copilot opencode cursor windsurf cline
guard key add frozen "$frozen/frozen.pub"
guard pack install "$frozen/frozen.wasm"
guard shim install
guard allow git/force-push --here --for 30d

# The hook only judges these commands.
send() {
    printf '{"session_id":"first","cwd":"%s","tool_name":"Bash","tool_input":{"command":"%s"}}' "$PWD" "$2" | guard hook "$1"
}
send claude 'ls'
send claude 'frozen-tool --release v12'
send claude 'git push --force origin feature'
send claude 'mail -s Hello team@example.com'
send codex 'npm publish'

printf 'command = ["echo", "first pass"]\ncwd = "jobs"\nnotify = false\n' >~/nightly.toml
mkdir ~/jobs
guard run ~/nightly.toml
