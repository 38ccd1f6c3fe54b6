// Shows a rule's page, from the server and so without a network, in a Markdown preview.

import * as path from "node:path";
import * as vscode from "vscode";
import * as protocol from "./protocol";
import type { Server } from "./server";
import { text } from "./settings";

const SCHEME = "softsync-rule";
const COMMAND = "softsync.explain";

/** The server links to the page's file, which would open as Markdown source. */
export function linkToExplanation(diagnostic: vscode.Diagnostic): vscode.Diagnostic {
  if (diagnostic.source === "softsync" && typeof diagnostic.code === "object") {
    const query = JSON.stringify([diagnostic.code.value]);
    diagnostic.code.target = vscode.Uri.from({ scheme: "command", path: COMMAND, query });
  }
  return diagnostic;
}

export function registerExplanations(server: Server): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.Uri>();
  return vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      onDidChange: changed.event,
      async provideTextDocumentContent(uri) {
        const rule = path.posix.basename(uri.path, ".md");
        const page = await (await server.running())?.sendRequest(protocol.explain, { rule });
        return page?.markdown ?? text("notRunning");
      },
    }),
    vscode.commands.registerCommand(COMMAND, (rule: string) => {
      const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${rule}.md` });
      changed.fire(uri); // VS Code keeps the page, perhaps in another language.
      return vscode.commands.executeCommand("markdown.showPreviewToSide", uri);
    }),
  );
}
