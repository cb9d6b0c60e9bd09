// Jest. Its modules are observed as they load, since adding a reporter would displace the default ones.
'use strict';

const Module = require('module');
const programs = require('./programs.json');
const { around, claim, explain, isNarrowing, quietly, withdraw, withoutStack } = require('./report.cjs');
const source = require('./source.cjs');

const STATUS = { passed: 'pass', failed: 'fail' };

let report;
let settings = {};
let hasStarted = false;
let failures = 0;
// Passes are written as they happen, and must not be written again when their file ends.
const early = new Map();

const hasBailed = () => settings.bail > 0 && failures >= settings.bail;
const replacing = (exports, name, value) => Object.create(exports, { [name]: { value, enumerable: true } });

function watch(script, isTraced) {
  const isIn = (name) => script.includes(`/${name}/`);
  const starter = ['react-scripts', 'jest'].find((name) => programs[name].some(isIn));
  if (isTraced && (starter || isIn('jest-cli'))) require('./jest-trace.cjs').trace();
  const runner = starter || 'jest';
  const observers = new Map([
    ['@jest/core', (exports) => replacing(exports, 'runCLI', observedRun(exports, runner))],
    ['jest-config', (exports) => report && replacing(exports, 'readConfigs', observedConfigs(exports))],
    ['@jest/test-result', (exports) => report && replacing(exports, 'addResult', observedResults(exports))],
  ]);
  const load = Module._load;
  Module._load = function (request, parent, ...rest) {
    const exports = load.call(this, request, parent, ...rest);
    const observed = quietly(() => {
      if (report && /\/jest-runner\/build\/index\.js$/.test(request)) return observeRunner(exports.default || exports);
      return observers.has(request) && /\/(@jest\/core|jest-cli|jest)\/build\//.test(parent.filename) && observers.get(request)(exports);
    })();
    return observed || exports;
  };
}

const observedRun = (core, runner) => (argv, ...rest) => {
  const opened = quietly(() => !(argv.listTests || argv.showConfig || argv.clearCache) && claim(runner))();
  if (!opened) return core.runCLI(argv, ...rest);
  report = opened;
  quietly(withdraw)();
  // Jest exits on the spot when it finds no tests, and when it bails.
  process.on('exit', (code) => (!hasStarted || (code && hasBailed())) && report.end());
  const run = core.runCLI(argv, ...rest);
  run.then(quietly(runEnded), quietly((error) => report.outside(undefined, explain(error))));
  return run;
};

function runEnded({ results }) {
  if (hasStarted) report.end();
  const { failure, unchecked, filesRemoved } = results.snapshot;
  if (failure && (unchecked || filesRemoved)) report.fault('a snapshot is obsolete');
}

const observedConfigs = (config) => async (...args) => {
  const read = await config.readConfigs(...args);
  const located = quietly(() => {
    settings = read.globalConfig;
    return { ...read, configs: read.configs.map((project) => Object.freeze({ ...project, testLocationInResults: true })) };
  })();
  return located || read;
};

const observedResults = (results) => (all, file) => {
  quietly(fileEnded)(file);
  return results.addResult(all, file);
};

const observedRunners = new Set();

function observeRunner(Runner) {
  if (observedRunners.has(Runner)) return;
  observedRunners.add(Runner);
  around(Runner.prototype, 'runTests', function () {
    hasStarted = true;
    this.on('test-case-result', quietly(([file, test]) => {
      if (test.status !== 'passed') return;
      const key = `${file}\n${test.fullName}`;
      early.set(key, (early.get(key) || 0) + 1);
      write(file, test);
    }));
  });
}

const lineOf = (file, test) => (test.location ? test.location.line : source.lineOfTitle(file, test.title));

function write(file, test) {
  const trace = (test.failureMessages || [])[0] || '';
  report.test({
    name: [...test.ancestorTitles, test.title].join(' › '),
    selector: test.fullName,
    file,
    line: lineOf(file, test),
    status: STATUS[test.status] || 'skip',
    ms: test.duration,
    message: test.status === 'todo' ? 'todo' : withoutStack(trace).replace(/^Error: /, ''),
    trace,
  });
}

function fileEnded({ testFilePath: file, testResults, testExecError, failureMessage }) {
  hasStarted = true;
  const pattern = settings.testNamePattern;
  const filter = pattern && new RegExp(pattern, 'i');
  const isChosen = (test) => !filter || filter.test(test.fullName);
  for (const test of testResults) {
    const key = `${file}\n${test.fullName}`;
    if (test.status === 'failed') failures += 1;
    if (test.status === 'passed' && early.get(key)) early.set(key, early.get(key) - 1);
    else if (isChosen(test) || !isNarrowing(pattern)) write(file, test);
  }
  if (hasBailed()) report.stops();
  if (testExecError) {
    const trace = (failureMessage || testExecError.stack || '').replace(/\x1b\[[\d;]*m/g, '');
    report.outside(file, { ...diagnostic(trace, explain(testExecError).message), trace });
  }
  const wasHeldBack = (test) => test.status === 'pending' && isChosen(test) && !source.asksToSkip(file, lineOf(file, test));
  if (testResults.some(wasHeldBack)) report.focused(source.focusIn(file));
}

// Jest puts a page of advice before a syntax error, and an excerpt of the code after it.
function diagnostic(trace, message) {
  const syntax = /SyntaxError: .*/.exec(trace);
  if (!syntax) return { message: message || withoutStack(trace) };
  const place = /\((\d+):\d+\)$/.exec(syntax[0]);
  return { message: syntax[0].replace(/\/.*?\.[cm]?[jt]sx?: /, ''), ...(place && { line: Number(place[1]) }) };
}

module.exports = { watch };
