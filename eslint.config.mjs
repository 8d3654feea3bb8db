import js from "@eslint/js";
import globals from "globals";

export default [
    { ignores: [".venv/", "build/", "dist/", "rbm-slides/"] },
    js.configs.recommended,
    {
        // Classic scripts, since a page that is opened from a folder cannot import modules.
        files: ["**/*.js"],
        languageOptions: { sourceType: "script", globals: globals.browser },
        rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" },
    },
];
