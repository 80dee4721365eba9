// Run from the top of the repository, by `.ci/browser`.
import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { files: ["cli/commands/view/*.js"], languageOptions: { globals: globals.browser } },
  // The tests hand functions to the page.
  { files: ["tests/browser/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
