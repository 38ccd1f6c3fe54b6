// The entry point. The server starts with the first sign of Ascend C, or with a command.

import * as fs from "node:fs";
import * as path from "node:path";
import * as vscode from "vscode";
import { registerCommands } from "./commands";
import { DOCUMENTS, looksLikeAscendC } from "./dialect";
import { registerExplanations } from "./explanations";
import { registerNavigation } from "./navigation";
import { Server } from "./server";
import { serverPath } from "./settings";
import { registerStatus } from "./status";
import { registerTree } from "./tree";

let active: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const output = vscode.window.createOutputChannel("Ascend Soft Sync");
  const server = new Server(context.extensionPath, output);
  active = server;
  const restartIf = (condition: boolean) => condition && server.wanted && server.restart();
  context.subscriptions.push(
    output,
    registerStatus(server),
    registerTree(server),
    registerCommands(server),
    registerNavigation(server),
    registerExplanations(server),
    vscode.commands.registerCommand("softsync.restart", () => void server.restart()),
    vscode.commands.registerCommand("softsync.showOutput", () => output.show()),
    vscode.workspace.onDidChangeConfiguration((change) =>
      restartIf(change.affectsConfiguration("softsync.server.path")),
    ),
    vscode.workspace.onDidGrantWorkspaceTrust(() => restartIf(serverPath() !== "")),
    startOnAscendC(server),
  );
}

export async function deactivate(): Promise<void> {
  await active?.stop();
}

function startOnAscendC(server: Server): vscode.Disposable {
  function inspect(document: vscode.TextDocument, source = () => document.getText()): void {
    if (
      !server.wanted &&
      vscode.languages.match(DOCUMENTS, document) &&
      looksLikeAscendC(document.uri.path, source())
    ) {
      void server.running();
    }
  }

  const folders = vscode.workspace.workspaceFolders ?? [];
  if (folders.some(({ uri }) => fs.existsSync(path.join(uri.fsPath, "softsync.toml")))) {
    void server.running();
  }
  vscode.workspace.textDocuments.forEach((document) => inspect(document));
  return vscode.Disposable.from(
    vscode.workspace.onDidOpenTextDocument((document) => inspect(document)),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      // Only what was inserted and its line: this runs on every key in every C++ project.
      for (const { text, range } of contentChanges) {
        inspect(
          document,
          () => text + document.lineAt(document.validatePosition(range.start)).text,
        );
      }
    }),
  );
}
