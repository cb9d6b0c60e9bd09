// Tells the measuring where Jest's test files begin, and leaves out those that need not run.
'use strict';

const Module = require('module');
const { around, onRequire, quietly } = require('./report.cjs');
const skipping = require('./skipping.cjs');
const uses = require('./uses.cjs');

// In Jest's own process. Returns the options for the run.
function begin(core, argv, caller) {
  const measure = uses.create();
  if (measure) {
    observeRuntimes(measure);
    // It may have been loaded before there was anything to measure.
    quietly(() => Module.createRequire(Module.createRequire(caller.filename).resolve('@jest/core'))('jest-runtime'))();
    measure.saveAtExit();
  }
  if (!skipping.isPart) return argv;
  const { getTestPaths } = core.SearchSource.prototype;
  core.SearchSource.prototype.getTestPaths = async function (...args) {
    const found = await getTestPaths.apply(this, args);
    return { ...found, tests: found.tests.filter((test) => !skipping.staysUnloaded(test.path)) };
  };
  const filter = skipping.noName && { testNamePattern: skipping.noName };
  return { ...argv, ...filter, passWithNoTests: true, coverage: false, collectCoverage: false };
}

function beginInWorker() {
  const measure = uses.create();
  if (measure) observeRuntimes(measure, () => measure.save((file) => file in require.cache));
}

function observeRuntimes(measure, onEnd = () => measure.enter('shared')) {
  const [classes, begun] = [new Set(), new WeakSet()];
  function beginFile() {
    if (begun.has(this)) return;
    begun.add(this);
    measure.enter('load', this._testPath);
  }
  onRequire((request, _parent, exports) => {
    const Runtime = request === 'jest-runtime' && (exports.default || exports).prototype;
    if (!Runtime || classes.has(Runtime)) return;
    classes.add(Runtime);
    around(Runtime, 'requireInternalModule', beginFile);
    around(Runtime, 'teardown', function () {
      if (!begun.has(this)) return;
      // An ES module's loading has no end that can be seen.
      measure.scope.kind = 'test';
      onEnd();
    });
    const { requireModule } = Runtime;
    Runtime.requireModule = function (from, name, ...rest) {
      quietly(beginFile).call(this);
      const loaded = requireModule.call(this, from, name, ...rest);
      if (!name && from === this._testPath) measure.enter('test', from);
      return loaded;
    };
  });
}

module.exports = { begin, beginInWorker };
