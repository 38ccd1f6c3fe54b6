// What a user can see and do in the VS Code window.

import * as fs from "node:fs";
import * as path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { errors, Locator, Page } from "playwright-core";

export const ROOT = path.resolve(__dirname, "../../..");
export const PATIENCE_MS = 120_000;

// Start-up and late results take focus away and close pop-ups, so a gesture that shows nothing
// in this time is made again.
const GESTURE = { timeout: 8000 };

type Falsy = undefined | null | false | 0 | "";

export async function eventually<Value>(
  what: string,
  probe: () => Value | Falsy | Promise<Value | Falsy>,
): Promise<Value> {
  let cause: unknown;
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(200)) {
    try {
      const value = await probe();
      if (value) {
        return value;
      }
    } catch (error) {
      if (!(error instanceof errors.TimeoutError)) {
        throw error;
      }
      cause = error;
    }
  }
  throw new Error(`gave up waiting for ${what}`, { cause });
}

export class Workbench {
  constructor(
    readonly page: Page,
    readonly folder: string,
    private readonly processGroup: number,
  ) {}

  get squiggles(): Locator {
    return this.page.locator(".editor-instance").locator(".squiggly-warning, .squiggly-error");
  }

  get status(): Locator {
    return this.page.locator(".statusbar-item[id$='softsync']");
  }

  read(name: string): string {
    return fs.readFileSync(path.join(this.folder, name), "utf8");
  }

  /** The ids of the language servers that this editor has started. */
  servers(): number[] {
    const isServer = (id: string) => {
      try {
        const [, parent, group] = fs
          .readFileSync(`/proc/${id}/stat`, "utf8")
          .split(") ")
          .at(-1)!
          .split(" ");
        const serves = (each = "") =>
          fs.readFileSync(`/proc/${each}/cmdline`, "utf8").endsWith("\0serve\0");
        // A forked worker has its server's command line.
        return Number(group) === this.processGroup && serves(id) && !serves(parent);
      } catch {
        return false; // It has just ended.
      }
    };
    return fs
      .readdirSync("/proc")
      .filter((name) => /^\d+$/.test(name) && isServer(name))
      .map(Number);
  }

  async showing(name: string): Promise<void> {
    await this.page
      .locator(`.editor-instance .monaco-editor[data-uri$="/${name}"] .view-line`)
      .first()
      .waitFor();
  }

  async open(name: string): Promise<void> {
    await this.page.locator(".explorer-folders-view").getByRole("treeitem", { name }).click();
    await this.showing(name);
  }

  async command(title: string): Promise<void> {
    await eventually(`the command "${title}"`, async () => {
      await this.page.keyboard.press("F1");
      await this.page.locator(".quick-input-box input").fill(`>${title}`, GESTURE);
      await this.page
        .locator(".quick-input-list .monaco-list-row.focused", { hasText: title })
        .waitFor(GESTURE);
      return true;
    });
    await this.page.keyboard.press("Enter");
  }

  /** Answers the dialog that asks for a file. */
  async choose(name: string): Promise<void> {
    const row = this.page.locator(".quick-input-list .monaco-list-row", { hasText: name });
    await row.click();
  }

  /** The hover on the first word of the line that has `code`, once it holds `wanted`. */
  hover(code: string, wanted: string | RegExp): Promise<Locator> {
    const hover = this.page.locator(".monaco-hover:visible", { hasText: wanted });
    return eventually(`a hover with ${wanted}`, async () => {
      await this.clickOn(code);
      await this.page.keyboard.press("Control+k");
      await this.page.keyboard.press("Control+i");
      await hover.waitFor(GESTURE);
      return hover;
    });
  }

  /** Opens the actions for the line that has `code`, and returns the chosen one. */
  actions(code: string, menu = "Control+."): Promise<Locator> {
    const chosen = this.page.locator(".action-widget .monaco-list-row.focused");
    return eventually("the code actions", async () => {
      await this.clickOn(code);
      await this.page.keyboard.press(menu);
      await chosen.waitFor(GESTURE);
      return chosen;
    });
  }

  line(code: string): Locator {
    return this.page.locator(".editor-instance .view-line", { hasText: code }).first();
  }

  notification(wanted: string | RegExp): Locator {
    return this.page.locator(".notification-list-item", { hasText: wanted }).first();
  }

  problems(wanted: string | RegExp): Locator {
    return this.page.locator(".markers-panel .monaco-list-row", { hasText: wanted });
  }

  /** The rows of the "Soft syncs" view. */
  async tree(): Promise<Locator> {
    const pane = this.page.locator(".pane", {
      has: this.page.locator(".pane-header", { hasText: "Soft syncs" }),
    });
    await pane.waitFor();
    await pane
      .locator(".pane-header[aria-expanded=false] .title")
      .click({ timeout: 1000 })
      .catch(() => undefined);
    return pane.getByRole("treeitem");
  }

  async screenshot(name: string): Promise<void> {
    await this.page.screenshot({ path: path.join(ROOT, "build/screenshots", `${name}.png`) });
  }

  private async clickOn(code: string): Promise<void> {
    await this.page.keyboard.press("Escape");
    const line = this.line(code);
    const text = (await line.textContent(GESTURE)) ?? "";
    await line.click({ ...GESTURE, position: { x: 1, y: 8 } });
    // Into the word, as the cursor at its edge may count as being outside a range.
    for (let column = 0; column <= text.search(/\S/); column++) {
      await this.page.keyboard.press("ArrowRight");
    }
  }
}
