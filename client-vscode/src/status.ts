// The status bar item. It, and the tree, appear only once a server has been asked for.

import * as vscode from "vscode";
import type { Server } from "./server";
import { text } from "./settings";

const ICONS = {
  idle: "circle-large-outline",
  starting: "loading~spin",
  indexing: "sync~spin",
  ready: "arrow-swap",
  failed: "error",
};

export function registerStatus(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("softsync", vscode.StatusBarAlignment.Right);
  const listener = server.onState(({ state, message }) => {
    const failed = state === "failed";
    item.name = text("name");
    item.text = `$(${ICONS[state]}) ${text("name")}`;
    item.tooltip = message;
    item.command = failed ? "softsync.showOutput" : "softsync.protocols.focus";
    item.backgroundColor = failed
      ? new vscode.ThemeColor("statusBarItem.errorBackground")
      : undefined;
    item.show();
    void vscode.commands.executeCommand("setContext", "softsync.inUse", true);
  });
  return vscode.Disposable.from(item, listener);
}
