// The palette's commands that the server carries out.

import * as vscode from "vscode";
import { ExecuteCommandRequest, LSPErrorCodes, ResponseError } from "vscode-languageclient/node";
import { DOCUMENTS } from "./dialect";
import { CommandResults } from "./protocol";
import type { Server } from "./server";
import { text } from "./settings";

export function registerCommands(server: Server): vscode.Disposable {
  /** The result, or undefined if the user cancelled or has been told what failed. */
  async function execute<Name extends keyof CommandResults>(
    name: Name,
    uris: vscode.Uri[],
  ): Promise<CommandResults[Name] | undefined> {
    // Trying again either mends a server that failed or repeats what to do about it.
    const connection = (server.wanted && (await server.running())) || (await server.restart());
    try {
      const params = { command: `softsync.server.${name}`, arguments: uris.map(String) };
      return (await connection?.sendRequest(ExecuteCommandRequest.type, params)) as
        CommandResults[Name] | undefined;
    } catch (error) {
      // The server shows the progress, with a button that cancels.
      if ((error as ResponseError).code !== LSPErrorCodes.RequestCancelled) {
        void vscode.window.showErrorMessage((error as Error).message);
      }
      return undefined;
    }
  }

  async function fixAll(): Promise<void> {
    const document = vscode.window.activeTextEditor?.document;
    if (!document || !vscode.languages.match(DOCUMENTS, document)) {
      return inform(text("noFile"));
    }
    const result = await execute("fixAll", [document.uri]);
    if (result) {
      inform(result.files ? text("fixed", result) : text("nothingToFix"));
    }
  }

  async function checkWorkspace(): Promise<void> {
    const result = await execute("checkWorkspace", []);
    if (result) {
      await announce(text("checked", result), result.findings);
    }
  }

  /** The explorer's context menu passes the log; the palette passes nothing. */
  async function loadLog(given?: unknown): Promise<void> {
    const log = given instanceof vscode.Uri ? given : await chooseLog();
    const result = log && (await execute("loadLog", [log]));
    if (result) {
      setLogLoaded(true);
      await announce(result.message, result.hazards);
    }
  }

  async function clearLog(): Promise<void> {
    if (server.wanted) {
      await execute("clearLog", []);
    }
    setLogLoaded(false);
  }

  return vscode.Disposable.from(
    ...Object.entries({ fixAll, checkWorkspace, loadLog, clearLog }).map(([name, run]) =>
      vscode.commands.registerCommand(`softsync.${name}`, run),
    ),
    server.onState(({ state }) => state === "starting" && setLogLoaded(false)),
  );
}

async function chooseLog(): Promise<vscode.Uri | undefined> {
  const defaultUri = vscode.workspace.workspaceFolders?.[0]?.uri;
  return (await vscode.window.showOpenDialog({ title: text("chooseLog"), defaultUri }))?.[0];
}

function setLogLoaded(loaded: boolean): void {
  void vscode.commands.executeCommand("setContext", "softsync.logLoaded", loaded);
}

async function announce(summary: string, problems: number): Promise<void> {
  inform(summary);
  if (problems > 0) {
    await vscode.commands.executeCommand("workbench.panel.markers.view.focus");
  }
}

function inform(message: string): void {
  void vscode.window.showInformationMessage(message);
}
