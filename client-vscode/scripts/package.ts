// Builds dist/ascend-softsync-TARGET.vsix for the targets named, or for all three.

import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { bundleServer, PLATFORMS } from "./bundle";
import { npmNotices, writeNotices } from "./notices";

const CLIENT = path.resolve(__dirname, "..");
const ROOT = path.dirname(CLIENT);
const SCHEMA = path.join(ROOT, "server/ascend_softsync/project/softsync.schema.json");
const TARGETS = [...Object.keys(PLATFORMS), "portable"];

async function packageFor(target: string, scratch: string): Promise<void> {
  const stage = path.join(scratch, target);
  const { metafile } = await build({
    absWorkingDir: CLIENT,
    entryPoints: ["src/extension.ts"],
    outfile: path.join(stage, "out/extension.js"),
    bundle: true,
    minify: true,
    platform: "node",
    target: "node18",
    external: ["vscode"],
    metafile: true,
  });
  for (const name of ["package.json", "package.nls.json", "package.nls.zh-cn.json", "README.md"]) {
    fs.copyFileSync(path.join(CLIENT, name), path.join(stage, name));
  }
  fs.copyFileSync(SCHEMA, path.join(stage, "out/softsync.schema.json"));
  // vsce warns unless there is such a list, though nothing else is staged.
  fs.writeFileSync(path.join(stage, ".vscodeignore"), ".vscodeignore\n");

  const bundled = target in PLATFORMS;
  writeNotices(path.join(stage, "THIRD-PARTY-NOTICES.txt"), [
    ...npmNotices(Object.keys(metafile.inputs).map((input) => path.join(CLIENT, input))),
    ...(bundled ? bundleServer(ROOT, target, path.join(stage, "bundle"), scratch) : []),
  ]);

  fs.mkdirSync(path.join(ROOT, "dist"), { recursive: true });
  await createVSIX({
    cwd: stage,
    packagePath: path.join(ROOT, "dist", `ascend-softsync-${target}.vsix`),
    target: bundled ? target : undefined,
    dependencies: false,
    allowMissingRepository: true,
    skipLicense: true,
  });
}

async function main(targets: string[]): Promise<void> {
  const unknown = targets.find((target) => !TARGETS.includes(target));
  if (unknown) {
    throw new Error(`unknown target ${unknown}; choose from ${TARGETS.join(", ")}`);
  }
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "softsync-build-"));
  try {
    for (const target of new Set(targets.length ? targets : TARGETS)) {
      await packageFor(target, scratch);
    }
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}

main(process.argv.slice(2)).catch((error: Error) => {
  console.error(`error: ${error.message}`);
  process.exitCode = 1;
});
