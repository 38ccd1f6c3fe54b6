import * as vscode from "vscode";
import { render, TextArguments, TextKey } from "./texts";

export function language(): string {
  return vscode.workspace.getConfiguration("softsync").get("language", "auto");
}

/** VS Code leaves out an untrusted workspace's value: see `restrictedConfigurations`. */
export function serverPath(): string {
  return vscode.workspace.getConfiguration("softsync").get<string | null>("server.path") ?? "";
}

/** A text in the language that is chosen now. */
export function text(key: TextKey, values?: TextArguments): string {
  return render(language(), vscode.env.language, key, values);
}
