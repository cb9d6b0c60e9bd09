// Has a Node that a test starts report on the wanted lines too. The variables for that are gone before its code runs.
'use strict';

const children = require('child_process');
const { closeSync, existsSync, openSync, readSync, realpathSync, statSync } = require('fs');
const path = require('path');
const { passOn, withWorkerHook } = require('./environment.cjs');
const { quietly } = require('./report.cjs');

const HOOK = { REGRESS_WORKER_HOOK: path.basename(__filename) };
// The installed programs that run a project's code. Counting would only slow the others down.
const LOADERS = /\/node_modules\/(tsx|ts-node)\//;

// Whether `word` names Node, or a script for it in one of `folders`.
const isNode = quietly((word, folders) => {
  if (path.basename(word) === 'node') return true;
  const file = folders.map((folder) => path.resolve(folder, word)).find((it) => existsSync(it) && statSync(it).isFile());
  const [descriptor, head] = [openSync(file, 'r'), Buffer.alloc(128)];
  readSync(descriptor, head);
  closeSync(descriptor);
  return /^#!.*\bnode\b/.test(head.toString());
});

function startsNode(args, env, cwd = '.') {
  const command = (args[1] === '-c' && args[0].endsWith('sh') ? args.slice(2) : args).join(' ');
  const program = command.split(/["'\s]+/).find(Boolean);
  // Node's permission model would refuse a hook, an empty value could not be told from none, and the run may be over.
  const isBarred = /--(experimental-)?permission|NODE_OPTIONS/.test(`${command} ${env.NODE_OPTIONS}`) || env.NODE_OPTIONS === '' || !existsSync(__filename);
  return !isBarred && !env.REGRESS_WORKER_HOOK && isNode(program, program.includes('/') ? [String(cwd)] : (env.PATH || '').split(':'));
}

// `ifByTest` calls its argument if a test is starting the program, and gives what that returns.
function observe(ifByTest) {
  const isWanted = (...call) => ifByTest(() => startsNode(...call));
  passOn(isWanted, HOOK);
  const withHook = quietly((args) => {
    const at = args.findIndex((it) => it && typeof it === 'object' && !Array.isArray(it));
    const { env = process.env, cwd } = args[at] || {};
    const command = args.filter((it) => typeof it === 'string' || Array.isArray(it)).flat();
    if (!isWanted(command, env, cwd)) return undefined;
    // Node takes inherited properties too.
    const variables = {};
    for (const name in env) variables[name] = env[name];
    const options = { ...args[at], env: withWorkerHook(variables, HOOK) };
    return [...args.filter((it, index) => index !== at && it != null), options];
  });
  for (const method of ['spawnSync', 'execSync', 'execFileSync']) {
    children[method] = new Proxy(children[method], { apply: (start, self, args) => Reflect.apply(start, self, withHook(args) || args) });
  }
}

// In such a Node. Only its counters are wanted, and not what it uses.
function beginInWorker() {
  observe(quietly((action) => action()));
  require('module').syncBuiltinESMExports();
  const script = quietly(realpathSync)(process.argv[1]) || '';
  if (script.includes('/node_modules/') && !LOADERS.test(script)) return;
  class Counters extends require('./uses-calls.cjs').Calls {
    // It would show in stack traces.
    observeCompiling() {}
  }
  const scope = { ran: new Set(), loaded: new Set(), read: new Set() };
  const counters = new Counters({ scope, guarded: quietly((action) => action()), write() {} }, path.join(__dirname, '..', 'uses'));
  counters.count(false);
  process.on('exit', quietly(() => counters.take()));
}

module.exports = { beginInWorker, observe };
