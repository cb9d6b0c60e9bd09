// Finds, for each runner, the process in which a test file runs, and the moments at which it imports.
'use strict';

const { EventEmitter } = require('events');
const Module = require('module');
const path = require('path');
const vm = require('vm');
const { around, quietly } = require('./report.cjs');
const { Measure, projectFile } = require('./measure.cjs');

// Where a project's own coverage tool may write.
const SPARE = path.join(__dirname, '..', 'coverage');

const dropArguments = (pattern) => (process.argv = process.argv.filter((word, at) => at < 2 || !pattern.test(word)));

function addArguments(...words) {
  const end = process.argv.indexOf('--');
  process.argv.splice(end < 0 ? process.argv.length : end, 0, ...words);
}

function watch(script) {
  if (/\/mocha\/(bin\/[^/]+|lib\/cli\/cli\.c?js)$/.test(script)) return mocha();
  if (/\/(c8|nyc)\/bin\/(c8|nyc)\.js$/.test(script)) return divertCoverage();
  // The parent of the test files, unless it is told to run them itself.
  if (process.execArgv.includes('--test')) return /isolation[= ]none/.test(process.execArgv.join(' ')) && testFile();
  if (/\/(jest|jest-cli|react-scripts|craco|react-app-rewired)\//.test(script)) return jest();
}

// One file meets no threshold, and its report must not replace the project's.
function divertCoverage() {
  const theirs = /^(-o|--(temp-dir|temp-directory|reports?-dir))(=|$)/;
  const words = process.argv.slice(2);
  const isValue = (at) => at > 0 && theirs.test(words[at - 1]) && !words[at - 1].includes('=');
  const kept = words.filter((word, at) => !theirs.test(word) && !isValue(at) && !/^--(check-coverage|100)(=true)?$/.test(word));
  const temp = /c8[^/]*$/.test(process.argv[1]) ? 'temp-directory' : 'temp-dir';
  process.argv.splice(2, Infinity, `--${temp}=${SPARE}/raw`, `--report-dir=${SPARE}`, '--check-coverage=false', ...kept);
}

// In the process that `node --test` starts for one file.
function testFile() {
  const measure = new Measure();
  process.argv.slice(1).forEach((file) => measure.addTestFile(path.resolve(file)));
  measure.begin();
}

function mocha() {
  dropArguments(/^(-p|--parallel(=.*)?)$/);
  addArguments('--no-parallel');
  const measure = new Measure();
  around(EventEmitter.prototype, 'emit', function (event, _context, file) {
    if (event !== 'pre-require' || !this.root || !file) return;
    measure.addTestFile(path.resolve(file));
    measure.begin();
  });
}

function jest() {
  let measure;
  const load = Module._load;
  Module._load = function (request, parent, ...rest) {
    const exports = load.call(this, request, parent, ...rest);
    if (request === 'jest-runtime' && measure) quietly(() => watchJestModules(exports.default.prototype, measure))();
    if (request !== '@jest/core' || !/\/jest-cli\/build\//.test(parent && parent.filename)) return exports;
    const runCLI = (argv, ...others) => {
      measure = new Measure();
      // With `ci`, no snapshot is written.
      const settings = { runInBand: true, maxWorkers: undefined, coverage: false, collectCoverage: false, ci: true };
      // It may have been loaded before there was anything to measure.
      quietly(() => Module.createRequire(Module.createRequire(parent.filename).resolve('@jest/core'))('jest-runtime'))();
      return exports.runCLI({ ...argv, ...settings }, ...others);
    };
    return Object.create(exports, { runCLI: { value: runCLI, enumerable: true } });
  };
}

// V8 optimises nothing while it counts, so a compiler is best left to start up before that.
function warmTransformer(runtime) {
  const file = runtime._testPath;
  if (!/\.[cm]?tsx?$/.test(file) || runtime.unstable_shouldLoadAsEsm(file)) return;
  if (runtime.transformCache) runtime.transformCache.transform(file);
  else runtime.transformFile(file);
}

const watchedRuntimes = new Set();

function watchJestModules(Runtime, measure) {
  if (watchedRuntimes.has(Runtime)) return;
  watchedRuntimes.add(Runtime);
  const { requireModule } = Runtime;
  const seen = new Set();
  around(Runtime, 'requireInternalModule', function () {
    if (!measure.hasBegun) quietly(warmTransformer)(this);
    measure.addTestFile(this._testPath);
    measure.begin();
  });
  Runtime.requireModule = function (from, name, ...rest) {
    const load = () => requireModule.call(this, from, name, ...rest);
    const key = `${from}\n${name}`;
    // A `require` inside a function may run a million times.
    if (seen.has(key) || !projectFile(from) || (!name && from === this._testPath)) return load();
    seen.add(key);
    return measure.importing(load);
  };
}

// Returns what is left to do once Vitest has read its configuration.
function vitest() {
  dropArguments(/^--coverage(\.enabled)?(=true)?$/);
  addArguments('--coverage.enabled=false');
  // Global set-up runs here.
  const measure = new Measure();
  const isWorker = (entry) => /\/(vitest|tinypool)\/dist\//.test(String(entry));
  const measured = (options = {}) => ({
    ...options,
    execArgv: [...(options.execArgv || []), '--require', path.join(__dirname, 'vitest-worker.cjs')],
  });
  const children = require('child_process');
  const { fork } = children;
  children.fork = (entry, args, options) => fork(entry, args, isWorker(entry) ? measured(options) : options);
  const threads = require('worker_threads');
  threads.Worker = class Worker extends threads.Worker {
    constructor(entry, options) {
      super(entry, isWorker(entry) ? measured(options) : options);
    }
  };
  Module.syncBuiltinESMExports();
  return (instance) => {
    for (const project of [instance, ...(instance.projects || [])]) {
      project.config.snapshotOptions.updateSnapshot = 'none';
      const imported = (project.vite || project.server).config.configFileDependencies;
      imported.forEach((file) => measure.note('loaded', { file }));
    }
  };
}

function vitestWorker() {
  const measure = new Measure();
  measure.begin();
  // Vitest compiles each module to an async function.
  for (const method of ['runInThisContext', 'runInContext']) {
    const run = vm[method];
    vm[method] = (code, ...rest) => {
      const body = run(code, ...rest);
      const file = typeof body === 'function' && projectFile((rest[rest.length - 1] || {}).filename);
      if (!file) return body;
      const state = (method === 'runInContext' ? rest[0] : globalThis).__vitest_worker__;
      if (state && projectFile(state.filepath) === file) return body;
      return (...args) => {
        measure.enterImport();
        const done = Promise.resolve(body(...args));
        const leave = () => measure.leaveImport();
        done.then(leave, leave);
        return done;
      };
    };
  }
  Module.syncBuiltinESMExports();
  // A worker is killed once it has sent its last message.
  if (process.send) around(process, 'send', () => measure.save());
  around(require('worker_threads').MessagePort.prototype, 'postMessage', () => measure.save());
}

module.exports = { testFile, vitest, vitestWorker, watch };
