// The Preact that the page ships is the release that package.json names, less the line that points to its source map.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

const read = (path) => readFileSync(new URL(`../../../../${path}`, import.meta.url), "utf8");
const shipped = (name) => read(`backend/web/curate/static/vendor/${name}`);

test("the shipped Preact and its licence are those of the pinned release", () => {
  const { version } = JSON.parse(read("node_modules/preact/package.json"));
  assert.equal(version, JSON.parse(read("package.json")).devDependencies.preact);
  const [code] = read("node_modules/preact/dist/preact.module.js").split("//# sourceMappingURL");
  assert.ok(shipped("preact.js") === code, "Copy node_modules/preact/dist/preact.module.js, without its last line.");
  assert.equal(shipped("preact-LICENSE.txt"), read("node_modules/preact/LICENSE"));
});
