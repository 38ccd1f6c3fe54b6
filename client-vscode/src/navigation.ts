// The commands that the server's lenses and template fixes carry.

import * as vscode from "vscode";
import { Location, Position } from "vscode-languageclient/node";
import { DOCUMENTS } from "./dialect";
import { findPlaceholders } from "./placeholders";
import type { Server } from "./server";
import { text } from "./settings";

const NEXT_PLACEHOLDER = "softsync.nextPlaceholder";

/**
 * VS Code keeps a command's arguments with the list of actions, and the action's own edit can
 * discard that list before the command runs. The files that they name are open by then anyway.
 */
export function detachCommand<Action extends vscode.CodeAction | vscode.Command>(
  action: Action,
): Action {
  if (typeof action.command === "object" && action.command.command === NEXT_PLACEHOLDER) {
    action.command.arguments = undefined;
  }
  return action;
}

export function registerNavigation(server: Server): vscode.Disposable {
  async function showPeers(uri: string, position: Position, peers: Location[]): Promise<void> {
    const convert = (await server.running())?.protocol2CodeConverter;
    if (convert) {
      // One peer is jumped to; several are listed in place.
      await vscode.commands.executeCommand(
        "editor.action.goToLocations",
        convert.asUri(uri),
        convert.asPosition(position),
        peers.map((peer) => convert.asLocation(peer)),
        "peek",
      );
    }
  }
  return vscode.Disposable.from(
    vscode.commands.registerCommand("softsync.showPeers", showPeers),
    vscode.commands.registerCommand(NEXT_PLACEHOLDER, nextPlaceholder),
  );
}

/** Looks in the active editor, then in other open files, then wherever the server has flagged one. */
async function nextPlaceholder(): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  const flagged = vscode.languages
    .getDiagnostics()
    .filter(([, all]) =>
      all.some(({ code }) => typeof code === "object" && code.value === "unfilled-placeholder"),
    )
    .map(([uri]) => uri);
  const uris = [
    ...(editor ? [editor.document.uri] : []),
    ...vscode.workspace.textDocuments
      .filter((each) => vscode.languages.match(DOCUMENTS, each))
      .map(({ uri }) => uri),
    ...flagged,
  ];
  for (const uri of uris) {
    const document = await vscode.workspace.openTextDocument(uri);
    const cursor = document === editor?.document ? document.offsetAt(editor.selection.end) : 0;
    const all = findPlaceholders(document.getText());
    const next = all.find(({ start }) => start >= cursor) ?? all[0];
    if (next) {
      const selection = new vscode.Range(
        document.positionAt(next.start),
        document.positionAt(next.end),
      );
      await vscode.window.showTextDocument(document, { selection });
      return;
    }
  }
  void vscode.window.showInformationMessage(text("noPlaceholder"));
}
