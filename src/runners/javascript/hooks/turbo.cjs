// Turborepo. It may hash our variables, strips them from its tasks, and replays a task that it has run before.
'use strict';

const { existsSync, readFileSync } = require('fs');
const path = require('path');
const { restore, withdraw } = require('./environment.cjs');

// In the script that starts Turborepo's binary.
function watch(script) {
  const { turbo, replaysTests } = require('./task-runners.json');
  // PATH leads to the `node` that restores the rest.
  withdraw(turbo && turbo.hashesOptions ? ['PATH'] : ['PATH', 'NODE_OPTIONS']);
  if (replaysTests) return;
  const end = process.argv.includes('--') ? process.argv.indexOf('--') : process.argv.length;
  const words = process.argv.slice(2, end);
  if (!isRun(words) || words.includes('--force')) return;
  const hasOwnFile = process.env.TURBO_ROOT_TURBO_JSON || words.some((word) => /^--(root-turbo-json|cwd)\b/.test(word));
  const isInRoot = turbo && `${process.cwd()}/`.startsWith(`${turbo.root}/`);
  // With a copy of its settings in which only the tests have no cache, every hash stays as it is.
  if (isInRoot && turbo.uncached && !hasOwnFile && takesOtherSettings(script, turbo.root)) {
    process.argv.splice(end, 0, `--root-turbo-json=${turbo.uncached}`);
  } else {
    process.env.TURBO_FORCE = 'true';
  }
}

// A global Turborepo hands its arguments to the project's own.
function takesOtherSettings(script, root) {
  const manifests = [path.join(script, '..', '..'), path.join(root, 'node_modules', 'turbo')].map((folder) => path.join(folder, 'package.json'));
  return manifests.filter(existsSync).every((file) => !/^(1|2\.[01])\./.test(JSON.parse(readFileSync(file, 'utf8')).version));
}

const COMMANDS = /^(bin|boundaries|completion|daemon|devtools|docs|exec|g|gen|generate|info|link|login|logout|ls|prune|query|scan|telemetry|unlink|watch)$/;

function isRun(words) {
  const first = words.find((word) => !word.startsWith('-'));
  return first !== undefined && !COMMANDS.test(first);
}

// In a process of a task. The mark tells a variable that Turborepo has stripped from one that a runner's hook has taken.
function enterTask() {
  const { env } = process;
  if (env.REGRESS_EVENTS || env.REGRESS_TASK === env.TURBO_HASH) return;
  restore(env, ['TURBO_FORCE']);
  env.REGRESS_TASK = env.TURBO_HASH;
}

module.exports = { enterTask, watch };
