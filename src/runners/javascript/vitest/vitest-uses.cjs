// Has each worker of Vitest measure itself, and leaves out the test files that need not run.
'use strict';

const Module = require('module');
const path = require('path');
const skipping = require('./skipping.cjs');
const uses = require('./uses.cjs');

// Returns what is left to do once Vitest has read its settings.
function begin() {
  if (skipping.isPart) turnCoverageOff();
  // Global set-up runs here.
  const measure = uses.create();
  if (measure) {
    measure.saveAtExit();
    measure.calls.onCompile = (file) => measure.scope.read.add(file);
    measureWorkers();
  }
  return (vitest) => {
    const projects = [vitest, ...(vitest.projects || [])];
    for (const project of measure ? projects : []) {
      (project.vite || project.server).config.configFileDependencies.forEach((file) => measure.scope.read.add(file));
    }
    if (!skipping.isPart) return;
    vitest.config.passWithNoTests = true;
    if (skipping.noName) projects.forEach(({ config }) => (config.testNamePattern = new RegExp(skipping.noName)));
    const { runFiles } = vitest;
    const isWanted = (spec) => !skipping.staysUnloaded(spec.moduleId || spec[1] || spec);
    vitest.runFiles = (specs, ...rest) => runFiles.call(vitest, specs.filter(isWanted), ...rest);
  };
}

function turnCoverageOff() {
  process.argv = process.argv.filter((word, at) => at < 2 || !/^--coverage(\.enabled)?(=true)?$/.test(word));
  const end = process.argv.indexOf('--');
  process.argv.splice(end < 0 ? process.argv.length : end, 0, '--coverage.enabled=false');
}

function measureWorkers() {
  const isWorker = (entry) => /\/(vitest|tinypool)\/dist\//.test(String(entry));
  const measured = (options = {}) => ({
    ...options,
    execArgv: [...(options.execArgv || []), '--require', path.join(__dirname, 'vitest-worker.cjs')],
  });
  const children = require('child_process');
  const { fork } = children;
  children.fork = (...args) => (isWorker(args[0]) ? fork(args[0], args[1], measured(args[2])) : fork(...args));
  const threads = require('worker_threads');
  threads.Worker = class Worker extends threads.Worker {
    constructor(entry, options) {
      super(entry, isWorker(entry) ? measured(options) : options);
    }
  };
  Module.syncBuiltinESMExports();
}

module.exports = { begin };
