name: sayso
description: Check a project's Claude Code permissions, and show what a pull request changes about them
branding:
  icon: shield
  color: green

inputs:
  project:
    description: The folder in which Claude Code starts
    default: .
  fail-on:
    description: "Fail on a finding of this severity or above: high, medium, low or never"
    default: high
  base:
    description: The revision to compare the settings with. Empty for no comparison
    default: ${{ github.event.pull_request.base.sha }}
  fail-on-widen:
    description: Fail if the change lets anything more through
    default: "false"

runs:
  using: composite
  steps:
    - name: Install sayso
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/action/install.sh"'
      env:
        GH_TOKEN: ${{ github.token }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
    - name: Check the permissions
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/action/run.sh"'
      env:
        PROJECT: ${{ inputs.project }}
        FAIL_ON: ${{ inputs.fail-on }}
        BASE: ${{ inputs.base }}
        FAIL_ON_WIDEN: ${{ inputs.fail-on-widen }}
