// Mocha. Its root suite and its runner are found by the events that they emit, so any reporter stays.
'use strict';

const { EventEmitter } = require('events');
const path = require('path');
const { closeAccount } = require('./ending.cjs');
const { passOn, withdraw } = require('./environment.cjs');
const { explain } = require('./failure.cjs');
const { around, claim, quietly } = require('./report.cjs');
const source = require('./source.cjs');

let report;
let loading;
let hasStarted = false;
let root;

function open() {
  report = report || claim('mocha');
}

function watch(_script, isSelective) {
  withdraw();
  if (isSelective) require('./mocha-uses.cjs').begin();
  // Before the run starts, Mocha reports a fault only by printing it.
  let fault;
  let foundNoFiles = false;
  const overhear = (...printed) => {
    fault = printed.find((value) => value && value.stack) || fault;
    foundNoFiles = foundNoFiles || printed.some((value) => /No test files found/.test(value));
  };
  const stops = ['error', 'warn'].map((level) => around(console, level, overhear));
  // Given options for Node, Mocha starts itself once more.
  stops.push(passOn((args) => !root && args.some((word) => /\/mocha\/(lib\/cli\/cli(\.c?js)?|bin\/_mocha)$/.test(word))));
  process.on('uncaughtExceptionMonitor', quietly(overhear));
  process.on('exit', quietly((code) => {
    if (hasStarted || !(foundNoFiles || (fault && code))) return;
    open();
    if (!foundNoFiles) report.outside(fileOf(fault), explain(fault));
    report.end();
  }));

  stops.push(around(EventEmitter.prototype, 'emit', function (event, _context, file) {
    if (root && this !== root && this.suite !== root) return;
    if (event === 'pre-require' && this.root) {
      if (!root) observeFocus(this);
      root = this;
      open();
      loading = file ? path.resolve(file) : undefined;
    } else if (event === 'start' && this.suite && this.runSuite) {
      stops.forEach((stop) => stop());
      hasStarted = true;
      open();
      observeRunner(this);
    }
  }));
}

function fileOf(fault) {
  const named = /^(\/.*):\d+\n/.exec(fault.stack);
  return named ? named[1] : loading;
}

const testsOf = (suite) => [...suite.tests, ...suite.suites.flatMap(testsOf)];

let focus;

function observeFocus(suite) {
  const Suite = Object.getPrototypeOf(suite);
  for (const method of ['appendOnlyTest', 'appendOnlySuite']) {
    around(Suite, method, ({ file }) => {
      focus = focus || { at: source.focusIn(file) || file, among: [] };
    });
  }
  around(Suite, 'filterOnly', function () {
    if (this === suite) focus.among = testsOf(this);
  });
}

function hasHeldBack(runner) {
  const kept = new Set(testsOf(runner.suite));
  const isChosen = (test) => (test.fullTitle().search(runner._grep) >= 0) !== Boolean(runner._invert);
  return focus.among.some((test) => !kept.has(test) && !test.isPending() && isChosen(test));
}

function observeRunner(runner) {
  if (focus && hasHeldBack(runner)) report.focused(focus.at);
  const lineOf = source.locator();
  let ended = 0;
  let hasEnded = false;
  const write = (test, status, fields) => {
    const file = test.file || (test.parent && test.parent.file);
    const line = lineOf(file, quietly(() => test.titlePath())() || [test.title]);
    ended += 1;
    report.test({ name: test.fullTitle(), file, line, status, ms: test.duration, ...fields });
  };
  // A last hook may end the process, to be rid of what the tests left open.
  process.on('exit', () => !hasEnded && runner.total > 0 && ended >= runner.total && report.end());
  // A dry run passes each test unseen.
  const passed = runner._opts && runner._opts.dryRun ? 'skip' : 'pass';
  runner.prependListener('pass', quietly((test) => write(test, passed)));
  runner.prependListener('pending', quietly((test) => write(test, 'skip')));
  runner.prependListener('fail', quietly((test, error) => {
    const fields = explain(error);
    if (test.type === 'test') return write(test, 'fail', fields);
    // A hook, or an exception while no test ran. Mocha leaves out the rest of the suite.
    report.stops();
    const current = test.ctx && test.ctx.currentTest;
    const file = (current && current.file) || test.file || (test.parent && test.parent.file);
    const scope = current && /^"(before|after) each"/.test(test.title) ? { outside_tests: false, selector: current.fullTitle() } : {};
    report.outside(file, { ...fields, ...scope, name: test.fullTitle() });
  }));
  const noteBail = quietly((suite) => suite._bail && report.stops());
  noteBail(runner.suite);
  runner.prependListener('suite', noteBail);
  runner.prependListener('end', quietly(() => {
    hasEnded = true;
    if (runner._abort) report.stops();
    report.end();
    // A test that fails twice is listed twice. In parallel mode there is no total.
    const unrun = Math.max(0, runner.total - runner.stats.tests);
    const failed = runner.failures;
    closeAccount(report, { tests: Math.max(ended, runner.stats.tests) + unrun, failed }, Math.min(failed, 255));
    // Global teardown comes after the last event, and some versions only print what it throws.
    around(console, 'error', (...printed) => printed.some((value) => value && value.stack) && report.fault('an error followed the last test'));
  }));
}

module.exports = { watch };
