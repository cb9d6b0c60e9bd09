// Writes one runner's results as JSON lines. Nothing here may throw into the runner.
'use strict';

const path = require('path');
const { PROBE, withdraw } = require('./environment.cjs');
const { lineIn } = require('./failure.cjs');
// Tests that share the process may replace these.
const { ftruncateSync, openSync, writeSync } = require('fs');
const { stringify } = JSON;
const { setTimeout } = require('timers');

const LONGEST_TEXT = 64 * 1024;
// Most files end sooner than this, and their tests are then written only once.
const PROVISIONAL_DELAY_MS = 500;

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

function lineOf(event) {
  const line = stringify(event);
  const isClean = line.length < LONGEST_TEXT && !line.includes('\\u');
  return `${isClean ? line : stringify(event, (_, value) => (typeof value === 'string' ? clean(value) : value))}\n`;
}

class Report {
  constructor(file) {
    this.file = file;
    this.descriptor = openSync(file, 'a');
    // By test file, the results that stand at the end of the report until they are final.
    this.provisional = new Map();
    this.finalBytes = 0;
    this.hasTail = false;
    this.timer = undefined;
  }

  append(text) {
    return (text && quietly(writeSync)(this.descriptor, text)) || 0;
  }

  // Writes `events`, in place of what was provisional under `key`.
  settle(key, events) {
    if (this.hasTail) quietly(ftruncateSync)(this.descriptor, this.finalBytes);
    this.provisional.delete(key);
    this.finalBytes += this.append(events.map(lineOf).join(''));
    if (this.hasTail) this.hasTail = this.append(this.tail()) > 0;
  }

  tail() {
    const tests = [...this.provisional.values()].flat();
    return tests.map((test) => (test.line = test.line || lineOf({ event: 'test', ...test.fields() }))).join('');
  }

  flush() {
    this.timer = null;
    this.hasTail = this.hasTail || this.provisional.size > 0;
    this.settle(undefined, []);
  }

  write(event) {
    this.settle(undefined, [event]);
  }

  test(fields) {
    this.write({ event: 'test', ...fields });
  }

  // A result that a retry or a late hook may yet change. It stands if the run ends before its file does. `fields` is a function.
  testSoFar(key, fields) {
    if (!this.provisional.has(key)) this.provisional.set(key, []);
    this.provisional.get(key).push({ fields });
    if (this.timer) return;
    const flush = quietly(() => this.flush());
    if (this.timer === undefined) process.on('exit', flush);
    this.timer = setTimeout(flush, PROVISIONAL_DELAY_MS).unref();
  }

  finalTests(key, tests) {
    this.settle(key, tests.map((fields) => ({ event: 'test', ...fields })));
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

  // The runner's own count of the results that were due, and of the failed ones.
  tally(counts) {
    this.write({ event: 'tally', ...counts });
  }

  // Code that may fail the run once the tests are over, unseen beside a failed test.
  finalCheck(what) {
    this.write({ event: 'final_check', what });
  }

  end() {
    this.write({ event: 'end' });
  }
}

const open = (runner) => new Report(path.join(PROBE, 'events', `${runner}.${Date.now()}.${process.pid}.jsonl`));

let isClaimed = false;

// The report of the outermost runner. A runner that one of its tests starts gets none.
function claim(runner) {
  if (isClaimed) return undefined;
  isClaimed = true;
  withdraw();
  return open(runner);
}

// Calls `change` with each CommonJS module as it is required. What it returns, if anything, stands in for the module.
function onRequire(change) {
  const Module = require('module');
  const load = Module._load;
  const changed = quietly(change);
  Module._load = function (request, parent, ...rest) {
    const exports = load.call(this, request, parent, ...rest);
    return changed(request, parent, exports) || exports;
  };
}

// A narrowed call anchors its name filter. What a project's own filter leaves out counts as its runner counts it.
const isNarrowing = (pattern) => /^\^.*\$$/.test(pattern);

module.exports = { Report, around, claim, isNarrowing, onRequire, open, quietly };
