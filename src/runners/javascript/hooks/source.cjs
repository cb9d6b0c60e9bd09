// What a runner does not tell about a test file, read from its text.
'use strict';

const { readFileSync } = require('fs');
const path = require('path');

const COMMENT_OR_STRING = /\/\/.*|\/\*[^]*?\*\/|'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|`(?:\\[^]|[^`\\])*`/g;
const FOCUS = [
  /(?<![.\w$])(?:it|test|describe|suite|context|specify)(?:\.\w+)*\.only\b/,
  /(?<![.\w$])f(?:it|describe)\s*(?:\(\s*''|\.each)/,
  // A function that the project has made from one of those.
  /\.only\s*\(\s*''\s*,/,
  /\(\s*(?:''\s*,\s*)?\{[^{}]*\bonly:\s*true\b[^{}]*\}\s*,\s*(?:async\b|function\b|\(|\w+\s*=>)/,
];
const SKIP = /skip|todo|runIf|\bx(?:it|test|describe)\b/i;
const SKIPPING_MEMBER = /\.(?:skip|skipIf|runIf|todo)\b|\bskip:/;
const PLAIN_TEST = /^(?:await\s+)?(?:it|test)$/;
const DECLARATION = /(?<![.\w$])(?:it|test)(?:\.only)?\s*\(/g;
// A call whose first argument is a string, and its options if it has any.
const TITLED_CALL = /\(\s*(['"`])((?:\\.|(?!\1)[^\\\n])*)\1\s*(?:,\s*(\{[^{}]*)?|\))/g;
const PLACEHOLDER = /%[sdifjop#$]|\$\{[^}]*\}|\$[\w.]+/;
const TEST_LIBRARY = /(?:\bfrom|\brequire\s*\(|\bimport\s*\(?)\s*['"](?:node:)?(?:assert|ava|chai|expect|jasmine|mocha|should|tap|tape|uvu|zora)(?:\/[\w/.]+)?['"]/;
const RELATIVE_IMPORT = /(?:\bfrom|\brequire\s*\(|\bimport\s*\(?)\s*['"](\.\.?\/[^'"\n]*?)(?:\.[cm]?[jt]sx?)?['"]/g;
const ENDINGS = ['', '/index'].flatMap((index) => 'ts js tsx jsx mts mjs cts cjs'.split(' ').map((ending) => `${index}.${ending}`));
const CHECK = /(?<![.\w$])(?:assert(?:\.\w+)*\s*\(|expect\s*\(|throw\b|process\.exit(?:Code\b|\s*\(\s*[^\s0)]))/;
const ASSERT_IMPORT = /['"](?:node:)?assert(?:\/strict)?['"]/;
const ASSERTION = /(?<![\w$])(?:ok|\w*[eE]qual|throws|rejects|match)\s*\(/;
const EXPORT = /^\s*(?:module\.exports\b|exports\.|export\s)/m;

function remembered(compute) {
  const known = new Map();
  return (file) => {
    if (!known.has(file)) known.set(file, compute(file));
    return known.get(file);
  };
}

const read = remembered((file) => {
  try {
    return readFileSync(file, 'utf8');
  } catch (_) {
    return '';
  }
});

// The file without comments, and with empty strings, on the same lines.
const code = (file) =>
  read(file).replace(COMMENT_OR_STRING, (text) => (text[0] === '/' ? '' : "''") + text.replace(/[^\n]/g, ''));

const lineAt = (text, index) => (index < 0 ? undefined : text.slice(0, index).split('\n').length);

// Where the file has a `.only`, as `file:line`.
const focusIn = remembered((file) => {
  const text = /only|\bf(it|describe)\b/.test(read(file)) ? code(file) : '';
  const line = FOCUS.map((pattern) => lineAt(text, text.search(pattern))).find(Boolean);
  return line && `${file}:${line}`;
});

// The same, for a file that this one imports. Where any of them can skip a test, that may explain a skip as well.
function focusInHelperOf(file) {
  const stems = [...read(file).matchAll(RELATIVE_IMPORT)].map(([, stem]) => path.resolve(path.dirname(file), stem));
  const helpers = stems.flatMap((stem) => ENDINGS.map((ending) => stem + ending).find(read) || []);
  const focus = helpers.map(focusIn).find(Boolean);
  return focus && !helpers.some((helper) => SKIPPING_MEMBER.test(code(helper))) ? focus : undefined;
}

// Each call that may declare a test or a group, in order. Its `head` is what stands before its title.
const callsIn = remembered((file) => {
  const text = read(file);
  const lines = text.split('\n');
  const calls = [];
  let [row, rowStart] = [0, 0];
  for (const { 0: whole, 2: title, 3: options = '', index } of text.matchAll(TITLED_CALL)) {
    while (rowStart + lines[row].length < index) rowStart += lines[row++].length + 1;
    const before = text.slice(Math.max(rowStart, index - 200), index);
    let head = before.trimStart();
    const indent = before.length - head.length;
    if (/^(\/\/|\/?\*)/.test(head) || (whole.endsWith(')') && !/(\bit|\btest|todo|skip)$/.test(head))) continue;
    // The table of `each` may take many lines.
    let first = row;
    if (/^[\])`]/.test(head)) {
      do first -= 1;
      while (first > 0 && lines[first].search(/\S/) !== indent);
      head = (lines[first] || '').trim() + head;
    }
    calls.push({ title: title.replace(/\\(['"`\\])/g, '$1'), head: head.replace(/^.*[{;]\s*(?=[\w$.]+$)/, ''), options, indent, index, line: first + 1 });
  }
  const byTitle = new Map();
  const open = [];
  for (const call of calls) {
    if (!byTitle.has(call.title)) byTitle.set(call.title, []);
    byTitle.get(call.title).push(call);
    const isOver = (outer) => outer.indent >= call.indent && outer.line < call.line;
    while (open.length && isOver(open[open.length - 1])) open.pop().end = call.index;
    call.skips = SKIP.test(call.head + call.options) || open.some((outer) => outer.skips && outer.indent < call.indent);
    open.push(call);
  }
  return { calls, byTitle, templates: calls.filter(({ title }) => PLACEHOLDER.test(title)) };
});

function fills(template, title) {
  const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  template.parts = template.parts || template.title.split(PLACEHOLDER).map(literal);
  template.pattern = template.pattern || new RegExp(`^${template.parts.slice(0, 4).join('[^]*')}`);
  return template.pattern.test(title);
}

// For each of a test's titles, outermost first, the calls that may have declared it.
function declarations(file, titles) {
  const { byTitle, templates } = callsIn(file);
  let group;
  return titles.map((title) => {
    const named = byTitle.get(title) || templates.filter((template) => fills(template, title));
    const inside = group && named.length > 1 ? named.filter(({ index }) => index > group.index && !(index >= group.end)) : named;
    const indent = inside.reduce((least, call) => Math.min(least, call.indent), Infinity);
    const found = inside.length ? inside.filter((call) => call.indent === indent) : named;
    group = found[0] || group;
    return found;
  });
}

// Gives the line of each test in turn, so that the second test of a name gets the second declaration.
function locator() {
  const turns = new Map();
  return (file, titles) => {
    const found = declarations(file, titles).pop();
    if (!found || !found.length) return undefined;
    const turn = turns.get(found[0]) || 0;
    turns.set(found[0], turn + 1);
    return found[turn % found.length].line;
  };
}

// Whether the test, or a group around it, is declared in a way that may skip it.
const asksToSkip = (file, titles) =>
  declarations(file, titles).some((found) => found.length && found.every(({ skips }) => skips));

// Whether the file declares a test to run beside those with the `reported` titles.
function declaresMore(file, reported) {
  const titles = new Set(reported);
  const isMissing = ({ title, head, skips }) => PLAIN_TEST.test(head) && !skips && !/\\|\$\{/.test(title) && !titles.has(title);
  const { calls } = callsIn(file);
  const declared = (code(file).match(DECLARATION) || []).length;
  const hasComputedTitle = declared > calls.filter(({ head, title }) => /^(it|test)(\.only)?$/.test(head) && !title.includes('${')).length;
  return calls.some(isMissing) || (hasComputedTitle && declared > reported.length);
}

// How many of a test's titles the file declares.
const countDeclared = (file, titles) => declarations(file, titles).filter((found) => found.length).length;

const importsTestLibrary = (file) => TEST_LIBRARY.test(read(file));

// Whether the file is a test without a framework: it makes checks, and is no helper that offers them to others.
function isCheckingScript(file) {
  const text = code(file);
  const checks = CHECK.test(text) || (ASSERT_IMPORT.test(read(file)) && ASSERTION.test(text));
  return checks && !EXPORT.test(text) && !/['"]node:test['"]/.test(read(file));
}

module.exports = { asksToSkip, countDeclared, declaresMore, focusIn, focusInHelperOf, importsTestLibrary, isCheckingScript, locator };
