// tools/check_page.sh installs what this requires.
const js = require("@eslint/js");

module.exports = [
  js.configs.recommended,
  {
    files: ["**/page.js"],
    languageOptions: { globals: { document: "readonly" } },
    rules: {
      eqeqeq: "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Text from a report must stay text.",
        })),
      ],
    },
  },
];
