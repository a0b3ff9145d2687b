# Settings of `sayso serve`. A running server reads them once, when it starts.

# allowlist: refuse what is not allowed below. ask: a person may approve it. allow_all: run it.
permission_mode: allowlist

# Commands may run in these folders and touch only the files in them.
allowed_directories:
  - "~"

# Without this list, commands that only read are allowed. With it, only those that it names are.
# allowed_commands:
#   - pattern: git status
#   - pattern: "^make (test|lint)$"
#     is_regex: true
#     description: The project's checks

# Blocked in every mode, on top of the built-in list and your Claude Code deny rules.
blocked_commands: []

timeout_seconds: 300
max_output_size: 100000
shell: /bin/bash
environment_passthrough: [PATH, HOME, USER, LANG, LC_ALL]
