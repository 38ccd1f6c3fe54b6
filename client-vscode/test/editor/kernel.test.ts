// The work on a kernel, from squiggle to saved fix. Nothing here depends on the server's wording.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { editorTest, required } from "./host";
import { eventually, Workbench } from "./workbench";

const KERNEL = "ring_pass.cpp";
const HEADER = "ring_signal.h";
const POLL = "while (*flag != 1)";

async function saveAndCheck(editor: Workbench): Promise<void> {
  await editor.page.locator(".tab.dirty").nth(1).waitFor();
  await editor.command("File: Save All Files");
  await eventually("both files to be saved with reports", () =>
    [KERNEL, HEADER].every((name) => /^\s+MSTX_SOFT_SYNC_\w+\(.*\);/m.test(editor.read(name))),
  );
  const check = ["-m", "ascend_softsync", "check", "."];
  execFileSync(required("SOFTSYNC_PYTHON"), check, { cwd: editor.folder, stdio: "inherit" });
}

editorTest("a finding is explained, and fixed in both files", { open: KERNEL }, async (editor) => {
  const { page } = editor;
  await editor.squiggles.first().waitFor();
  await editor.status.waitFor();

  const rows = await editor.tree();
  await rows.filter({ hasText: `${KERNEL}:12` }).waitFor();
  await rows.filter({ hasText: `${HEADER}:10` }).waitFor();
  await rows
    .and(page.getByLabel(/, not reported/))
    .first()
    .waitFor();

  const hover = await editor.hover(POLL, "unreported-wait");
  await hover
    .locator(".marker a", { hasText: `${HEADER}(10,` })
    .first()
    .waitFor();
  await hover.locator(".markdown-hover", { hasText: HEADER }).waitFor();
  await editor.screenshot("hover");

  await page.keyboard.press("Escape");
  await page.locator(".codelens-decoration a").last().click();
  await editor.showing(HEADER);
  await editor.hover("*remote = 1", "unreported-set");
  await rows.filter({ hasText: `${KERNEL}:12` }).click();
  await editor.showing(KERNEL);

  await editor.actions(POLL);
  await editor.screenshot("actions");
  await page.keyboard.press("Enter");
  await saveAndCheck(editor);
  await eventually("the squiggles to go", async () => (await editor.squiggles.count()) === 0);
  await rows
    .and(page.getByLabel(/, reported/))
    .first()
    .waitFor();
  await editor.screenshot("fixed");
});

editorTest(
  "findings and rule pages come in Chinese",
  { open: KERNEL, settings: { "softsync.language": "zh" } },
  async (editor) => {
    const chinese = /[\u4e00-\u9fff]/;
    await editor.status.filter({ hasText: chinese }).waitFor();
    await editor.squiggles.first().waitFor();
    await editor.tree();
    const hover = await editor.hover(POLL, "unreported-wait");
    assert.match(await hover.locator(".marker").first().innerText(), chinese);
    await editor.screenshot("chinese");

    await hover.locator("a.code-link").first().click();
    const preview = editor.page.frameLocator("iframe.webview").frameLocator("#active-frame");
    await preview.getByRole("heading", { name: chinese }).first().waitFor();
    await editor.screenshot("rule");
  },
);

editorTest(
  "a racecheck log is shown, cleared, and leads to the fix",
  { open: KERNEL },
  async (editor) => {
    const hazards = editor.problems(/racecheck\(flag-access\)/);
    const load = async (name: string) => {
      await editor.command("Soft Sync: Load racecheck log");
      await editor.choose(name);
    };
    await editor.squiggles.first().waitFor();
    await load(HEADER);
    await editor.notification(HEADER).locator(".codicon-error").waitFor();

    await load("racecheck.log");
    await hazards.first().waitFor();
    // Both stacks: the write with its caller, and the read.
    for (const frame of [`${HEADER}[Ln 10,`, `${KERNEL}[Ln 10,`, `${KERNEL}[Ln 12,`]) {
      await editor.problems(frame).first().waitFor();
    }
    await editor.screenshot("racecheck");

    await editor.command("Soft Sync: Clear racecheck log");
    await hazards.first().waitFor({ state: "hidden" });
    await editor.problems("unreported-wait").waitFor();

    await load("racecheck.log");
    await hazards.first().click();
    await editor.page.keyboard.press("Control+.");
    await editor.page.keyboard.press("Enter");
    await saveAndCheck(editor);
  },
);

const UNFLAGGED = `__aicore__ inline void Await()
{
    while (!Arrived()) {
    }
}
`;

editorTest(
  "a template selects its placeholder",
  { open: "await.asc", files: { "await.asc": UNFLAGGED } },
  async (editor) => {
    await editor.actions("while (!Arrived())", "Control+Shift+r");
    await editor.page.keyboard.press("Enter");
    await editor.page.locator(".statusbar-item", { hasText: "selected" }).waitFor();
    await editor.page.keyboard.type("filled_in");
    await editor.line("filled_in").filter({ hasText: "MSTX_SOFT_SYNC_" }).waitFor();
    await editor.screenshot("template");
  },
);
