#!/usr/bin/python3
"""A stand-in for the registries of Cargo, npm, Python and Go, with one package each. It goes into the background."""

import base64
import hashlib
import io
import json
import os
import tarfile
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PORT = 8099
BASE = f"http://registry.test:{PORT}"


def tarball(files: dict[str, str]) -> bytes:
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w:gz") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    return out.getvalue()


def zipped(files: dict[str, str]) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return out.getvalue()


CRATE = tarball({
    "answer-1.0.0/Cargo.toml": '[package]\nname = "answer"\nversion = "1.0.0"\n',
    "answer-1.0.0/src/lib.rs": "pub const VALUE: u8 = 42;",
})
NPM = tarball({"package/package.json": '{"name": "answer", "version": "1.0.0"}', "package/index.js": "exports.value = 42"})
WHEEL = zipped({
    "answer.py": "VALUE = 42",
    "answer-1.0.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: answer\nVersion: 1.0.0\n",
    "answer-1.0.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    "answer-1.0.0.dist-info/RECORD": "",
})
GO_MOD = "module example.test/answer\n"
NPM_DIST = {"tarball": f"{BASE}/answer/-/answer-1.0.0.tgz", "integrity": "sha512-" + base64.b64encode(hashlib.sha512(NPM).digest()).decode()}

PAGES: dict[str, bytes | str | dict] = {
    "/": "a stand-in",
    "/cargo/config.json": {"dl": f"{BASE}/crates"},
    "/cargo/an/sw/answer": {"name": "answer", "vers": "1.0.0", "deps": [], "features": {}, "cksum": hashlib.sha256(CRATE).hexdigest()},
    "/crates/answer/1.0.0/download": CRATE,
    "/answer": {
        "name": "answer", "dist-tags": {"latest": "1.0.0"}, "time": {"1.0.0": "2020-01-01T00:00:00Z"},
        "versions": {"1.0.0": {"name": "answer", "version": "1.0.0", "dist": NPM_DIST}},
    },
    "/answer/-/answer-1.0.0.tgz": NPM,
    "/simple/answer/": '<a href="/answer-1.0.0-py3-none-any.whl">answer-1.0.0-py3-none-any.whl</a>',
    "/answer-1.0.0-py3-none-any.whl": WHEEL,
    "/example.test/answer/@v/v1.0.0.info": {"Version": "v1.0.0"},
    "/example.test/answer/@v/v1.0.0.mod": GO_MOD,
    "/example.test/answer/@v/v1.0.0.zip": zipped({
        "example.test/answer@v1.0.0/go.mod": GO_MOD,
        "example.test/answer@v1.0.0/answer.go": "package answer\n\nconst Value = 42\n",
    }),
}


class Registry(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        page = PAGES.get(self.path, b"")
        text = json.dumps(page) if isinstance(page, dict) else page
        body = text.encode() if isinstance(text, str) else text
        self.send_response(200 if self.path in PAGES else 404)
        self.send_header("content-type", "text/html" if isinstance(page, str) else "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_POST = do_GET

    def log_message(self, *_: object) -> None:
        pass


server = ThreadingHTTPServer(("127.0.0.1", PORT), Registry)
if os.fork() == 0:
    server.serve_forever()
