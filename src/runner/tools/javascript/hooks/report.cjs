// Writes one runner's results as JSON lines. Nothing here may throw into the runner.
'use strict';

const path = require('path');
const util = require('util');
// Tests that share the process may replace these.
const { openSync, writeSync } = require('fs');
const { stringify } = JSON;

const LONGEST_TEXT = 64 * 1024;

const quietly = (action) =>
  function (...args) {
    try {
      return action.apply(this, args);
    } catch (_) {
      return undefined;
    }
  };

// Calls `observe` before each call of a method. Returns a function that stops that.
function around(owner, name, observe) {
  const original = owner[name];
  const observer = quietly(observe);
  let isActive = true;
  function observed(...args) {
    if (isActive) observer.apply(this, args);
    return original.apply(this, args);
  }
  owner[name] = observed;
  return () => {
    isActive = false;
    if (owner[name] === observed) owner[name] = original;
  };
}

// Terminal escapes go, and so do halves of surrogate pairs, which JSON readers reject.
const clean = (text) => Buffer.from(text.slice(0, LONGEST_TEXT).replace(/\x1b\[[\d;]*m/g, '')).toString();

class Report {
  constructor(file) {
    this.file = file;
    this.descriptor = openSync(file, 'a');
  }

  write(event) {
    const line = stringify(event, (_, value) => (typeof value === 'string' ? clean(value) : value));
    quietly(writeSync)(this.descriptor, `${line}\n`);
  }

  test(fields) {
    this.write({ event: 'test', ...fields });
  }

  // A fault of `file` as a whole, or of the run if there is no file.
  outside(file, fields) {
    const name = file ? path.relative(process.cwd(), file) : 'Error outside any test';
    const line = file && lineIn(`${fields.trace}\n${fields.message}`, file);
    this.test({ name, file, line, status: 'error', outside_tests: true, ...fields });
  }

  focused(at) {
    if (at) this.write({ event: 'focused', at });
  }

  // A failure keeps, or may keep, other tests from running.
  stops() {
    this.write({ event: 'stops' });
  }

  // Something beside the tests failed, or went unchecked.
  fault(what) {
    this.write({ event: 'fault', what });
  }

  end() {
    this.write({ event: 'end' });
  }
}

// The report of the outermost runner. A runner that one of its tests starts gets none.
function claim(runner) {
  const folder = process.env.REGRESS_EVENTS;
  if (!folder) return undefined;
  delete process.env.REGRESS_EVENTS;
  return new Report(path.join(folder, `${runner}.${Date.now()}.${process.pid}.jsonl`));
}

// Gives tests the NODE_OPTIONS and PATH that they would have had.
function withdraw() {
  const { env } = process;
  const options = (env.NODE_OPTIONS || '').replace(/--require "[^"]*\/javascript\/preload\.cjs" ?/g, '');
  if (options) env.NODE_OPTIONS = options;
  else delete env.NODE_OPTIONS;
  const shims = path.join(__dirname, '..', 'bin');
  if (env.PATH) env.PATH = env.PATH.split(':').filter((folder) => folder !== shims).join(':');
}

const withoutStack = (text) => text.replace(/\n\s+at [^]*$/, '').trim();

// The `message` and `trace` of whatever was thrown.
function explain(error) {
  if (!error || typeof error.message !== 'string') return { message: typeof error === 'string' ? error : util.inspect(error) };
  const isPlain = !error.name || /^(Assertion)?Error$/.test(error.name) || error.message.startsWith(error.name);
  let message = withoutStack(isPlain ? error.message : `${error.name}: ${error.message}`);
  if (error.showDiff !== false && !error.generatedMessage && (error.expected !== undefined || error.actual !== undefined)) {
    const show = (value) => (typeof value === 'string' ? value : util.inspect(value, { depth: 4 }));
    const [expected, actual] = [show(error.expected), show(error.actual)];
    if (!message.includes(expected) || !message.includes(actual)) message += `\nExpected: ${expected}\nReceived: ${actual}`;
  }
  return { message, trace: String(error.stack || '') };
}

// The first line of `file` that `text` points at.
function lineIn(text, file) {
  const name = path.basename(file);
  const places = [name, encodeURI(name)].flatMap((spelling) => text.split(`${spelling}:`).slice(1));
  return places.map((rest) => parseInt(rest, 10)).find((line) => line > 0);
}

// A narrowed call anchors its name filter. What a project's own filter leaves out counts as its runner counts it.
const isNarrowing = (pattern) => /^\^.*\$$/.test(pattern);

module.exports = { Report, around, claim, explain, isNarrowing, lineIn, quietly, withdraw, withoutStack };
