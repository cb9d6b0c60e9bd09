// The variables that ask for results. Tests must not see them, and a runner's own child processes may need them.
'use strict';

const { readFileSync } = require('fs');
const path = require('path');

const PROBE = path.dirname(__dirname);
const SHIMS = path.join(PROBE, 'bin');
const PRELOAD = path.join(__dirname, 'preload.cjs');
const QUOTED_PRELOAD = `"${PRELOAD.replace(/["\\]/g, '\\$&')}"`;
// As the `node` on PATH spells it, when it puts it back in front of a script's own options.
const RESTORED_OPTION = `--require=${QUOTED_PRELOAD}`;

let known;
const additions = () => (known = known || JSON.parse(readFileSync(path.join(PROBE, 'additions.json'), 'utf8')));

function assign(name, value) {
  if (value === undefined || value === null) delete process.env[name];
  else process.env[name] = value;
}

// What is left of a value, which the command may have changed since the addition was made.
function without({ text, separator, earlier }, value) {
  if (value === text) return earlier;
  return separator ? value.split(text + (earlier ? separator : '')).join('') : value;
}

// Gives this process the variables that it would have had, apart from those that are `kept`.
function withdraw(kept = []) {
  const { env } = process;
  if (!kept.includes('NODE_OPTIONS') && (env.NODE_OPTIONS || '').includes(RESTORED_OPTION)) {
    assign('NODE_OPTIONS', env.NODE_OPTIONS.replace(`${RESTORED_OPTION} `, '').replace(RESTORED_OPTION, '') || undefined);
  }
  for (const addition of [...additions()].reverse()) {
    const { name } = addition;
    if (env[name] !== undefined && !kept.includes(name)) assign(name, without(addition, env[name]));
  }
  // An enclosing call of `regress` has no use for them either.
  for (const name of ['REGRESS_EVENTS', 'REGRESS_MANAGED', 'REGRESS_TASK']) delete env[name];
}

const withPreload = (options) => (options && options.includes(QUOTED_PRELOAD) ? options : [RESTORED_OPTION, options].filter(Boolean).join(' '));

// Asks again for the results of what starts with `env`.
function restore(env, left = []) {
  for (const { name, text, separator } of additions().filter(({ name }) => !left.includes(name))) {
    if (name === 'NODE_OPTIONS') env[name] = withPreload(env[name]);
    else if (!separator || !env[name]) env[name] = text;
    else if (!env[name].includes(text)) env[name] = text + separator + env[name];
  }
  return env;
}

const withWorkerHook = (env, variables) => ({ ...env, ...variables, NODE_OPTIONS: withPreload(env.NODE_OPTIONS) });

// Has each child process that `isWorker` picks load the hooks, and find `variables`. Returns a function that stops that.
function passOn(isWorker, variables) {
  const { around } = require('./report.cjs');
  return around(require('child_process').ChildProcess.prototype, 'spawn', (options) => {
    const env = Object.fromEntries(options.envPairs.map((pair) => /^([^=]*)=([^]*)$/.exec(pair).slice(1)));
    if (!isWorker(options.args, env, options.cwd)) return;
    const asked = variables ? withWorkerHook(env, variables) : restore(env);
    options.envPairs = Object.entries(asked).map((pair) => pair.join('='));
  });
}

// The value of a variable from `passOn`, in the child process. It withdraws the rest.
function takeOver(name) {
  const value = process.env[name];
  if (!value) return undefined;
  delete process.env[name];
  withdraw();
  // `node --test` spells out what NODE_OPTIONS gave it, and `fork` would hand that on.
  const at = process.execArgv.findIndex((word) => word.endsWith(PRELOAD));
  if (at >= 0) process.execArgv.splice(...(process.execArgv[at] === PRELOAD ? [at - 1, 2] : [at, 1]));
  return value;
}

module.exports = { PROBE, SHIMS, passOn, restore, takeOver, withWorkerHook, withdraw };
