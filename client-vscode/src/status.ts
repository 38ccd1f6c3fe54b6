// The status bar item. It, and the tree, appear only where there is Ascend C.

import * as vscode from "vscode";
import type { Server } from "./server";
import { text } from "./settings";

const ICONS = {
  idle: "",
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
    if (state === "idle") {
      item.hide();
    } else {
      item.show();
    }
    void vscode.commands.executeCommand("setContext", "softsync.inUse", state !== "idle");
  });
  return vscode.Disposable.from(item, listener);
}
