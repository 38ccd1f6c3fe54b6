import assert from "node:assert/strict";
import { test } from "node:test";
import manifest from "../../package.json";
import english from "../../package.nls.json";
import chinese from "../../package.nls.zh-cn.json";
import { render, TEXTS } from "../../src/texts";

const slots = (text: string) => (text.match(/\{\w+\}/g) ?? []).sort();

function assertTranslated(key: string, en: string, zh = ""): void {
  assert.match(en, /[a-z]/, `${key} has no English`);
  assert.match(zh, /\p{Script=Han}/u, `${key} has no Chinese`);
  assert.deepEqual(slots(zh), slots(en), `${key} has other arguments in Chinese`);
}

test("every run-time text is in both languages", () => {
  for (const [key, [en, zh]] of Object.entries(TEXTS)) {
    assertTranslated(key, en, zh);
  }
});

test("every text of the manifest is in both languages, and none is unused", () => {
  const used = new Set(JSON.stringify(manifest).match(/(?<="%)[\w.]+(?=%")/g));
  assert.deepEqual(new Set(Object.keys(english)), used);
  assert.deepEqual(new Set(Object.keys(chinese)), used);
  for (const [key, en] of Object.entries(english)) {
    assertTranslated(key, en, (chinese as Record<string, string>)[key]);
  }
});

test("the manifest shows no text that bypasses translation", () => {
  const shown = /^(title|name|category|displayName|\w*[dD]escriptions?)$/;
  JSON.stringify({ ...manifest, name: undefined }, (key, value: unknown) => {
    if (shown.test(key) && value !== undefined) {
      [value].flat().forEach((each) => assert.match(each as string, /^%.+%$/));
    }
    return value;
  });
});

test("the setting wins over the locale", () => {
  assert.equal(render("auto", "zh-cn", "name"), "软同步");
  assert.equal(render("auto", "de", "name"), "Soft sync");
  assert.equal(render("zh", "en", "name"), "软同步");
  assert.equal(render("en", "zh-cn", "name"), "Soft sync");
});

test("an argument stays text", () => {
  assert.equal(render("en", "en", "exitCode", { code: "$& {code}" }), "exit code $& {code}");
});
