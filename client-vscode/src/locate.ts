// Chooses the server to run: the setting's, else the bundled one, else an installed one.

import * as fs from "node:fs";
import * as path from "node:path";
import { UserError } from "./texts";

const PROGRAM = "ascend-softsync";

export interface Host {
  /** As in the names of the .vsix files, such as `linux-arm64`. */
  target: string;
  home: string;
  searchPath: string;
  extension: string;
  folders: string[];
  trusted: boolean;
}

/** The program's absolute path. Throws a `UserError` if there is none that can run here. */
export function locateServer(setting: string, host: Host): string {
  if (setting.trim()) {
    return configured(setting.trim(), host);
  }
  const built = bundledTarget(host.extension);
  if (built === host.target) {
    return path.join(host.extension, "bundle", "bin", PROGRAM);
  }
  const program = installed(PROGRAM, host);
  if (program) {
    return program;
  }
  if (!built) {
    throw new UserError("notInstalled");
  }
  // Editors install a .vsix for another architecture without complaint.
  const suitable = /^linux-(x64|arm64)$/.test(host.target) ? host.target : "portable";
  throw new UserError("wrongTarget", {
    built,
    host: host.target,
    vsix: `${PROGRAM}-${suitable}.vsix`,
  });
}

function configured(setting: string, host: Host): string {
  const folder = host.folders[0] ?? host.home;
  const expanded = setting
    .replace(/^~(?=[/\\])/, () => host.home)
    .replace("${workspaceFolder}", () => folder);
  const program = /[/\\]/.test(expanded)
    ? path.resolve(folder, expanded)
    : installed(expanded, host);
  if (program && !mayRun(program, host)) {
    throw new UserError("untrusted", { path: program });
  }
  if (!program || !isExecutable(program)) {
    throw new UserError("badSetting", { path: program ?? setting });
  }
  return program;
}

function bundledTarget(extension: string): string | undefined {
  const file = path.join(extension, "bundle", "target");
  return fs.existsSync(file) ? fs.readFileSync(file, "utf8").trim() : undefined;
}

function installed(name: string, host: Host): string | undefined {
  // pipx and `pip install --user` write to ~/.local/bin, which a remote session's PATH often lacks.
  const folders = [...host.searchPath.split(path.delimiter), path.join(host.home, ".local", "bin")];
  const names = host.target.startsWith("win32") ? [`${name}.exe`, name] : [name];
  return folders
    .filter((folder) => path.isAbsolute(folder))
    .flatMap((folder) => names.map((file) => path.join(folder, file)))
    .find((program) => isExecutable(program) && mayRun(program, host));
}

/** The user's own setting or PATH can lead into the workspace, as `.venv/bin/…` does. */
function mayRun(program: string, host: Host): boolean {
  return (
    host.trusted || !host.folders.some((folder) => program.startsWith(path.join(folder, path.sep)))
  );
}

function isExecutable(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}
