// The files, folders, programs and servers that tests turn to.
'use strict';

const fs = require('fs');
const path = require('path');
const { fileURLToPath } = require('url');
const { around, quietly } = require('./report.cjs');

const OWN = path.join(__dirname, '..');
// Tests that share the process may replace it.
const realpathSync = fs.realpathSync.native;

// What these read and start, they do for the runner.
const TOOLS = new RegExp(
  '/node_modules/(@jest/(transform|reporters|test-sequencer)|jest-(resolve|haste-map|config|changed-files|worker)|ts-jest|ts-node|tsx|' +
    'pirates|@babel/(core|register)|@swc-node|esbuild|esbuild-register|nyc|c8|workerpool|mocha/(bin|lib/cli))/',
);
// These read code in order to run it, or to show where an error came from.
const LOADERS = /^node:internal\/(modules|source_map)|\/node_modules\/(jest-(runtime|runner|message-util|circus)|(@cspotcode\/)?source-map-support|vite-node|vitest)\//;
const CODE = /\.[cm]?[jt]sx?$/;

const realPaths = new Map();

// The real path that a path or URL names, unless it is a dependency's.
const projectFile = quietly((name) => {
  if (!realPaths.has(name)) {
    const file = name.startsWith('file:') ? fileURLToPath(name) : name;
    const real = path.isAbsolute(file) && !file.includes('/node_modules/.') && (quietly(realpathSync)(file) || quietly(realpathSync)(file.replace(/\?.*/, '')));
    if (!real) return undefined;
    realPaths.set(name, real.includes('/node_modules/') || real.startsWith(OWN) ? undefined : real);
  }
  return realPaths.get(name);
});

// Who is nearest on the stack: 'project', 'tool', or neither. For `code`, a loader is a tool too.
function caller(isForCode) {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, { prepareStackTrace: (_, frames) => frames, stackTraceLimit: 40 });
  const frames = new Error().stack;
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  for (const frame of Array.isArray(frames) ? frames : []) {
    const file = frame.getFileName() || '';
    // Vitest's `toMatchFileSnapshot` may compare with code.
    if (frame.getFunctionName() === 'readSnapshotFile') return 'project';
    if (TOOLS.test(file) || (isForCode && LOADERS.test(file))) return 'tool';
    if (!file.includes('/node_modules/') && projectFile(file)) return 'project';
  }
  return undefined;
}

// Outside test files, only what the project's own code does counts.
function counts(measure, isForCode) {
  const who = caller(isForCode);
  return who === 'project' || (measure.scope.kind !== 'shared' && who !== 'tool');
}

function observeFiles(measure) {
  const note = (kind) => (name) => {
    if (measure.isBusy || typeof name === 'number' || name.fd !== undefined) return;
    const text = String(name);
    if (text.includes('/node_modules/') || text.startsWith(OWN)) return;
    const file = text.startsWith('file:') ? fileURLToPath(text) : path.resolve(text);
    const known = measure.scope[kind];
    if (!known.has(file) && counts(measure, kind !== 'read' || CODE.test(file))) known.add(file);
  };
  const [read, listed, probed] = ['read', 'listed', 'probed'].map(note);
  const unseen = () => !measure.isBusy && counts(measure) && (measure.scope.is_opaque = true);
  const observers = {
    readFile: read,
    copyFile: read,
    openAsBlob: read,
    open: (name, flags) => (typeof flags === 'string' && /^[wa]x?$/.test(flags)) || (typeof flags === 'number' && flags & fs.constants.O_WRONLY) || read(name),
    readdir: (name, options) => (options && options.recursive ? unseen() : listed(name)),
    opendir: (name, options) => (options && options.recursive ? unseen() : listed(name)),
    stat: probed,
    lstat: probed,
    exists: probed,
    access: probed,
    cp: unseen,
    glob: unseen,
  };
  for (const [name, observe] of Object.entries(observers)) {
    for (const [owner, method] of [[fs, name], [fs, `${name}Sync`], [fs.promises, name]]) {
      if (owner[method]) keepingProperties(owner, method, observe);
    }
  }
  around(process, 'dlopen', (_, file) => read(file));
  if (process.loadEnvFile) around(process, 'loadEnvFile', (file = '.env') => read(file));
}

// Another process, thread or server may use anything.
function observePrograms(measure) {
  const started = () => !measure.isBusy && counts(measure) && (measure.scope.is_opaque = true);
  const children = require('child_process');
  around(children.ChildProcess.prototype, 'spawn', started);
  for (const method of ['spawnSync', 'execSync', 'execFileSync']) keepingProperties(children, method, started);
  if (require('./lines.cjs').isAsked) {
    require('./lines-children.cjs').observe((action) => counts(measure) && measure.guarded(action));
  }
  const threads = require('worker_threads');
  threads.Worker = new Proxy(threads.Worker, { construct: (kind, args, target) => (quietly(started)(), Reflect.construct(kind, args, target)) });

  const net = require('net');
  const servers = new Set();
  around(net.Server.prototype, 'listen', function () {
    servers.add(this);
    this.once('close', () => servers.delete(this));
  });
  around(net.Socket.prototype, 'connect', (first) => {
    const options = [].concat(first)[0];
    const wanted = String(typeof options === 'object' ? options.path || options.port : options);
    const isHere = (server) => [server.address(), (server.address() || {}).port].map(String).includes(wanted);
    if (![...servers].some(isHere)) started();
  });
}

// `util.promisify` looks at a function's own properties.
function keepingProperties(owner, method, observe) {
  const properties = Object.getOwnPropertyDescriptors(owner[method]);
  around(owner, method, observe);
  delete properties.prototype;
  Object.defineProperties(owner[method], properties);
}

module.exports = { observeFiles, observePrograms, projectFile };
