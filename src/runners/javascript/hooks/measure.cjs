// Records what this thread loads, reads, calls and starts. Calls come from V8's own counters.
'use strict';

const fs = require('fs');
const Module = require('module');
const path = require('path');
const threads = require('worker_threads');
const { fileURLToPath } = require('url');
const { around, quietly, Report } = require('./report.cjs');
const { Script } = require('./script.cjs');

const OWN = path.join(__dirname, '..');
// Tests that share the process may replace these.
const { realpathSync } = fs;
const { queueMicrotask } = globalThis;

// What these read and start, they do for the runner.
const TOOLS = new RegExp(
  '/node_modules/(@jest/(transform|reporters)|jest-(resolve|haste-map|config|changed-files|worker)|ts-jest|ts-node|tsx|' +
    'pirates|@babel/register|@swc-node|esbuild-register|nyc|mocha/bin)/',
);

const realPaths = new Map();

// The real path that a path or URL names, unless it is a dependency's.
const projectFile = quietly((name) => {
  const text = String(name);
  if (!realPaths.has(text)) {
    const file = text.startsWith('file:') ? fileURLToPath(text) : text;
    const real = path.isAbsolute(file) && (quietly(realpathSync)(file) || quietly(realpathSync)(file.replace(/\?.*/, '')));
    if (!real) return undefined;
    realPaths.set(text, real.includes('/node_modules/') || real.startsWith(OWN) ? undefined : real);
  }
  return realPaths.get(text);
});

// Who is nearest on the stack: 'project', 'tool', or neither.
function caller() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, { prepareStackTrace: (_, frames) => frames, stackTraceLimit: 200 });
  const frames = new Error().stack;
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  for (const file of Array.isArray(frames) ? frames.map((frame) => frame.getFileName() || '') : []) {
    if (TOOLS.test(file)) return 'tool';
    if (!file.includes('/node_modules/') && projectFile(file)) return 'project';
  }
  return undefined;
}

class Measure {
  constructor() {
    this.record = new Report(path.join(OWN, 'trace', `${process.pid}.${threads.threadId}.jsonl`));
    this.written = new Set();
    this.scripts = new Map();
    this.testFiles = new Set();
    this.imports = 0;
    this.guarded(() => {
      this.watchScripts();
      this.watchReads();
      this.watchPrograms();
      Module.syncBuiltinESMExports();
    });
  }

  // Runs our own work, whose reads are not the test's and whose failure spoils the trace.
  guarded(action) {
    if (this.isBusy) return;
    this.isBusy = true;
    try {
      action();
    } catch (error) {
      this.record.write({ event: 'doubt', why: String(error && error.stack) });
    } finally {
      this.isBusy = false;
    }
  }

  note(event, fields = {}) {
    const key = [event, ...Object.values(fields)].join('\n');
    if (!this.written.has(key)) this.record.write({ event, ...fields });
    this.written.add(key);
  }

  // A session within the thread answers at once.
  ask(method, parameters) {
    let answer = { error: new Error(`no answer to ${method}`) };
    this.session.post(method, parameters, (error, result) => (answer = { error, result }));
    if (answer.error) throw answer.error;
    return answer.result;
  }

  addTestFile(file) {
    this.testFiles.add(projectFile(file));
  }

  // From here on, calls count.
  begin() {
    if (this.hasBegun) return;
    this.guarded(() => {
      this.hasBegun = true;
      this.note('begin');
      this.ask('Profiler.enable');
      this.ask('Profiler.startPreciseCoverage', { callCount: true, detailed: Boolean(process.env.NODE_V8_COVERAGE) });
      this.ask('Debugger.setInstrumentationBreakpoint', { instrumentation: 'beforeScriptExecution' });
      // Whoever else reads the counters resets them.
      around(Object.getPrototypeOf(this.session), 'post', (method) => /PreciseCoverage$/.test(method) && this.save());
      around(require('v8'), 'takeCoverage', () => this.save());
      around(process, 'reallyExit', () => this.save());
      process.on('exit', () => this.save());
    });
  }

  // Writes the calls since the counters were last read, unless an import made them.
  save() {
    if (!this.hasBegun) return;
    this.guarded(() => {
      const { result } = this.imports ? { result: [] } : this.ask('Profiler.takePreciseCoverage');
      for (const { scriptId, functions } of result) {
        const script = this.scripts.get(scriptId);
        const source = () => this.ask('Debugger.getScriptSource', { scriptId }).scriptSource;
        for (const call of script ? script.calls(functions, source) : []) this.note('called', call);
      }
      this.record.write({ event: 'measured' });
    });
  }

  discard() {
    if (this.hasBegun) this.guarded(() => this.ask('Profiler.takePreciseCoverage'));
  }

  enterImport() {
    if (!this.imports) this.save();
    this.imports += 1;
  }

  leaveImport() {
    this.imports -= 1;
    if (!this.imports) this.discard();
  }

  importing(load) {
    this.enterImport();
    try {
      return load();
    } finally {
      this.leaveImport();
    }
  }

  watchScripts() {
    this.session = new (require('inspector').Session)();
    this.session.connect();
    this.session.on('Debugger.scriptParsed', ({ params }) => this.parsed(params));
    this.session.on('Debugger.paused', quietly(({ params }) => this.paused(params)));
    this.ask('Debugger.enable');
    this.ask('Debugger.setBlackboxPatterns', { patterns: ['/node_modules/', '^node:'] });
    const measure = this;
    const compile = Module.prototype._compile;
    Module.prototype._compile = function (...args) {
      const file = projectFile(args[1]);
      const load = () => compile.apply(this, args);
      return file && !measure.testFiles.has(file) ? measure.importing(load) : load();
    };
  }

  parsed({ scriptId, url, isModule }) {
    const file = projectFile(url);
    if (!file) return;
    this.guarded(() => {
      const script = new Script(file, isModule);
      this.scripts.set(scriptId, script);
      for (const loaded of script.files()) this.note('loaded', { file: loaded });
    });
  }

  // At the start of an ES module's body. The bodies of one graph run in a row, with no task between them.
  paused({ reason, callFrames }) {
    const script = reason === 'instrumentation' && this.scripts.get(callFrames[0].location.scriptId);
    if (!script || !script.isModule) return;
    const leave = () => {
      if (this.isInGraph) this.leaveImport();
      this.isInGraph = false;
    };
    if (this.testFiles.has(script.file)) {
      leave();
      this.discard();
    } else if (!this.imports) {
      this.isInGraph = true;
      this.enterImport();
      queueMicrotask(leave);
    }
  }

  // Before a test file runs, only what the project's own code does is the test's.
  isForTest() {
    const who = caller();
    return who === 'project' || (this.hasBegun && who !== 'tool');
  }

  watchReads() {
    const read = (event, field) => (name) => {
      if (this.isBusy || typeof name === 'number') return;
      const text = String(name);
      const file = projectFile(text.startsWith('file:') ? text : path.resolve(text));
      if (file && !this.written.has(`${event}\n${file}`) && this.isForTest()) this.note(event, { [field]: file });
    };
    const readFile = read('loaded', 'file');
    const observers = {
      readFile,
      copyFile: readFile,
      openAsBlob: readFile,
      open: (name, flags) => (typeof flags === 'string' && /^[wa]x?$/.test(flags)) || readFile(name),
      cp: read('folder', 'path'),
    };
    for (const [name, observe] of Object.entries(observers)) {
      for (const [owner, method] of [[fs, name], [fs, `${name}Sync`], [fs.promises, name]]) {
        if (owner[method]) keepingProperties(owner, method, observe);
      }
    }
    around(process, 'dlopen', (_, file) => readFile(file));
    if (process.loadEnvFile) around(process, 'loadEnvFile', (file = '.env') => readFile(file));
  }

  watchPrograms() {
    const started = () => this.isForTest() && this.note('program');
    const children = require('child_process');
    around(children.ChildProcess.prototype, 'spawn', started);
    for (const method of ['spawnSync', 'execSync', 'execFileSync']) around(children, method, started);
    // What another thread loads is as unseen as what another process does.
    threads.Worker = class Worker extends threads.Worker {
      constructor(...args) {
        quietly(started)();
        super(...args);
      }
    };
  }
}

// `util.promisify` looks at a function's own properties.
function keepingProperties(owner, method, observe) {
  const properties = Object.getOwnPropertyDescriptors(owner[method]);
  around(owner, method, observe);
  delete properties.prototype;
  Object.defineProperties(owner[method], properties);
}

module.exports = { Measure, projectFile };
