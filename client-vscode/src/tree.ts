// The "Soft syncs" view: the workspace's protocols, each with its sets and waits.

import * as path from "node:path";
import * as vscode from "vscode";
import { Connection } from "./connection";
import * as protocol from "./protocol";
import type { Server } from "./server";
import { text } from "./settings";

const QUIET_MS = 500;
/** With more protocols than this, open ones would hide the rest. */
const MOST_TO_EXPAND = 5;

const ICONS = {
  reported: new vscode.ThemeIcon("pass", new vscode.ThemeColor("testing.iconPassed")),
  scoped: new vscode.ThemeIcon("info", new vscode.ThemeColor("problemsInfoIcon.foreground")),
  unreported: new vscode.ThemeIcon(
    "warning",
    new vscode.ThemeColor("problemsWarningIcon.foreground"),
  ),
};

type Item = vscode.TreeItem & { children?: Item[] };

export function registerTree(server: Server): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();
  let timer: NodeJS.Timeout | undefined;

  // VS Code asks only while the view is visible.
  async function protocols(): Promise<Item[]> {
    try {
      const connection = await server.running();
      if (!connection) {
        view.message = text("notRunning");
        return [];
      }
      const found = await connection.sendRequest(protocol.protocols, {});
      view.message = found.length ? undefined : text("noProtocols");
      return found.map((each) => protocolItem(connection, each, found.length <= MOST_TO_EXPAND));
    } catch (error) {
      view.message = (error as Error).message;
      return [];
    }
  }

  function refreshSoon(): void {
    clearTimeout(timer);
    timer = setTimeout(() => changed.fire(), QUIET_MS);
  }

  const view: vscode.TreeView<Item> = vscode.window.createTreeView<Item>("softsync.protocols", {
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getTreeItem: (item) => item,
      getChildren: (item) => (item ? item.children : protocols()),
    },
  });
  return vscode.Disposable.from(
    view,
    server.onState(refreshSoon),
    server.onProtocolsChanged(refreshSoon),
    vscode.commands.registerCommand("softsync.refresh", () => changed.fire()),
    { dispose: () => clearTimeout(timer) },
  );
}

function protocolItem(connection: Connection, each: protocol.Protocol, expand: boolean): Item {
  const { Expanded, Collapsed } = vscode.TreeItemCollapsibleState;
  const state = each.reported ? "reported" : "unreported";
  // Operators copy each other's flag names, so the file tells them apart.
  const files = [...each.waits, ...each.sets]
    .slice(0, 1)
    .map(({ location }) => path.posix.basename(vscode.Uri.parse(location.uri).path));
  return {
    label: each.flag,
    description: [...files, each.description].join(" · "),
    tooltip: `${each.flag}\n${each.description}`,
    accessibilityInformation: { label: `${each.flag}, ${text(state)}` },
    iconPath: ICONS[state],
    collapsibleState: expand ? Expanded : Collapsed,
    children: [
      ...each.sets.map((side) => sideItem(connection, "set", side)),
      ...each.waits.map((side) => sideItem(connection, "wait", side)),
    ],
  };
}

function sideItem(connection: Connection, role: "set" | "wait", side: protocol.Side): Item {
  const { uri, range } = connection.protocol2CodeConverter.asLocation(side.location);
  const line = range.start.line + 1;
  return {
    label: `${text(role)} · ${side.function}`,
    description: `${path.posix.basename(uri.path)}:${line}`,
    tooltip: `${vscode.workspace.asRelativePath(uri)}:${line}\n${text(side.state)}`,
    iconPath: ICONS[side.state],
    command: { command: "vscode.open", title: "", arguments: [uri, { selection: range }] },
  };
}
