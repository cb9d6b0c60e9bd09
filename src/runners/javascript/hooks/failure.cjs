// The message and the place of whatever a test has thrown.
'use strict';

const path = require('path');
const { inspect } = require('util');

const FIRST_FRAME = /\n\s+at (?:.*:\d+:\d+\)?|.*\((?:<anonymous>|native|index \d+)\)|<anonymous>)(?: \{)?(?:\n[^]*)?$/;
const WHOLE = { depth: 20, compact: false, sorted: true, maxArrayLength: null, maxStringLength: null, breakLength: Infinity };
const CONTEXT_LINES = 2;

const withoutStack = (text) => text.replace(FIRST_FRAME, '').trim();

// The `message` and `trace` of whatever was thrown.
function explain(error) {
  if (!error || typeof error.message !== 'string') return { message: typeof error === 'string' ? error : inspect(error) };
  const isPlain = !error.name || /^(Assertion)?Error$/.test(error.name) || error.message.startsWith(error.name);
  let message = withoutStack(isPlain ? error.message : `${error.name}: ${error.message}`);
  if (error.showDiff !== false && (error.expected !== undefined || error.actual !== undefined)) {
    const [expected, actual] = [error.expected, error.actual].map((value) => (typeof value === 'string' ? value : inspect(value, WHOLE)));
    const isTold = error.generatedMessage || (message.includes(expected) && message.includes(actual));
    if (!isTold) message += `\n${typeof error.diff === 'string' && error.diff.includes('\n') ? error.diff.trim() : difference(expected, actual)}`;
  }
  if (error.name === 'AggregateError' && Array.isArray(error.errors)) message += error.errors.map((part) => `\n${explain(part).message}`).join('');
  return { message, trace: String(error.stack || '') };
}

// The fields of a test with all these failures, each a `message` and a `trace`.
const failing = ([first, ...later]) => ({ ...first, later_failures: later });

// Values of several lines are cut down to those from the first difference to the last.
function difference(expected, actual) {
  const [before, after] = [expected.split('\n'), actual.split('\n')];
  if (before.length === 1 && after.length === 1) return `Expected: ${expected}\nReceived: ${actual}`;
  const shorter = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  while (start < shorter && before[start] === after[start]) start += 1;
  while (start + end < shorter && before[before.length - 1 - end] === after[after.length - 1 - end]) end += 1;
  const marked = (mark, lines) => lines.map((line) => `${mark} ${line}`);
  const [removed, added] = [before, after].map((lines) => lines.slice(start, lines.length - end));
  const changed = removed.length === added.length
    ? removed.flatMap((line, at) => (line === added[at] ? `  ${line}` : [`- ${line}`, `+ ${added[at]}`]))
    : [...marked('-', removed), ...marked('+', added)];
  return [
    '- Expected\n+ Received\n',
    ...marked(' ', before.slice(Math.max(0, start - CONTEXT_LINES), start)),
    ...changed,
    ...marked(' ', before.slice(before.length - end).slice(0, CONTEXT_LINES)),
  ].join('\n');
}

// The first line of `file` that `text` points at.
function lineIn(text, file) {
  const name = path.basename(file);
  const places = [name, encodeURI(name)].flatMap((spelling) => text.split(`${spelling}:`).slice(1));
  return places.map((rest) => parseInt(rest, 10)).find((line) => line > 0);
}

module.exports = { explain, failing, lineIn, withoutStack };
