// Traces Jest, which is made to run its test files in this process.
'use strict';

const Module = require('module');
const { Measure, projectFile } = require('./measure.cjs');
const { around, quietly } = require('./report.cjs');

function trace() {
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

module.exports = { trace };
