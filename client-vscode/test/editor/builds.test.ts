// The portable and Arm builds, on an x86-64 machine.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { test } from "node:test";
import { copyKernel, editorTest, required, vsix } from "./host";

const open = "ring_pass.cpp";
const files = {
  "../.local/bin/ascend-softsync": `#!/bin/sh\nexec "${required("SOFTSYNC_PYTHON")}" -m ascend_softsync "$@"\n`,
};

editorTest(
  "the portable build runs an installed server",
  { open, target: "portable", files },
  (editor) => editor.squiggles.first().waitFor(),
);

editorTest("the portable build says when there is none", { open, target: "portable" }, (editor) =>
  editor.notification("was not found on this host").waitFor(),
);

editorTest(
  "the Arm build names the file for this host",
  { open, target: "linux-arm64" },
  (editor) => editor.notification("ascend-softsync-linux-x64.vsix").waitFor(),
);

test("the Arm server fixes a kernel and speaks LSP, under qemu", (t) => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "softsync-"));
  t.after(() => fs.rmSync(folder, { recursive: true }));
  execFileSync("unzip", ["-q", vsix("linux-arm64"), "-d", folder]);
  const cwd = path.join(folder, "ring");
  copyKernel(cwd);
  const python = ["-L", "/usr/aarch64-linux-gnu", `${folder}/extension/bundle/bin/python3.12`];
  const run = (values: string[], input = "") =>
    spawnSync("qemu-aarch64", [...python, "-I", "-S", "-m", "ascend_softsync", ...values], {
      cwd,
      input,
      encoding: "utf8",
    });

  const before = run(["check", "."]);
  assert.match(before.stdout, /unreported-wait/, before.stderr);
  run(["check", "--fix", "--unsafe-fixes", "."]);
  assert.equal(run(["check", "."]).status, 0);

  const initialize = JSON.stringify({
    jsonrpc: "2.0",
    id: 1,
    method: "initialize",
    params: { capabilities: {} },
  });
  const served = run(["serve"], `Content-Length: ${initialize.length}\r\n\r\n${initialize}`);
  assert.match(served.stdout, /codeActionProvider/, served.stderr);
});
