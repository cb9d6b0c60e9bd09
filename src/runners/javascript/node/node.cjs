// Node's own runner. Its stream of events is overheard, since naming a reporter would disturb the project's.
'use strict';

const { appendFileSync, readFileSync } = require('fs');
const path = require('path');
const { Readable } = require('stream');
const { fileURLToPath } = require('url');
const { closeAccount, demandNoStatus, seeOut } = require('./ending.cjs');
const { PROBE, passOn, takeOver } = require('./environment.cjs');
const { faultOf, laterFailures, observeFailures } = require('./node-failures.cjs');
const { Report, around, claim, isNarrowing, quietly } = require('./report.cjs');
const source = require('./source.cjs');

const MAJOR = parseInt(process.versions.node, 10);
const FILTERED = 'test name does not match pattern';
const UNFOCUSED = "'only' option not set";
const STDERR_KEPT = 16 * 1024;
// Lists the files that passed all their tests and then ended their process, before Node had heard of any.
const UNHEARD = path.join(PROBE, 'unheard');

const isLast = (type, data) => type === 'test:diagnostic' && !data.nesting && /^duration_ms /.test(data.message);
const pathOf = (file) => file && (file.startsWith('file:') ? fileURLToPath(file) : path.resolve(file));
const standsForFile = ({ name, file }) => Boolean(name && file) && path.resolve(name) === pathOf(file);
const ownOptions = () => [...process.execArgv, ...(process.env.NODE_OPTIONS || '').split(' ')];
const runsFilesItself = (options) => /isolation[= ]none/.test(options.join(' '));

// Calls `listen` with each event of the first test run in this process. In a test, a run of other files is never that.
function overhear(isTest, listen) {
  let first;
  let own;
  const startedByTests = new WeakSet();
  around(Readable.prototype, 'push', function (event) {
    if (!event || typeof event.type !== 'string' || this.constructor.name !== 'TestsStream') return;
    first = first || this;
    if ((isTest || this !== first) && this !== own && standsForFile(event.data)) startedByTests.add(this);
    if (startedByTests.has(this)) return;
    // Tests that a filter leaves out are queued on a stream of their own, which may be the first to speak.
    if (!own && !event.type.endsWith('queue')) own = this;
    if (!own || own === this) listen(event.type, event.data);
  });
}

// Returns whether this process was started by a run that is reported already.
function watchChild(isSelective) {
  const file = takeOver('REGRESS_NODE_REPORT');
  if (!file) return false;
  watchTestFile(file, isSelective ? require('./node-uses.cjs').beginInTestFile() : () => {});
  return true;
}

// Node sets this listener with the first test that is declared, some time before the first event.
const hasDeclaredTest = () =>
  process.moduleLoadList.includes('NativeModule internal/test_runner/harness') &&
  process.listeners('beforeExit').some(({ name }) => name === 'exitHandler');

// How far the tests of this process have got.
class Progress {
  constructor() {
    this.hasBegun = false;
    this.hasSummary = false;
    this.hasFailed = false;
    this.hasPassed = false;
    this.waiting = 0;
  }

  note(type, data) {
    this.hasBegun = true;
    this.hasSummary = this.hasSummary || isLast(type, data);
    if (type === 'test:enqueue') this.waiting += 1;
    if (type === 'test:pass' || type === 'test:fail') this.waiting -= 1;
    if (type === 'test:pass' && data.skip === undefined) this.hasPassed = true;
    if (type === 'test:fail' && data.todo === undefined) this.hasFailed = true;
  }

  // A last hook may end the process, to be rid of what the tests left open. That loses nothing if all have passed.
  isCutOff() {
    return this.hasBegun ? !this.hasSummary && (this.waiting !== 0 || this.hasFailed) : hasDeclaredTest();
  }
}

// In the process that `node --test` starts for one file.
function watchTestFile(file, onEvent) {
  const entry = process.argv[1];
  const progress = new Progress();
  overhear(true, (type, data) => {
    onEvent();
    progress.note(type, data);
    // An event names the file that declares its test, which may be a helper.
    if (type === 'test:pass' || type === 'test:fail') data.regressEntry = entry;
    if (type === 'test:fail') data.regressLater = laterFailures(data.details.error);
    if (isLast(type, data) && progress.hasFailed) seeOut(new Report(file));
  });
  observeFailures(quietly(() => process.exitCode && demandNoStatus(new Report(file))));
  process.on('exit', quietly((code) => {
    if (!progress.isCutOff()) return progress.hasPassed && !progress.hasSummary && appendFileSync(UNHEARD, `${entry}\n`);
    // Node puts a bad exit status down to any test of the file that has failed.
    if (code) new Report(file).fault('a test file ended before its tests did');
    else new Report(file).write({ event: 'aborted' });
  }));
}

// In `node --test` itself, in a script that calls `run()`, or in a test file that is run as a script.
function watch(_script, isSelective, isTest) {
  const isRunner = process.execArgv.includes('--test');
  const isIsolated = isRunner && !runsFilesItself(ownOptions());
  if (isSelective && isIsolated) require('./node-uses.cjs').begin();
  const progress = new Progress();
  let run;
  const start = (startsFiles) => {
    const report = claim('node');
    if (!report) return;
    run = new Run(report);
    if (startsFiles) observeFiles(report);
    else process.on('exit', quietly(() => progress.hasBegun && !progress.hasSummary && !progress.isCutOff() && run.end()));
  };
  if (isRunner ? !isIsolated : isTest) observeFailures(quietly(() => demandNoStatus(run.report)));
  if (isRunner) start(isIsolated);
  else process.on('exit', quietly(() => !run && hasDeclaredTest() && claim('node')));
  overhear(isTest && !isRunner, (type, data) => {
    if (!run) start(standsForFile(data));
    progress.note(type, data);
    if (run) run.handle(type, data);
  });
}

// Node puts any end of a file's process down to a test of the file that has failed.
function observeFiles(report) {
  passOn((_, env) => env.NODE_TEST_CONTEXT, { REGRESS_NODE_REPORT: report.file });
  around(require('child_process').ChildProcess.prototype, 'spawn', function ({ envPairs }) {
    if (!envPairs.some((pair) => pair.startsWith('NODE_TEST_CONTEXT='))) return;
    this.once('exit', (code, signal) => (signal || code > 1) && report.fault(`a test file ended with ${signal || `status ${code}`}`));
  });
}

class Run {
  constructor(report) {
    this.report = report;
    // The groups and tests that are being reported, outermost first.
    this.open = [];
    this.stderr = new Map();
    // The titles that each file has reported.
    this.reported = new Map();
    // Node's summary, and how many of its tests are left out here because they are none.
    this.counts = {};
    this.unlisted = 0;
    const options = ownOptions();
    const isFilter = (option) => option.startsWith('--test-name-pattern');
    const pattern = options.find((option, at) => isFilter(option) ? option.includes('=') : isFilter(options[at - 1] || ''));
    this.hasFilter = pattern !== undefined;
    this.isNarrowed = this.hasFilter && isNarrowing(pattern.replace(/^--test-name-pattern=/, ''));
    const isIsolated = options.includes('--test') && !runsFilesItself(options);
    this.isShared = options.includes('--test') && !isIsolated;
    this.isOnlyAsked = options.includes('--test-only');
    this.honoursOnly = this.isOnlyAsked || (MAJOR >= 22 && !isIsolated);
  }

  handle(type, data) {
    if (type === 'test:start') {
      this.open.length = data.nesting;
      this.open.push({ name: data.name, held: [] });
    } else if (type === 'test:stderr') {
      const file = pathOf(data.file);
      this.stderr.set(file, ((this.stderr.get(file) || '') + data.message).slice(-STDERR_KEPT));
    } else if (type === 'test:pass' || type === 'test:fail') {
      const error = type === 'test:fail' && data.details.error;
      const { regressEntry: entry, regressLater: later = error ? laterFailures(error) : [] } = data;
      delete data.regressEntry;
      delete data.regressLater;
      this.ended(data, entry, error, later);
    } else if (type === 'test:diagnostic' && !data.nesting && /^(tests|fail|cancelled) \d+$/.test(data.message)) {
      const [name, count] = data.message.split(' ');
      this.counts[name] = Number(count);
    } else if (type === 'test:diagnostic' && /^(Error|Warning): .* asynchronous activity after/.test(data.message)) {
      this.lateError = data.message;
      this.report.fault('an error followed the end of a test');
    } else if (type === 'test:diagnostic' && /coverage does not meet threshold/.test(data.message)) {
      this.report.fault('a coverage threshold was missed');
    } else if (isLast(type, data)) {
      this.end();
    }
  }

  ended(data, entry, error, later) {
    const declaredIn = pathOf(data.file);
    const file = entry || declaredIn;
    if (error && error.failureType === 'hookFailed' && standsForFile(data)) return this.report.outside(file, faultOf(error));
    if (!entry && !data.nesting && path.resolve(data.name) === (file || data.name)) {
      return this.fileEnded(path.resolve(data.name), error, data.details.duration_ms);
    }
    const groups = this.open.slice(0, data.nesting).filter(Boolean);
    const own = this.open[data.nesting] || { held: [] };
    const titles = [...groups.map(({ name }) => name), data.name];
    const fields = { name: titles.join(' > '), file, line: declaredIn === file ? data.line : undefined };
    const isExcused = data.skip !== undefined || data.todo !== undefined;
    const isSuite = data.details.type === 'suite';
    const fault = error && !isExcused && { ...faultOf(error), later_failures: later };
    const hasOwnFault = fault && error.failureType !== 'subtestsFailed';

    // A subtest runs only through its test, and a cancelled test is explained by what cancelled it.
    const tests = own.held;
    const selector = MAJOR >= 22 ? titles.join(' ') : data.name;
    const cancelled = tests.filter((test) => test.isCancelled);
    if (hasOwnFault && error.failureType !== 'cancelledByParent') cancelled.forEach((test) => Object.assign(test, fault));
    if (!isSuite) tests.forEach((test) => Object.assign(test, { selector }));

    if (data.skip === UNFOCUSED && !source.asksToSkip(file, titles)) this.isHeldBack = true;
    if (isSuite) {
      if (hasOwnFault && !cancelled.length) tests.push({ ...fields, ...fault, status: 'error', outside_tests: true });
    } else if (data.skip === FILTERED && this.isNarrowed) {
      this.unlisted += 1;
    } else {
      const isError = fault && ['hookFailed', 'cancelledByParent'].includes(error.failureType);
      const reason = [data.skip, data.todo, data.todo && 'todo'].find((value) => typeof value === 'string');
      tests.push({
        ...fields,
        selector,
        status: isExcused ? 'skip' : isError ? 'error' : fault ? 'fail' : 'pass',
        isCancelled: fault && error.failureType === 'cancelledByParent',
        ms: data.details.duration_ms,
        ...(fault || { message: reason || '' }),
      });
      if (!this.reported.has(file)) this.reported.set(file, []);
      this.reported.get(file).push(data.name);
    }
    const parent = groups[groups.length - 1];
    for (const test of tests) {
      // A passing test is written at once, so that it survives a timeout.
      if (parent && test.status !== 'pass') parent.held.push(test);
      else this.report.test(test);
    }
  }

  // Node passes any file that exits 0. Only one that checks something by itself is a test.
  fileEnded(file, error, ms) {
    if (error) return this.fileFailed(file, error);
    const isSilent = !this.reported.has(file);
    if (isSilent) this.reported.set(file, []);
    const isUnheard = () => (quietly(readFileSync)(UNHEARD, 'utf8') || '').split('\n').includes(file);
    if (isSilent && (isUnheard() || source.isCheckingScript(file))) this.report.test({ name: path.relative(process.cwd(), file), file, status: 'pass', ms });
    else this.unlisted += 1;
  }

  fileFailed(file, error) {
    const trace = this.stderr.get(file) || '';
    const diagnostic = /^\w*Error\b.*/m.exec(trace);
    const message = diagnostic ? diagnostic[0] : this.lateError || (error.signal ? `ended by ${error.signal}` : error.message);
    this.lateError = undefined;
    this.report.outside(file, { message, trace });
  }

  end() {
    const reported = this.honoursOnly ? [...this.reported.keys()] : [];
    const focus = reported.map(source.focusIn).find(Boolean);
    // In one process, a file of which no test ran is not reported at all.
    const loaded = focus && this.isShared ? [...process.argv.slice(1), ...Object.keys(require.cache)].map(pathOf) : [];
    const files = [...reported, ...loaded.filter((file) => !file.includes('/node_modules/'))];
    // Later versions do not report what a `.only` left out. Only `--test-only` makes it reach other processes.
    const lacksTests = (file) => (this.isOnlyAsked || this.isShared || source.focusIn(file)) && source.declaresMore(file, this.reported.get(file) || []);
    if (focus && (this.isHeldBack || (!this.hasFilter && files.some(lacksTests)))) this.report.focused(focus);
    this.report.end();
    const { tests, fail, cancelled } = this.counts;
    if (tests >= this.unlisted) closeAccount(this.report, { tests: tests - this.unlisted, failed: fail + cancelled });
  }
}

module.exports = { watch, watchChild };
