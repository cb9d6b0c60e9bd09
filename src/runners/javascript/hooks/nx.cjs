// Nx, also inside Lerna. It may hash our variables or hand them to its daemon, and replays a task that it has run before.
'use strict';

const { appendFileSync, readFileSync } = require('fs');
const path = require('path');
const { PROBE, restore, withdraw } = require('./environment.cjs');
const { onRequire, quietly } = require('./report.cjs');

const observed = new Set();

// Whether the tasks are started by Nx's own scheduler.
function usesScheduler(script) {
  if (!script.includes('/lerna/')) return process.argv[2] !== 'exec';
  return process.argv[2] === 'run' && !/"useNx"\s*:\s*false/.test(quietly(readFileSync)('lerna.json', 'utf8'));
}

function watch(script) {
  if (!usesScheduler(script)) return;
  const { testTasks, testName, replaysTests } = require('./task-runners.json');
  const isTest = quietly(({ target: { target } }) => testTasks.includes(target) || new RegExp(testName).test(target));
  onRequire((request, parent, exports) => {
    const isWanted = /\/(cache|task-env)(\.js)?$/.test(request) && /\/nx\/(dist\/)?src\//.test(parent.filename);
    if (!isWanted || observed.has(exports)) return;
    const caches = [exports.DbCache, exports.Cache].filter(Boolean);
    // A module that is still being loaded has no exports yet.
    if (caches.length || exports.getEnvVariablesForTask) observed.add(exports);
    if (exports.getEnvVariablesForTask) askOnlyTasks(exports);
    caches.forEach(({ prototype }) => observeCache(prototype, isTest, replaysTests));
  });
}

function askOnlyTasks(exports) {
  for (const name of ['getEnvVariablesForTask', 'getEnvVariablesForBatchProcess']) {
    const variables = exports[name];
    exports[name] = (...args) => restore({ ...variables(...args) }, ['TURBO_FORCE']);
  }
  withdraw();
}

function observeCache(Cache, isTest, replaysTests) {
  const { get, getBatch } = Cache;
  const mayReplay = (task) => replaysTests || !isTest(task);
  const note = quietly((task, found) => found && isTest(task) && appendFileSync(path.join(PROBE, 'replayed'), `${task.id}\n`));
  Cache.get = async function (task, ...rest) {
    const found = mayReplay(task) ? await get.call(this, task, ...rest) : null;
    note(task, found);
    return found;
  };
  if (!getBatch) return;
  Cache.getBatch = async function (tasks, ...rest) {
    const found = await getBatch.call(this, tasks.filter(mayReplay), ...rest);
    tasks.forEach(quietly((task) => note(task, found.get(task.hash))));
    return found;
  };
}

module.exports = { watch };
