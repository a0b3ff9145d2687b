#!/bin/sh
# The hook starts for every tool call, so `sayso` on PATH should be the binary itself.
# Only npm links to the file. Other package managers wrap it as the script that it was.
case ${npm_config_user_agent-} in
  npm/*) ln -f "native/$(uname -s)-$(uname -m)/sayso" bin/sayso || true ;;
esac
