// Loaded first by each worker of a Vitest that is being traced.
'use strict';

const Module = require('module');
const vm = require('vm');

function trace() {
  const { Measure, projectFile } = require('./measure.cjs');
  const { around } = require('./report.cjs');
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

// What the tests start inherits these options.
const at = process.execArgv.indexOf(__filename);
if (at > 0) {
  process.execArgv.splice(at - 1, 2);
  trace();
}
