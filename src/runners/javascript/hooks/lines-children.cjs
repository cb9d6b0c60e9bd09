// Has a Node that a test starts report on the wanted lines too. The variables for that are gone before its code runs.
'use strict';

const children = require('child_process');
const { closeSync, existsSync, openSync, readSync, statSync } = require('fs');
const path = require('path');
const { passOn, withWorkerHook } = require('./environment.cjs');
const { quietly } = require('./report.cjs');

const HOOK = { REGRESS_WORKER_HOOK: path.basename(__filename) };
// Enough for `sh -c 'npx tsx shop.ts'`.
const FIRST_WORDS = 5;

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
  const words = args.join(' ').split(/["'\s]+/).filter(Boolean);
  // Its permission model would refuse to load a hook.
  if (env.REGRESS_WORKER_HOOK || /--(experimental-)?permission/.test([...words, env.NODE_OPTIONS])) return false;
  return words.slice(0, FIRST_WORDS).some((word) => isNode(word, word.includes('/') ? [String(cwd)] : (env.PATH || '').split(':')));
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
    const options = { ...args[at], env: withWorkerHook(env, HOOK) };
    return [...args.filter((it, index) => index !== at && it != null), options];
  });
  for (const method of ['spawnSync', 'execSync', 'execFileSync']) {
    children[method] = new Proxy(children[method], { apply: (start, self, args) => Reflect.apply(start, self, withHook(args) || args) });
  }
}

// In such a Node. Only its counters are wanted, and not what it uses.
function beginInWorker() {
  const { Calls } = require('./uses-calls.cjs');
  const scope = { ran: new Set(), loaded: new Set(), read: new Set() };
  const calls = new Calls({ scope, guarded: (action) => quietly(action)(), write() {} }, path.join(__dirname, '..', 'uses'));
  calls.count(false);
  observe((action) => action());
  require('module').syncBuiltinESMExports();
  process.on('exit', quietly(() => calls.take()));
}

module.exports = { beginInWorker, observe };
