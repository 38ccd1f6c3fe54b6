import assert from "node:assert/strict";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { test, TestContext } from "node:test";
import { Host, locateServer } from "../../src/locate";

const BUNDLED = "extension/bundle/bin/ascend-softsync";
const ON_PATH = "bin/ascend-softsync";
const IN_WORKSPACE = "work/.venv/bin/ascend-softsync";

/** A host with these programs; `locate` gives paths relative to its root. */
function hostWith(t: TestContext, ...programs: string[]) {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), "softsync-locate-"));
  t.after(() => fs.rmSync(root, { recursive: true }));
  const at = (name: string) => path.join(root, name);
  for (const program of programs) {
    fs.mkdirSync(path.dirname(at(program)), { recursive: true });
    fs.writeFileSync(at(program), "", { mode: 0o755 });
  }
  if (programs.includes(BUNDLED)) {
    fs.writeFileSync(at("extension/bundle/target"), "linux-x64\n");
  }
  const host: Host = {
    target: "linux-x64",
    home: at("home"),
    searchPath: at("bin"),
    extension: at("extension"),
    folders: [at("work")],
    trusted: true,
  };
  const locate = (setting: string, changes: Partial<Host> = {}) =>
    path.relative(root, locateServer(setting, { ...host, ...changes }));
  return { at, locate };
}

test("the setting wins over the bundle, and the bundle over PATH", (t) => {
  const { at, locate } = hostWith(t, BUNDLED, ON_PATH, IN_WORKSPACE);
  assert.equal(locate(at(IN_WORKSPACE)), IN_WORKSPACE);
  assert.equal(locate(""), BUNDLED);
});

test("the setting may be a name, or relative to the workspace or the home folder", (t) => {
  const { locate } = hostWith(t, ON_PATH, IN_WORKSPACE, "home/server");
  assert.equal(locate("ascend-softsync"), ON_PATH);
  assert.equal(locate(".venv/bin/ascend-softsync"), IN_WORKSPACE);
  assert.equal(locate("${workspaceFolder}/.venv/bin/ascend-softsync"), IN_WORKSPACE);
  assert.equal(locate("~/server"), "home/server");
});

test("a wrong setting is an error, not a reason to run another server", (t) => {
  const { at, locate } = hostWith(t, BUNDLED, ON_PATH);
  fs.chmodSync(at(ON_PATH), 0o644);
  for (const setting of ["absent", at("absent"), at("bin"), at(ON_PATH)]) {
    assert.throws(() => locate(setting), { key: "badSetting", values: { path: setting } });
  }
});

test("the portable build looks on PATH, then in ~/.local/bin", (t) => {
  const local = "home/.local/bin/ascend-softsync";
  assert.equal(hostWith(t, ON_PATH, local).locate(""), ON_PATH);
  assert.equal(hostWith(t, local).locate(""), local);
  assert.throws(() => hostWith(t).locate(""), { key: "notInstalled" });
});

test("a bundle for another host names the file to install", (t) => {
  const { locate } = hostWith(t, BUNDLED);
  assert.throws(() => locate("", { target: "linux-arm64" }), /ascend-softsync-linux-arm64\.vsix/);
  assert.throws(() => locate("", { target: "darwin-arm64" }), /ascend-softsync-portable\.vsix/);
  assert.equal(hostWith(t, BUNDLED, ON_PATH).locate("", { target: "linux-arm64" }), ON_PATH);
});

test("nothing is run from an untrusted workspace", (t) => {
  const { at, locate } = hostWith(t, IN_WORKSPACE, "work-tools/server");
  const untrusted = { trusted: false, searchPath: at("work/.venv/bin") };
  assert.throws(() => locate(".venv/bin/ascend-softsync", untrusted), { key: "untrusted" });
  assert.throws(() => locate("", untrusted), { key: "notInstalled" });
  assert.equal(locate(at("work-tools/server"), untrusted), "work-tools/server");
});
