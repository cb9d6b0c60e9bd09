// What a runner does not tell about a test file, read from its text.
'use strict';

const { readFileSync } = require('fs');

const COMMENT_OR_STRING = /\/\/.*|\/\*[^]*?\*\/|'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|`(?:\\[^]|[^`\\])*`/g;
const FOCUS = /(?<![.\w$])(?:(?:it|test|describe|suite|context|specify)(?:\.\w+)*\.only\s*[(.]|f(?:it|describe)\s*(?:\(\s*['"`]|\.each))/;
const FOCUS_OPTION = /[{,]\s*only:\s*true/;
const DECLARATION = /(?<![.\w$])(?:it|test)(?:\.\w+)*\s*\(/g;
const CHECK = /(?<![.\w$])(?:assert(?:\.\w+)*\s*\(|expect\s*\(|throw\b|process\.exit(?:Code\b|\s*\(\s*[^\s0)]))/;
const ASSERT_IMPORT = /['"](?:node:)?assert(?:\/strict)?['"]/;
const ASSERTION = /(?<![\w$])(?:ok|\w*[eE]qual|throws|rejects|match)\s*\(/;
const EXPORT = /^\s*(?:module\.exports\b|exports\.|export\s)/m;

const texts = new Map();

function read(file) {
  if (!texts.has(file)) {
    try {
      texts.set(file, readFileSync(file, 'utf8'));
    } catch (_) {
      texts.set(file, '');
    }
  }
  return texts.get(file);
}

// The file without comments, and with empty strings, on the same lines.
const code = (file) =>
  read(file).replace(COMMENT_OR_STRING, (text) => (text[0] === '/' ? '' : "''") + text.replace(/[^\n]/g, ''));

const lineAt = (text, index) => (index < 0 ? undefined : text.slice(0, index).split('\n').length);

// Where the file has a `.only`, as `file:line`.
function focusIn(file) {
  const text = code(file);
  const line = lineAt(text, text.search(FOCUS)) || lineAt(text, text.search(FOCUS_OPTION));
  return line && `${file}:${line}`;
}

// Whether the test that is declared on this line asks to be skipped.
const asksToSkip = (file, line) => /\.(skip|todo)|\bx(it|test)\b/.test(read(file).split('\n')[line - 1] || '');

const declaredTests = (file) => (code(file).match(DECLARATION) || []).length;

// Whether the file is a test without a framework: it makes checks, and is no helper that offers them to others.
function isCheckingScript(file) {
  const text = code(file);
  const checks = CHECK.test(text) || (ASSERT_IMPORT.test(read(file)) && ASSERTION.test(text));
  return checks && !EXPORT.test(text) && !/['"]node:test['"]/.test(read(file));
}

function lineOfTitle(file, title) {
  const text = read(file);
  const found = ["'", '"', '`'].map((quote) => text.indexOf(quote + title + quote)).find((index) => index >= 0);
  return found === undefined ? undefined : lineAt(text, found);
}

module.exports = { asksToSkip, declaredTests, focusIn, isCheckingScript, lineOfTitle };
