import assert from "node:assert/strict";
import * as fs from "node:fs";
import * as path from "node:path";
import { test } from "node:test";
import manifest from "../../package.json";
import english from "../../package.nls.json";

const read = (file: string) => fs.readFileSync(path.join(__dirname, "../../..", file), "utf8");

test("the extension has the server's version", () => {
  const version = /__version__ = "(.+)"/.exec(read("server/ascend_softsync/__init__.py"))?.[1];
  assert.equal(manifest.version, version);
});

test("the manual names every setting and command", () => {
  const manual = read("docs/editors.md");
  const { configuration, commands } = manifest.contributes;
  const names = [
    ...Object.keys(configuration.properties),
    ...commands.flatMap(({ command, title }) => [
      command,
      english[title.slice(1, -1) as keyof typeof english],
    ]),
  ];
  assert.deepEqual(
    names.filter((name) => !manual.includes(name)),
    [],
  );
});
