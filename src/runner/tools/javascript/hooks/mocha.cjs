// Mocha. Its root suite and its runner are found by the events that they emit, so any reporter stays.
'use strict';

const { EventEmitter } = require('events');
const path = require('path');
const { around, claim, explain, lineIn, quietly, withdraw } = require('./report.cjs');
const source = require('./source.cjs');

let report;
let loading;
let hasStarted = false;
const lines = new WeakMap();

function open() {
  report = report || claim('mocha');
  withdraw();
}

function watch(_script, isTraced) {
  if (isTraced) require('./mocha-trace.cjs').trace();
  // Before the run starts, Mocha reports a fault only by printing it.
  let fault;
  let foundNoFiles = false;
  const overhear = (...printed) => {
    fault = printed.find((value) => value && value.stack) || fault;
    foundNoFiles = foundNoFiles || printed.some((value) => /No test files found/.test(value));
  };
  const stops = ['error', 'warn'].map((level) => around(console, level, overhear));
  process.on('uncaughtExceptionMonitor', quietly(overhear));
  process.on('exit', quietly((code) => {
    if (hasStarted || !(foundNoFiles || (fault && code))) return;
    open();
    if (!foundNoFiles) report.outside(fileOf(fault), explain(fault));
    report.end();
  }));

  stops.push(around(EventEmitter.prototype, 'emit', function (event, _context, file) {
    if (event === 'pre-require' && this.root) {
      if (!report) observeSuites(Object.getPrototypeOf(this));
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

const countTests = (suite) => suite.suites.reduce((sum, inner) => sum + countTests(inner), suite.tests.length);

let focus;

function observeSuites(Suite) {
  around(Suite, 'addTest', (test) => lines.set(test, lineIn(new Error().stack, test.file)));
  for (const method of ['appendOnlyTest', 'appendOnlySuite']) {
    around(Suite, method, ({ file }) => {
      focus = focus || { at: source.focusIn(file) || file };
    });
  }
  around(Suite, 'filterOnly', function () {
    if (this.root) focus.among = countTests(this);
  });
}

function observeRunner(runner) {
  if (focus && countTests(runner.suite) < focus.among) report.focused(focus.at);
  const write = (test, status, fields) => {
    const original = (test.retriedTest && test.retriedTest()) || test;
    const file = test.file || (test.parent && test.parent.file);
    const line = lines.get(original) || source.lineOfTitle(file, test.title);
    report.test({ name: test.fullTitle(), file, line, status, ms: test.duration, ...fields });
  };
  runner.prependListener('pass', quietly((test) => write(test, 'pass')));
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
    if (runner._abort) report.stops();
    report.end();
    observeTeardown();
  }));
}

// Global teardown comes after the last event, and what it throws is printed or left uncaught.
function observeTeardown() {
  const fault = () => report.fault('an error followed the last test');
  around(console, 'error', (...printed) => printed.some((value) => value && value.stack) && fault());
  around(process, 'emit', (event) => {
    if (event === 'unhandledRejection' || event === 'uncaughtException') fault();
  });
}

module.exports = { watch };
