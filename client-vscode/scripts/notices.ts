// Collects the licences of what a .vsix contains. A component without one fails the build.

import * as fs from "node:fs";
import * as path from "node:path";

export interface Notice {
  component: string;
  licence: string;
}

/** For the npm packages that the bundled `sources` come from. */
export function npmNotices(sources: string[]): Notice[] {
  const folders = sources.flatMap(
    (source) => /^.*node_modules[/\\](?:@[^/\\]+[/\\])?[^/\\]+/.exec(source) ?? [],
  );
  return [...new Set(folders)].map((folder) => {
    const { name, version } = readRecord(path.join(folder, "package.json"));
    return notice(`${name} ${version}`, folder);
  });
}

export function condaNotice(prefix: string, wanted: string): Notice {
  const metadata = path.join(prefix, "conda-meta");
  const file = fs.readdirSync(metadata).find((name) => new RegExp(`^${wanted}-\\d`).test(name));
  const { name, version, extracted_package_dir } = readRecord(path.join(metadata, `${file}`));
  return notice(`${name} ${version}`, path.join(`${extracted_package_dir}`, "info/licenses"));
}

/** For the distributions that pip has installed in `folder`, apart from the project's own. */
export function wheelNotices(folder: string): Notice[] {
  return fs
    .readdirSync(folder)
    .filter((name) => name.endsWith(".dist-info") && !name.startsWith("ascend_softsync-"))
    .map((name) =>
      notice(path.basename(name, ".dist-info").replace("-", " "), path.join(folder, name)),
    );
}

export function writeNotices(file: string, notices: Notice[]): void {
  const rule = "=".repeat(80);
  const sections = notices.map(
    ({ component, licence }) => `${rule}\n${component}\n${rule}\n\n${licence}\n`,
  );
  fs.writeFileSync(
    file,
    ["This extension contains the following software.\n", ...sections].join("\n"),
  );
}

function notice(component: string, folder: string): Notice {
  const files = [folder, path.join(folder, "licenses")]
    .filter((each) => fs.existsSync(each))
    .flatMap((each) =>
      fs
        .readdirSync(each, { withFileTypes: true })
        .filter((entry) => entry.isFile() && /licen[cs]e|copying|notice/i.test(entry.name))
        .map((entry) => path.join(each, entry.name)),
    );
  if (files.length === 0) {
    throw new Error(`${component} has no licence file in ${folder}`);
  }
  return {
    component,
    licence: files.map((file) => fs.readFileSync(file, "utf8").trimEnd()).join("\n\n"),
  };
}

function readRecord(file: string): Record<string, string> {
  return JSON.parse(fs.readFileSync(file, "utf8")) as Record<string, string>;
}
