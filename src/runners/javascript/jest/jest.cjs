// Jest. Its modules are observed as they load, since adding a reporter would displace the default ones.
'use strict';

const { closeAccount, demandNoStatus, isOwnCode } = require('./ending.cjs');
const { passOn, takeOver } = require('./environment.cjs');
const { explain, failing, withoutStack } = require('./failure.cjs');
const { observeCircus } = require('./jest-circus.cjs');
const { programs } = require('./programs.json');
const { around, claim, isNarrowing, onRequire, quietly } = require('./report.cjs');
const source = require('./source.cjs');

const STATUS = { passed: 'pass', failed: 'fail' };

let report;
let settings = {};
let hasStarted = false;
let isComplete;
let hasEnded = false;
let failures = 0;
// How many tests a narrowed call has left out of the report.
let unchosen = 0;
let projects = [];
// The project of the file whose result is being added, and that in which each file last started.
let reporting;
const startedIn = new Map();

const hasBailed = () => settings.bail > 0 && failures >= settings.bail;
const replacing = (exports, name, value) => Object.create(exports, { [name]: { value, enumerable: true } });

function watchChild(isSelective) {
  if (!takeOver('REGRESS_JEST_WORKER')) return false;
  if (isSelective) require('./jest-uses.cjs').beginInWorker();
  onRequire((request, _parent, exports) => observeCircus(request, exports));
  return true;
}

function watch(script, isSelective, isTest) {
  if (isTest) return;
  const isIn = (name) => script.includes(`/${name}/`);
  const starter = ['react-scripts', 'jest'].find((name) => programs[name].some(isIn));
  const runner = starter || 'jest';
  const observers = new Map([
    ['@jest/core', (exports, parent) => replacing(exports, 'runCLI', observedRun(exports, runner, isSelective && parent))],
    ['jest-config', (exports) => report && replacing(exports, 'readConfigs', observedConfigs(exports))],
    ['@jest/test-result', (exports) => report && replacing(exports, 'addResult', observedResults(exports))],
  ]);
  onRequire((request, parent, exports) => {
    if (report && request.endsWith('/jest-runner/build/index.js')) return observeRunner(exports.default || exports);
    if (observers.has(request)) return /\/(@jest\/core|jest-cli|jest)\/build\//.test(parent.filename) && observers.get(request)(exports, parent);
    return report && observeCircus(request, exports);
  });
}

// `caller` is the module that has required `core`, in a run that measures or skips tests.
const observedRun = (core, runner, caller) => (argv, ...rest) => {
  const opened = quietly(() => !(argv.listTests || argv.showConfig || argv.clearCache) && claim(runner))();
  if (!opened) return core.runCLI(argv, ...rest);
  report = opened;
  // Jest exits on the spot when it finds no tests and when it bails. A global teardown may do so too.
  process.on('exit', (code) => (isComplete || (code && (!hasStarted || hasBailed()))) && end());
  const selective = caller && quietly(() => require('./jest-uses.cjs').begin(core, argv, caller))();
  const run = core.runCLI(selective || argv, ...rest);
  run.then(quietly(runEnded), quietly((error) => report.outside(undefined, explain(error))));
  return run;
};

function end() {
  if (!hasEnded) report.end();
  hasEnded = true;
}

function runEnded({ results }) {
  // For a version whose modules could not be observed.
  if (isComplete === undefined) results.testResults.forEach(quietly(fileEnded));
  end();
  const { failure, unchecked, filesRemoved } = results.snapshot;
  if (failure && (unchecked || filesRemoved)) report.fault('a snapshot is obsolete');
  const broken = results.numRuntimeErrorTestSuites;
  const unrunFiles = results.numTotalTestSuites - results.testResults.length;
  const tally = { tests: results.numTotalTests - unchosen + broken + unrunFiles, failed: results.numFailedTests + broken };
  closeAccount(report, tally, Number(settings.testFailureExitCode || 1));
  if (!tally.failed) return;
  // Jest sets its status in a later listener, unless it is to force its exit.
  demandNoStatus(report);
  if (!settings.forceExit) process.on('exit', () => demandNoStatus(report));
  if (settings.testResultsProcessor && isOwnCode(settings.testResultsProcessor)) report.finalCheck('the verdict of the results processor');
  if ((settings.reporters || []).some(([file]) => isOwnCode(file) || canFailRun(file))) report.finalCheck('the verdict of a reporter');
}

const canFailRun = quietly((reporter) => {
  const { exports } = require.cache[reporter];
  return (exports.default || exports).prototype.getLastError;
});

// Projects that share both their name and their files are told apart by their order.
function variantOf(project) {
  const nameOf = ({ displayName }) => displayName && (displayName.name || displayName);
  const holds = (outer, inner) => outer.roots.some((root) => inner.roots.some((other) => `${other}/`.startsWith(`${root}/`)));
  const twins = projects.includes(project) ? projects.filter((other) => nameOf(other) === nameOf(project) && (holds(other, project) || holds(project, other))) : [];
  return twins.length > 1 ? `${nameOf(project) || 'project'} ${projects.indexOf(project) + 1}` : nameOf(project);
}

const observedConfigs = (config) => async (...args) => {
  const read = await config.readConfigs(...args);
  settings = read.globalConfig || settings;
  projects = read.configs || projects;
  return read;
};

const observedResults = (results) => (all, file) => {
  quietly(fileEnded)(file);
  const added = results.addResult(all, file);
  isComplete = quietly(() => all.testResults.length >= all.numTotalTestSuites)();
  return added;
};

const observedRunners = new Set();

function observeRunner(Runner) {
  if (observedRunners.has(Runner)) return;
  observedRunners.add(Runner);
  // A result does not name its project, so these listeners come before those that add it.
  const listened = new WeakSet();
  if (Runner.prototype.on) around(Runner.prototype, 'on', function () {
    if (listened.has(this)) return;
    listened.add(this);
    this.on('test-file-start', quietly(([test]) => void startedIn.set(test.path, test.context.config)));
    for (const event of ['test-file-success', 'test-file-failure']) this.on(event, quietly(([test]) => void (reporting = test.context.config)));
  });
  around(Runner.prototype, 'runTests', function (...args) {
    const isWorker = (words) => words.some((word) => /\/jest-worker\/build\/(workers\/)?processChild\.js$/.test(word));
    hasStarted = true;
    if (!args[args.length - 1].serial) passOn(isWorker, { REGRESS_JEST_WORKER: '1' });
    this.on('test-case-result', quietly(([file, test]) => {
      const project = startedIn.get(file) || {};
      if (test.status === 'passed') report.testSoFar(file, () => ({ ...fieldsOf(file, test), variant: variantOf(project) }));
    }));
  });
}

const titlesOf = (test) => [...test.ancestorTitles, test.title];

function fieldsOf(file, test) {
  const failures = (test.failureMessages || []).map((trace) => ({ message: withoutStack(trace).replace(/^Error: /, ''), trace }));
  return {
    name: titlesOf(test).join(' › '),
    selector: test.fullName,
    file,
    status: (!settings.collectTests && STATUS[test.status]) || 'skip',
    ms: test.duration,
    message: test.status === 'todo' ? 'todo' : '',
    ...(failures.length > 0 && failing(failures)),
  };
}

function fileEnded(result) {
  const { testFilePath: file, testResults, testExecError, failureMessage, regress: seen } = result;
  delete result.regress;
  hasStarted = true;
  const pattern = settings.testNamePattern;
  const filter = pattern && new RegExp(pattern, 'i');
  const isChosen = (test) => !filter || filter.test(test.fullName);
  const variant = variantOf(reporting || result);
  reporting = undefined;
  const locate = source.locator();
  const lines = testResults.map((test, at) => {
    const found = test.location ? test.location.line : locate(file, titlesOf(test));
    return (seen && seen.lines[at]) || found;
  });
  const tests = testResults.flatMap((test, at) => (isChosen(test) || !isNarrowing(pattern) ? { ...fieldsOf(file, test), variant, line: lines[at] } : []));
  report.finalTests(file, tests);
  unchosen += testResults.length - tests.length;
  failures += testResults.filter((test) => test.status === 'failed').length;
  if (hasBailed()) report.stops();
  if (testExecError) {
    const trace = (failureMessage || testExecError.stack || '').replace(/\x1b\[[\d;]*m/g, '');
    report.outside(file, { ...diagnostic(trace, explain(testExecError).message), trace, variant });
  }
  const isLeftOut = (test) => test.status === 'pending' && isChosen(test);
  if (seen) {
    if (seen.unfocused.some((at) => isLeftOut(testResults[at]))) report.focused(source.focusIn(file) || file);
  } else if (testResults.some((test) => isLeftOut(test) && !source.asksToSkip(file, titlesOf(test)))) {
    report.focused(source.focusIn(file));
  }
}

// Jest puts a page of advice before a syntax error, and an excerpt of the code after it.
function diagnostic(trace, message) {
  const syntax = /SyntaxError: .*/.exec(trace);
  if (!syntax) return { message: message || withoutStack(trace) };
  const place = /\((\d+):\d+\)$/.exec(syntax[0]);
  return { message: syntax[0].replace(/\/.*?\.[cm]?[jt]sx?: /, ''), ...(place && { line: Number(place[1]) }) };
}

module.exports = { watch, watchChild };
