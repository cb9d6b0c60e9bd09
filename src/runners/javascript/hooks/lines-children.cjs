// Has a Node that a test starts report on the wanted lines too. The variables for that are gone before its code runs.
'use strict';

const children = require('child_process');
const { closeSync, existsSync, openSync, readSync, realpathSync, rmSync, statSync, writeFileSync } = require('fs');
const path = require('path');
const { PROBE, passOn, withWorkerHook } = require('./environment.cjs');
const { quietly } = require('./report.cjs');

const HOOK = { REGRESS_WORKER_HOOK: path.basename(__filename) };
// The installed programs that run a project's code. Counting would only slow the others down.
const LOADERS = /\/node_modules\/(tsx|ts-node)\//;
// These start the program that their operands name.
const LAUNCHERS = ['env', 'nice', 'nohup', 'timeout'];

// While such a file stands, some lines may have run unseen. Returns a function that removes it.
function markUnseen(kind) {
  const mark = path.join(PROBE, 'lines', `unseen-node.${process.pid}.${kind}`);
  writeFileSync(mark, '');
  return () => rmSync(mark);
}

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
  // The run may be over.
  if (env.REGRESS_WORKER_HOOK || !existsSync(__filename)) return false;
  const isShell = args[1] === '-c' && args[0].endsWith('sh');
  const words = isShell ? args[2].split(/["'()\s]+/).filter(Boolean) : args;
  // In other commands, a word such as `node` may be an operand.
  const programs = isShell || LAUNCHERS.includes(path.basename(args[0])) ? words : [args[0]];
  const hasNode = programs.some((word) => isNode(word, word.includes('/') ? [String(cwd)] : (env.PATH || '').split(':')));
  // Node's permission model would refuse a hook, and an empty value could not be told from none.
  const isBarred = /--(experimental-)?permission|NODE_OPTIONS/.test(`${args.join(' ')} ${env.NODE_OPTIONS}`) || env.NODE_OPTIONS === '';
  if (hasNode ? isBarred : programs.some((word) => ['bun', 'deno'].includes(path.basename(word)))) markUnseen('child');
  return hasNode && !isBarred;
}

// `ifByTest` calls its argument if a test is starting the program, and gives what that returns.
function observe(ifByTest) {
  const isWanted = (...call) => ifByTest(() => startsNode(...call));
  passOn(isWanted, HOOK);
  const withHook = quietly((method, args) => {
    const at = args.findIndex((it) => it && typeof it === 'object' && !Array.isArray(it));
    const { env = process.env, cwd, shell = method === 'execSync' } = args[at] || {};
    const command = args.filter((it) => typeof it === 'string' || Array.isArray(it)).flat();
    if (!isWanted(shell ? ['sh', '-c', command.join(' ')] : command, env, cwd)) return undefined;
    // Node takes inherited properties too.
    const variables = {};
    for (const name in env) variables[name] = env[name];
    const options = { ...args[at], env: withWorkerHook(variables, HOOK) };
    return [...args.filter((it, index) => index !== at && it != null), options];
  });
  for (const method of ['spawnSync', 'execSync', 'execFileSync']) {
    children[method] = new Proxy(children[method], { apply: (start, self, args) => Reflect.apply(start, self, withHook(method, args) || args) });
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
  // A signal would end it without a word.
  const unmark = markUnseen('own');
  process.on('exit', quietly(() => (counters.take(), unmark())));
}

module.exports = { beginInWorker, observe };
