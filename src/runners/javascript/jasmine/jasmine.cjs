// Jasmine, started by its own program or by a script of the project. It gets one more reporter.
'use strict';

const { readFileSync } = require('fs');
const path = require('path');
const { fileURLToPath } = require('url');
const { closeAccount } = require('./ending.cjs');
const { explain, withoutStack } = require('./failure.cjs');
const { around, claim, onRequire, quietly } = require('./report.cjs');
const source = require('./source.cjs');

const STATUSES = { passed: 'pass', failed: 'fail' };
const FAILURE_STATUS = 3;

const textOf = (file) => quietly(readFileSync)(file, 'utf8') || '';

function watch(script) {
  const isOwn = (file) => !file.includes('/node_modules/') && /\.[cm]?[jt]s$/.test(file);
  const names = (word) => /(^|\/)jasmine(-ts)?(\/|\.js$|$)/.test(word) || (isOwn(word) && /['"]jasmine(\/parallel)?['"]/.test(textOf(word)));
  if (![script, ...process.argv.slice(2, 6)].some(names)) return;
  const seen = new Set();
  onRequire((_request, _parent, Runner) => {
    if (typeof Runner !== 'function' || !['Jasmine', 'ParallelRunner'].includes(Runner.name) || seen.has(Runner)) return;
    seen.add(Runner);
    observeExecute(Runner.prototype);
  });
}

function observeExecute(prototype) {
  const { execute } = prototype;
  if (!execute) return;
  prototype.execute = function (...args) {
    const failed = quietly(listen)(this, args[1]);
    const result = execute.apply(this, args);
    if (!failed || !(result && result.then)) return result;
    return result.then(undefined, (error) => {
      failed(error);
      throw error;
    });
  };
}

// Keeps the file from which each spec was loaded: the `filename` of a result is that of whatever called `it`.
// `onLoaded` is called once the project's code can no longer clear the reporters.
function trackFiles(runner, onLoaded) {
  const files = { byId: new Map(), loading: undefined };
  const assign = (node) => {
    if (files.byId.has(node.id)) return;
    files.byId.set(node.id, files.loading);
    (node.children || []).forEach(assign);
  };
  const next = quietly((file) => {
    runner.env.topSuite().children.forEach(assign);
    files.loading = file && path.resolve(file);
  });
  const { loadSpecs } = runner;
  if (!loadSpecs) {
    // The workers of a parallel run load them.
    onLoaded();
    return files;
  }
  runner.loadSpecs = function (...args) {
    quietly(around)(runner.loader, 'load', next);
    const loaded = quietly(() => (next(), onLoaded()));
    const loading = loadSpecs.apply(this, args);
    return loading ? loading.then(loaded) : loaded();
  };
  return files;
}

// Returns what is to be called if the run ends in an error.
function listen(runner, filter) {
  const report = claim('jasmine');
  if (!report) return undefined;
  const lineOf = source.locator();
  const titles = new Map();
  const count = { defined: 0, ended: 0, excluded: 0, failed: 0, outside: 0 };
  let hasStarted = false;
  let hasEnded = false;

  const fileOf = ({ id, filename }) => files.byId.get(id) || (/^file:/.test(filename) ? fileURLToPath(filename) : filename);
  const failures = ({ failedExpectations }) => {
    const [first, ...later] = failedExpectations.map(({ message, stack }) => ({ message: withoutStack(message || ''), trace: stack || '' }));
    return { ...first, later_failures: later };
  };
  const outside = (result, name) => {
    if (!(result.failedExpectations || []).length) return;
    count.outside += 1;
    report.outside(fileOf(result), { ...failures(result), ...(name && { name }) });
  };
  const titlesOf = ({ parentSuiteId, description }) => [...(titles.get(parentSuiteId) || []), description];
  const reporter = {
    reporterCapabilities: { parallel: true },
    jasmineStarted: quietly(({ totalSpecsDefined }) => {
      hasStarted = true;
      count.defined = totalSpecsDefined || 0;
    }),
    suiteStarted: quietly((suite) => void titles.set(suite.id, titlesOf(suite))),
    suiteDone: quietly((suite) => outside(suite, suite.fullName)),
    specDone: quietly((spec) => {
      if (spec.status === 'excluded') return void (count.excluded += 1);
      const [file, status] = [fileOf(spec), STATUSES[spec.status] || 'skip'];
      const reason = (spec.pendingReason || spec.notApplicableReason || '').replace(/^Temporarily disabled.*/, '');
      const fields = status === 'fail' ? failures(spec) : { message: reason };
      count.ended += 1;
      count.failed += status === 'fail';
      report.test({ name: spec.fullName, file, line: file && lineOf(file, titlesOf(spec)), status, ms: spec.duration || 0, ...fields });
    }),
    jasmineDone: quietly((run) => {
      hasEnded = true;
      outside(run);
      if (count.excluded && (!filter || /fit\(\)/.test(run.incompleteReason))) report.focused(runner.specFiles.map(source.focusIn).find(Boolean));
      const settings = (runner.env ? runner.env.configuration() : runner.envConfig_) || {};
      if (settings.stopOnSpecFailure || settings.failFast) report.stops();
      report.end();
      const failed = Math.max(count.failed + count.outside, run.overallStatus === 'failed');
      closeAccount(report, { tests: Math.max(count.ended, count.defined - count.excluded) + count.outside, failed }, FAILURE_STATUS);
    }),
  };
  const files = trackFiles(runner, () => (runner.env || runner.reportDispatcher_).addReporter(reporter));
  // An earlier reporter may end the process once it has heard of the end.
  process.on('exit', () => count.defined > 0 && count.ended + count.excluded >= count.defined && !hasEnded && report.end());

  return quietly((error) => {
    if (hasStarted) return report.fault('an error followed the last test');
    report.outside(files.loading, explain(error));
    report.end();
  });
}

module.exports = { watch, watchChild: () => false };
