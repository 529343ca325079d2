import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['dist/', 'target/'] },
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'no-var': 'error', 'prefer-const': 'error' } },
  { files: ['static/**', 'src/**'], languageOptions: { globals: { ...globals.browser, ...globals.serviceworker } } },
  // These run in Node, and hand functions to the page.
  { files: ['scripts/**', 'tests/**', '*.js'], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
