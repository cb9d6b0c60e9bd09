// Measures what the tests of this thread use. A runner's hook says where each test file begins.
'use strict';

const fs = require('fs');
const path = require('path');
const threads = require('worker_threads');
const { Calls } = require('./uses-calls.cjs');
const { observeFiles, observePrograms, projectFile } = require('./uses-files.cjs');

const FOLDER = path.join(__dirname, '..', 'uses');
// Tests that share the process may replace these.
const { openSync, writeSync } = fs;
const { stringify } = JSON;

class Scope {
  constructor(kind, file) {
    Object.assign(this, { kind, file, is_opaque: false, ran: new Set(), loaded: new Set(), read: new Set(), listed: new Set(), probed: new Set() });
  }
}

class Measure {
  // With `sharesState`, the test files of this thread meet in the same modules.
  constructor({ sharesState = false } = {}) {
    this.sharesState = sharesState;
    this.scope = new Scope('shared');
    this.told = new Set();
    this.descriptor = openSync(path.join(FOLDER, `node.${process.pid}.${threads.threadId}.jsonl`), 'a');
    this.calls = new Calls(this, FOLDER);
    observeFiles(this);
    observePrograms(this);
    require('module').syncBuiltinESMExports();
  }

  // Runs our own work, whose reads are not the test's. If it fails, the test may have used anything.
  guarded(action) {
    if (this.isBusy) return undefined;
    this.isBusy = true;
    try {
      return action();
    } catch (_) {
      this.scope.is_opaque = true;
      return undefined;
    } finally {
      this.isBusy = false;
    }
  }

  write(event) {
    writeSync(this.descriptor, `${stringify(event, (_, value) => (value instanceof Set ? [...value] : value))}\n`);
  }

  // Ends the current scope. `kind` is 'load' or 'test' for a test file, or 'shared'.
  enter(kind, file) {
    // Between two isolated files only the runner runs, and each reading takes milliseconds.
    if (this.sharesState || this.scope.kind !== 'shared') this.guarded(() => this.calls.take());
    this.guarded(() => this.write({ event: 'scope', ...this.scope }));
    this.scope = new Scope(kind, file && projectFile(file));
    if (file) this.guarded(() => this.calls.count(kind === 'load' && !this.sharesState));
  }

  // Ends the current scope, and tells what else the thread has loaded. `isUnseen` picks the modules whose calls were not counted.
  save(isUnseen = () => false) {
    this.enter('shared');
    this.guarded(() => {
      const files = [...Object.keys(require.cache), ...this.calls.urls].filter((file) => !this.told.has(file) && this.told.add(file));
      const dependencies = files.filter((file) => file.includes('/node_modules/')).map(pathOf).filter(Boolean);
      const read = files.filter(isUnseen).map(projectFile).filter(Boolean);
      if (read.length) this.write({ event: 'scope', kind: 'shared', read });
      const checksTypes = dependencies.some((file) => file.includes('/node_modules/ts-node/')) || this.tsJestChecksTypes();
      this.write({ event: 'process', shares_state: this.sharesState, checks_types: checksTypes, dependencies: [process.execPath, ...dependencies] });
    });
  }

  // With `isolatedModules`, it only strips them.
  tsJestChecksTypes() {
    const file = [...this.told].find((name) => /\/node_modules\/ts-jest\/.*ts-jest-transformer\.js$/.test(name) && require.cache[name]);
    const settings = file && require.cache[file].exports.TsJestTransformer._cachedConfigSets;
    return Boolean(file) && !(settings && settings.every(({ configSet }) => configSet.isolatedModules));
  }

  // For a runner's own process, in which the project's modules are settings, plugins and global set-up.
  saveAtExit() {
    process.on('exit', () => {
      const modules = new Set();
      this.guarded(() => this.calls.nativeModules().forEach((url) => modules.add(url)));
      modules.forEach((url) => this.calls.urls.add(url));
      this.save((file) => file in require.cache || modules.has(file));
    });
  }
}

const pathOf = (name) => (name.startsWith('file:') ? require('url').fileURLToPath(name) : path.isAbsolute(name) && name);

module.exports = { Measure, create: (options) => fs.existsSync(FOLDER) && new Measure(options) };
