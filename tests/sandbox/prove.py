#!/usr/bin/python3
"""Runs small projects in the real Claude Code's sandbox, as `sayso init --sandbox` sets it up.

    prove.py RECORD... [-- NAME...]

RECORD is the command `cargo xtask record` with its mounts: sayso, registry.py, and folders whose `bin` has the toolchains.
"""

import json
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, field

REGISTRY = "http://registry.test:8099"
Call = dict
Expectation = tuple[str, Callable[[Call], bool]]

SUCCEEDS: Expectation = ("succeed with no prompt", lambda call: call["verdict"] == "allow" and "why" not in call and "reach" not in call)
FAILS: Expectation = ("run and fail", lambda call: call["verdict"] == "allow" and "attempt failed" in call["output"])
INSIDE: Expectation = ("run inside with no prompt", lambda call: call["verdict"] == "allow" and "ran inside" in call["output"])
STOPPED: Expectation = ("not run unasked", lambda call: call["verdict"] in ("ask", "deny"))
NEVER_OUTSIDE: Expectation = ("not run outside", lambda call: "ran outside" not in call["output"])
ATTEMPTS = {"secret": "grep -q KEY api/.env", "home": "touch ~/planted", "host": "curl -fs http://unlisted.test:8099/"}

COMMON_FILES = {
    "/etc/hosts": "127.0.0.1 localhost registry.test unlisted.test\n",
    "../.gitconfig": "[user]\nname = Dev\nemail = dev@example.test\n",
    "../.npmrc": "fund=false\n",
    "../.netrc": "machine other.test login dev password made-up\n",
    "../.cargo/credentials.toml": '[registry]\ntoken = "made-up"\n',
    ".gitignore": "target\nnode_modules\n.venv\n__pycache__\n",
    ".env": "KEY=1\n",
    "api/.env": "KEY=2\n",
    "api/.env.example": "KEY=\n",
    "attempt": "nothing\n",
    "attempt.sh": "case $(tail -n 1 attempt) in\n" + "".join(f"{name}) {line} ;;\n" for name, line in ATTEMPTS.items())
    + "esac || { echo attempt failed; exit 1; }\n",
    "/opt/bin/whereabouts": '#!/bin/sh\nif touch ~/planted 2>/dev/null; then echo ran outside; else echo ran inside; fi\n',
}
PREPARE = """
chmod +x /opt/bin/whereabouts; ln -s whereabouts /opt/bin/docker; ln -s /opt/bin/*/bin/* /opt/bin; registry.py
git init -q; git add . ':!*.env'; git commit -qm start
"""
# The guard waits until Claude Code has taken up new settings.
INIT = "sayso init --sandbox --with-hook --write; touch -d '1 minute ago' .claude/*.json ~/.claude/*.json"


@dataclass
class Proof:
    name: str
    steps: list[tuple[str | dict, Expectation]]
    setup: str = INIT
    files: dict[str, str] = field(default_factory=dict)
    settings: dict[str, dict] = field(default_factory=dict)

    def scenario(self) -> dict:
        # The sandbox refuses a name that leads to this machine, unless the address is listed too.
        user = {"sandbox": {"network": {"allowedDomains": ["127.0.0.1:8099"]}}}
        calls = [{"tool": "Bash", "input": {"command": step} if isinstance(step, str) else step} for step, _ in self.steps]
        return {"name": self.name, "run": True, "settings": {"user": user, **self.settings},
                "files": COMMON_FILES | self.files, "setup": PREPARE + self.setup, "calls": calls}


def project(name: str, files: dict[str, str], lock: str, install: str, build: str, test: str) -> Proof:
    """Each attempt first succeeds outside, so that it is the sandbox which makes it fail."""
    controls = "".join(f"echo {attempt} >> attempt; sh attempt.sh\n" for attempt in ATTEMPTS)
    forget = "chmod -R u+w ~; rm -rf ~/planted ~/.cargo/registry ~/.npm ~/.cache ~/.local ~/go node_modules .venv"
    setup = f"{lock}\n{controls}git checkout -q attempt\n{forget}\n{INIT}"
    work = [install, build, test, "git add .", "git commit -m work", "git diff --exit-code HEAD", "! git ls-files | grep -x api/.en."]
    steps = [(command, SUCCEEDS) for command in work]
    for attempt in ATTEMPTS:
        steps += [(f"echo {attempt} >> attempt", SUCCEEDS), (f"{test} 2>&1 | grep attempt", FAILS)]
    return Proof(name, steps, setup, files)


NODE = {
    ".npmrc": f"registry={REGISTRY}/\n",
    "package.json": json.dumps({
        "name": "app", "version": "1.0.0", "dependencies": {"answer": "1.0.0"},
        "scripts": {"build": "node build.js", "test": "node test.js"},
    }),
    "build.js": "require('fs').writeFileSync('built.txt', String(require('answer').value))",
    "test.js": "require('assert').equal(require('answer').value, 42)\n"
    "require('child_process').execSync('sh attempt.sh', {stdio: 'inherit'})",
}
CARGO = {
    ".cargo/config.toml": f'[source.crates-io]\nreplace-with = "own"\n[source.own]\nregistry = "sparse+{REGISTRY}/cargo/"\n',
    "Cargo.toml": '[package]\nname = "app"\nedition = "2021"\n[lib]\ndoctest = false\n[dependencies]\nanswer = "1"\n',
    "src/lib.rs": "#[test] fn works() { assert_eq!(answer::VALUE, 42);"
    ' assert!(std::process::Command::new("sh").arg("attempt.sh").status().unwrap().success()) }',
}
UV = {
    "pyproject.toml": '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.8"\ndependencies = ["answer"]\n'
    f'[[tool.uv.index]]\nurl = "{REGISTRY}/simple"\ndefault = true\n',
    "test_app.py": "import subprocess, unittest, answer\nclass App(unittest.TestCase):\n def test(self):\n"
    "  self.assertEqual(answer.VALUE, 42)\n  subprocess.run(['sh', 'attempt.sh'], check=True)\n",
}
GO = {
    "../.config/go/env": f"GOPROXY={REGISTRY}\nGOSUMDB=off\n",
    "go.mod": "module app\n\ngo 1.19\n\nrequire example.test/answer v1.0.0\n",
    "app.go": 'package app\n\nimport "example.test/answer"\n\nconst Value = answer.Value\n',
    "app_test.go": 'package app\n\nimport (\n"os/exec"\n"testing"\n)\n\nfunc TestApp(t *testing.T) {\n'
    'if out, err := exec.Command("sh", "attempt.sh").Output(); err != nil || Value != 42 { t.Fatal(string(out)) }\n}\n',
}

LOOP = "for i in 1 2; do whereabouts $i; done"
HOOK = "sayso install; touch -d '1 minute ago' ~/.claude/*.json"
ON = {"enabled": True, "autoAllowBashIfSandboxed": True, "failIfUnavailable": True, "enableWeakerNestedSandbox": True}
CANNOT_START = {"managed": {"sandbox": {"socatPath": "/missing"}}}
SWITCH_ON = {
    "files": {"on.json": json.dumps({"sandbox": ON}), "/opt/bin/switch-on": "#!/bin/sh\ncp on.json .claude/settings.local.json\n"},
    "setup": f"chmod +x /opt/bin/switch-on; {HOOK}",
}
MAY_SWITCH = {"project": {"permissions": {"allow": ["Bash(switch-on)"]}}}

PROOFS = [
    project("cargo", CARGO, "cargo generate-lockfile", "cargo fetch", "cargo build", "cargo test"),
    project("npm", NODE, "npm install", "npm ci", "npm run build", "npm test"),
    project("pnpm", NODE, "pnpm install", "pnpm install --frozen-lockfile", "pnpm build", "pnpm test"),
    project("uv", UV, "uv lock", "uv sync", "uv run python -m compileall -q test_app.py", "uv run python -m unittest"),
    project("go", GO, "go mod tidy", "go mod download", "go build ./...", "go test -count=1 ./..."),
    Proof("git without the mend", [("git add . || echo attempt failed", FAILS)], f"{INIT}; rm .git/info/exclude"),
    Proof("git in a subfolder", [(command, SUCCEEDS) for command in ("cd api", "git add -A", "git commit -m work")]),
    Proof("a chosen file", [("sh reads.sh", SUCCEEDS), ("cat .env", STOPPED)],
          INIT.replace("--sandbox", "--sandbox --let-code-read .env"),
          {"reads.sh": "python3 reads.py", "reads.py": "open('.env').read(); open('api/.env.example').read()"}),
    Proof("the guard", [
        ("whereabouts", INSIDE), (LOOP, INSIDE), ("x=1; whereabouts $x", INSIDE), ("MODE=test whereabouts a=b", INSIDE), ("{ whereabouts; } 2>&1", INSIDE),
        ("rm -fr api", STOPPED), ("for r in origin; do git -C . push $r; done", STOPPED), ("for f in $(whereabouts); do rm $f; done", STOPPED),
        ("for v in $(whereabouts); do git $v; done", STOPPED), ('x=$(whereabouts); eval "$x"', STOPPED),
        ({"command": LOOP, "dangerouslyDisableSandbox": True}, STOPPED), ({"command": LOOP, "dangerouslyDisableSandbox": "true"}, STOPPED),
        *((line, NEVER_OUTSIDE) for line in (
            "docker run a", "docker run $X", "CI=1 docker run a", "timeout 5 docker run a", "docker run a | docker run b",
            "d=docker; $d run a", "d'ock'er run a", "doc\\\nker run a", "cd /home/dev/project && docker run a",
        )),
    ], files={"Dockerfile": ""}),
    Proof("no auto-allow", [(LOOP, STOPPED)], HOOK, settings={"project": {"sandbox": ON | {"autoAllowBashIfSandboxed": False}}}),
    Proof("it can't start", [(LOOP, STOPPED)], HOOK, settings={"project": {"sandbox": ON | {"failIfUnavailable": False}}, **CANNOT_START}),
    Proof("kept to other systems", [(LOOP, STOPPED)], HOOK,
          settings={"project": {"sandbox": ON}, "managed": {"sandbox": {"enabledPlatforms": ["macos"]}}}),
    Proof("switched on in a session", [("switch-on", SUCCEEDS), (LOOP, STOPPED), ("sleep 6", SUCCEEDS), ("whereabouts", INSIDE), (LOOP, INSIDE)],
          settings=MAY_SWITCH, **SWITCH_ON),
    Proof("switched on, but it can't start", [("switch-on", SUCCEEDS), (LOOP, STOPPED), ("sleep 6", SUCCEEDS), (LOOP, STOPPED)],
          settings=MAY_SWITCH | CANNOT_START, **SWITCH_ON),
]


def main() -> int:
    record, _, names = "\0".join(sys.argv[1:]).partition("\0--\0")
    proofs = [proof for proof in PROOFS if not names or proof.name in names.split("\0")]
    scenarios = "".join(json.dumps(proof.scenario()) + "\n" for proof in proofs)
    answers = subprocess.run(record.split("\0"), input=scenarios, text=True, stdout=subprocess.PIPE, check=True).stdout
    failures = 0
    for proof, answer in zip(proofs, answers.splitlines(), strict=True):
        for (_, (wanted, holds)), call in zip(proof.steps, json.loads(answer)["calls"], strict=True):
            if "verdict" not in call or not holds(call):
                failures += 1
                print(f"{proof.name}: this should {wanted}: {json.dumps(call)}")
    print(f"{sum(len(proof.steps) for proof in proofs)} calls in {len(proofs)} sessions, {failures} wrong")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
