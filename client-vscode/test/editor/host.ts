// Runs code-server with a built .vsix, on a copy of the test kernel, and opens it in Chromium.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { test } from "node:test";
import { chromium } from "playwright-core";
import { eventually, PATIENCE_MS, ROOT, Workbench } from "./workbench";

const SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.colorTheme": "Default Dark Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.editor.enablePreview": false,
  "chat.disableAIFeatures": true,
  "security.workspace.trust.startupPrompt": "never",
  "extensions.ignoreRecommendations": true,
  "git.enabled": false,
  "files.autoSave": "off",
  "files.refactoring.autoSave": false,
  "telemetry.telemetryLevel": "off",
  "editor.hover.above": false,
  "editor.minimap.enabled": false,
  "editor.fontFamily": "DejaVu Sans Mono, Noto Sans Mono CJK SC",
};

export interface Setup {
  /** The file to open. */
  open: string;
  target?: string;
  /** Files to add to the kernel's, by name. Those that start with `#!` are executable. */
  files?: Record<string, string>;
  settings?: Record<string, unknown>;
  untrusted?: boolean;
}

export function required(variable: string): string {
  return process.env[variable] ?? assert.fail(`${variable} is not set: run client-vscode/ci`);
}

export function vsix(target: string): string {
  return path.join(ROOT, "dist", `ascend-softsync-${target}.vsix`);
}

export function copyKernel(folder: string): void {
  fs.cpSync(path.join(ROOT, "tests/editors/ring"), folder, { recursive: true });
}

/** A test with an editor, a workspace and a home folder of its own. */
export function editorTest(
  name: string,
  setup: Setup,
  body: (editor: Workbench) => Promise<void>,
): void {
  test(name, { timeout: 8 * PATIENCE_MS }, async () => {
    const outside = Object.keys(os.networkInterfaces()).filter((each) => each !== "lo");
    assert.deepEqual(outside, [], "the browser must have loopback only: run client-vscode/ci");
    const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "softsync-")));
    const folder = writeWorkspace(home, setup);
    const server = startCodeServer(home, setup);
    try {
      await browse(await server.address, folder, server.pid, setup, name, body);
    } catch (error) {
      printLogs(home);
      throw error;
    } finally {
      process.kill(-server.pid, "SIGKILL");
      fs.rmSync(home, { recursive: true, force: true, maxRetries: 10 });
    }
  });
}

function writeWorkspace(home: string, setup: Setup): string {
  const folder = path.join(home, "ring");
  copyKernel(folder);
  const files = {
    "../data/User/settings.json": JSON.stringify({ ...SETTINGS, ...setup.settings }),
    "../config.yaml": "auth: none\n",
    ...setup.files,
  };
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(folder, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content, { mode: content.startsWith("#!") ? 0o755 : 0o644 });
  }
  return folder;
}

function startCodeServer(home: string, setup: Setup): { pid: number; address: Promise<string> } {
  // Under any Node but its own it looks fine, and activates no extension.
  const prefix = required("SOFTSYNC_CODE_SERVER");
  const node = path.join(prefix, "bin/node");
  const common = [
    path.join(prefix, "share/code-server/out/node/entry.js"),
    `--config=${home}/config.yaml`,
    `--user-data-dir=${home}/data`,
    `--extensions-dir=${home}/extensions`,
  ];
  const env = {
    HOME: home,
    PATH: "/usr/bin:/bin",
    EXTENSIONS_GALLERY: "{}",
    // A host's own Python set-up must not reach the bundled interpreter.
    ...(setup.target === "portable" ? {} : { PYTHONHOME: home, PYTHONPATH: home }),
  };
  execFileSync(node, [...common, "--install-extension", vsix(setup.target ?? "linux-x64")], {
    env,
    timeout: PATIENCE_MS,
  });

  const options = [
    "--bind-addr=127.0.0.1:0",
    "--disable-telemetry",
    "--disable-update-check",
    ...(setup.untrusted ? [] : ["--disable-workspace-trust"]),
  ];
  const log = path.join(home, "code-server.log");
  const output = fs.openSync(log, "a");
  // Detached, so that it and all that it starts are one process group.
  const child = spawn(node, [...common, ...options], {
    env,
    detached: true,
    stdio: ["ignore", output, output],
  });
  fs.closeSync(output);
  child.unref();
  const address = eventually(
    "code-server to listen",
    () => /listening on http:\/\/([\d.:]+)/.exec(fs.readFileSync(log, "utf8"))?.[1],
  );
  return { pid: child.pid!, address };
}

async function browse(
  address: string,
  folder: string,
  group: number,
  setup: Setup,
  name: string,
  body: (editor: Workbench) => Promise<void>,
): Promise<void> {
  const payload = JSON.stringify([
    ["openFile", `vscode-remote://${address}${folder}/${setup.open}`],
  ]);
  const query = new URLSearchParams({ folder, payload });
  const browser = await chromium.launch({
    executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: ["--disable-gpu", "--disable-quic"],
    timeout: PATIENCE_MS,
  });
  try {
    const page = await browser.newPage({ viewport: { width: 1200, height: 720 }, locale: "en-US" });
    page.setDefaultTimeout(PATIENCE_MS);
    const editor = new Workbench(page, folder, group);
    try {
      await page.goto(`http://${address}/?${query.toString()}`);
      await editor.showing(setup.open);
      await body(editor);
    } catch (error) {
      await editor.screenshot(`failed-${name.replace(/\W+/g, "-")}`);
      throw error;
    }
  } finally {
    await browser.close();
  }
}

function printLogs(home: string): void {
  for (const name of fs.readdirSync(home, { recursive: true, encoding: "utf8" })) {
    if (/(Soft Sync|remoteexthost)\.log$/.test(name)) {
      console.log(`--- ${name}\n${fs.readFileSync(path.join(home, name), "utf8").slice(-4000)}`);
    }
  }
}
