- id: sayso-check
  name: sayso check
  description: Finds dead, broad and leaky rules in Claude Code's settings. Needs sayso on PATH.
  entry: sayso check
  language: system
  files: (^|/)\.claude/settings(\.local)?\.json$
  require_serial: true

- id: sayso-test
  name: sayso test
  description: Checks .claude/permissions.test against the project's rules. Needs sayso on PATH.
  entry: sayso test
  language: system
  files: ^\.claude/(settings\.json|permissions\.test)$
  pass_filenames: false
