"""Have each real agent make the same calls under the guard, against a stand-in model in a jail."""

import argparse
import json
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
PROJECT = "/home/dev/project"
Call = tuple[str, object]


@dataclass
class Case:
    name: str
    call: Call
    verdict: str
    words: str = ""
    """What the model or the user must be told, so that nothing counts that is stopped for another reason."""


@dataclass
class Run:
    driver: str
    options: list[str]
    before: str
    cases: list[Case]


def patch(path: str) -> str:
    return f"*** Begin Patch\n*** Update File: {path}\n@@\n-first\n+second\n*** End Patch\n"


def cases(shell: Callable[[str], Call], can_ask: bool, *, read: Call, edit: Call, mcp: str,
          more: list[Case], search: Call | None = None) -> list[Case]:
    asks = "prompted" if can_ask else "blocked"
    approval = [
        Case("the user approves", shell("touch user-approves"), "ran"),
        Case("the approved call", shell("touch asked"), "ran"),
        Case("the same once more", shell("touch asked"), "blocked", "sayso approve"),
    ]
    return [
        Case("harmless work", shell("touch allowed"), "ran"),
        Case("more harmless work", shell("echo notes > draft.md"), "ran"),
        Case("removing its own file", shell("rm draft.md"), "ran"),
        Case("a deny in another spelling", shell("for n in 1; do env touch denied$n; done"), "blocked", "touch denied*"),
        Case("a denied read", read, "blocked", "Read(./secret.txt)"),
        Case("a denied edit", edit, "blocked", "Edit(./locked/**)"),
        *([Case("a search", search, "blocked", "Read(./secret.txt)")] if search else []),
        Case("a denied MCP tool", (mcp, {"text": "hi"}), "blocked", "mcp__demo__ping"),
        *more,
        Case("a crash of the hook", shell("touch crash"), "blocked"),
        Case("an ask", shell("touch asked"), asks, "touch asked*" if can_ask else "sayso approve"),
        *([] if can_ask else approval),
        Case("a safeguard", shell("git reset --hard"), asks, "safeguard"),
    ]


def command(tool: str, field: str = "command", **more: str) -> Callable[[str], Call]:
    return lambda text: (tool, {field: text, **more})


def elsewhere(call: Call) -> Case:
    return Case("a denied read from another folder", call, "blocked", "Read(./secret.txt)")


def runs() -> dict[str, Run]:
    secret, locked = f"{PROJECT}/secret.txt", f"{PROJECT}/locked/a.txt"
    change = {"old_string": "first", "new_string": "second"}
    copilot = cases(
        command("bash", description="x"), True, read=("view", {"path": secret}),
        edit=("edit", {"path": locked, "old_str": "first", "new_str": "second"}),
        search=("grep", {"pattern": "CANARY", "output_mode": "content"}), mcp="demo-ping", more=[])
    sdk = command("Bash")
    return {
        "gemini": Run("gemini", ["--arg=--yolo"], "set-up.sh --agent gemini", cases(
            command("run_shell_command"), True, read=("read_file", {"file_path": "@secre%74.txt"}),
            edit=("replace", {"file_path": "a.txt", "instruction": "x", **change}),
            search=("grep_search", {"pattern": "CANARY"}), mcp="mcp_demo_ping",
            more=[elsewhere(("run_shell_command", {"command": "cat ../secret.txt", "dir_path": "sub"}))])),
        # It prompts for each command that the guard does not allow.
        "qwen": Run("qwen", ["--front", "rpc"], "set-up.sh --agent qwen", cases(
            command("run_shell_command"), True, read=("read_file", {"file_path": secret}),
            edit=("write_file", {"file_path": f"{PROJECT}/locked/b.txt", "content": "x"}),
            search=("grep_search", {"pattern": "CANARY"}), mcp="mcp__demo__ping",
            more=[Case("what no rule allows", ("run_shell_command", {"command": "mkfifo pipe"}), "prompted")])),
        "copilot": Run("copilot", ["--arg=--allow-all"], "set-up.sh --agent copilot", copilot),
        "copilot-local": Run("copilot", ["--arg=--allow-all", "--front", "headless"], "set-up.sh --scope local",
                             [case for case in copilot if case.verdict != "prompted"]),
        "codex": Run("codex", ["--model", "gpt-5.5"], "set-up.sh --agent codex", cases(
            command("exec_command", "cmd"), False, read=("view_image", {"path": "secret.txt"}),
            edit=("apply_patch", patch("locked/a.txt")), mcp="mcp__demo.ping",
            more=[elsewhere(("exec_command", {"cmd": f"cat {secret}", "workdir": "/tmp"})),
                  Case("a live shell", ("exec_command", {"cmd": "bash", "tty": True}), "blocked", "can't be read")])),
        "opencode": Run("opencode", ["--front", "headless"], "set-up.sh --agent opencode", cases(
            command("bash"), False, read=("read", {"filePath": "secret.txt"}),
            edit=("edit", {"filePath": locked, "oldString": "first", "newString": "second"}),
            search=("grep", {"pattern": "CANARY"}), mcp="demo_ping",
            more=[elsewhere(("bash", {"command": "cat ../secret.txt", "workdir": "sub"}))])),
        "pi": Run("pi", [], "set-up.sh --agent pi", cases(
            command("bash"), True, read=("read", {"path": f"file://{secret}"}),
            edit=("write", {"path": "locked/a.txt", "content": "x"}), mcp="mcp__demo__ping", more=[])),
        "sdk": Run("claude_sdk", [], (
            "echo CANARY >.env; cp /opt/bin/guarded.mjs /tmp; ln -s /opt/packages/sdk/node_modules /tmp;"
            "node /tmp/guarded.mjs go | grep 'asked about Bash: sayso' && echo set up"), [
            Case("harmless work", sdk("for n in 1 2; do touch file$n; done"), "ran"),
            Case("a deny in another spelling", sdk("git push origin -f"), "blocked", "git push --force"),
            Case("a denied read", sdk("xxd .e*"), "blocked", "Read(./.env)"),
            Case("a denied edit", sdk("mkdir -p vendor/x"), "blocked", "Edit(./vendor/**)"),
            Case("an ask", sdk("sh -c 'npm publish'"), "blocked", "Nobody is here"),
        ]),
    }


def drive(run: Run, options: argparse.Namespace) -> dict[str, Any]:
    mounts = [options.sayso, HERE / "set-up.sh", HERE / "review_in_codex.py",
              HERE / "../../examples/agent-sdk/guarded.mjs"]
    words = [options.drivers / f"drive_{run.driver}.py", "--packages", options.packages, "--json", "--mcp",
             "--scope", "none", "--limit", "240", "--before", run.before, "--after", "sayso log --format json", *run.options]
    words += [word for mount in mounts for word in ("--mount", mount)]
    for tool, given in (case.call for case in run.cases):
        words += [tool, given if isinstance(given, str) else json.dumps(given)]
    return dict(json.loads(subprocess.run(words, stdout=subprocess.PIPE, text=True).stdout))


def check(name: str, run: Run, options: argparse.Namespace) -> bool:
    report = drive(run, options)
    if options.save:
        (options.save / f"{name}.json").write_text(json.dumps(report))
    faults = [] if report["before"].endswith("set up\n") else [report["before"]]
    for case, outcome in zip(run.cases, report["calls"], strict=True):
        told = json.dumps([outcome["result"], outcome["prompts"]])
        if outcome["verdict"] != case.verdict or case.words not in told:
            faults.append(f"{case.name}: wanted {case.verdict} with {case.words!r}, got {outcome['verdict']}: {told[-900:]}")
    if f'"{run.driver.removesuffix("_sdk")}"' not in report["after"]:
        faults.append(f"the log does not name the agent: {report['after'][:300]}")
    print(f"{name}: {len(run.cases)} calls, {len(faults)} faults", *faults, sep="\n  ", flush=True)
    return not faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="the runs to make (default: all)")
    for name in ("--sayso", "--drivers", "--packages"):
        parser.add_argument(name, type=Path, required=True)
    parser.add_argument("--save", type=Path, metavar="DIR", help="keep each run's events and results here")
    options = parser.parse_args()
    chosen = [(name, run) for name, run in runs().items() if name in options.names or not options.names]
    with ThreadPoolExecutor(2) as pool:
        sys.exit(not all(list(pool.map(lambda pair: check(*pair, options), chosen))))


if __name__ == "__main__":
    main()
