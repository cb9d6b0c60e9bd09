// Traces Vitest's main process, and has each worker trace itself.
'use strict';

const Module = require('module');
const path = require('path');
const { Measure } = require('./measure.cjs');
const { addArguments, dropArguments } = require('./trace.cjs');

// Returns what is left to do once Vitest has read its configuration.
function trace() {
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

module.exports = { trace };
