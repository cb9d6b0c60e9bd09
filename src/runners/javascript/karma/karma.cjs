// Karma, by its own program or inside Angular's. Its settings get one more reporter.
'use strict';

const { readdirSync } = require('fs');
const path = require('path');
const { withdraw } = require('./environment.cjs');
const { failing, withoutStack } = require('./failure.cjs');
const { onRequire, open, quietly } = require('./report.cjs');
const source = require('./source.cjs');

const TEST_FILE = /([._-](spec|test)|Spec|Test|\/(test|spec)s?\/.*)\.[cm]?[jt]sx?$/;
const PASSED_BY = /^(\.|(node_modules|bower_components|dist|coverage|e2e|cypress)$)/;

function watch() {
  withdraw();
  watchInside('karma', []);
}

// `chosen` are the test files that the command names, if it does.
function watchInside(runner, chosen) {
  onRequire((request, parent, settings) => {
    if (request !== './config' || !/\/karma\/lib\//.test(parent.filename) || settings.parseConfig.isWatched) return;
    const { parseConfig } = settings;
    const addReporter = quietly((config) => {
      const create = (formatError) => reporter(open(runner), chosen, formatError, config);
      config.plugins.push({ 'reporter:regress': ['factory', Object.assign(create, { $inject: ['formatError'] })] });
      config.reporters = [...config.reporters, 'regress'];
    });
    const extended = (config) => (addReporter(config), config);
    settings.parseConfig = (...args) => {
      const parsed = parseConfig(...args);
      return parsed.then ? parsed.then(extended) : extended(parsed);
    };
    settings.parseConfig.isWatched = true;
  });
}

function reporter(report, chosen, formatError, config) {
  const specs = [];
  let errors = 0;
  const explain = (error) => {
    const trace = formatError(error.message || error).replace(/^\t+/gm, '    ');
    return { message: withoutStack(trace.replace(/\n\s+at <Jasmine>/g, '')), trace };
  };
  const onSpecComplete = (browser, { suite, description, skipped, success, time, log }) => {
    const titles = [...suite, description];
    const status = (skipped && 'skip') || (success ? 'pass' : 'fail');
    const variant = config.browsers.length > 1 ? browser.name.split(' ')[0] : undefined;
    specs.push({ titles, name: titles.join(' '), variant, status, ms: time, ...(status === 'fail' && failing(log.map(explain))) });
  };
  const onBrowserError = (_browser, error) => {
    errors += 1;
    report.outside(undefined, explain(error));
  };
  const onRunComplete = (browsers, { failed, disconnected }) => {
    const files = chosen.length ? chosen : testFiles(process.cwd());
    writeSpecs(report, specs.splice(0), files);
    if (failed && config.reporters.some((name) => /^coverage/.test(name)) && hasThreshold(config)) report.finalCheck('a coverage threshold');
    if (disconnected) return;
    const due = browsers.map(({ lastResult }) => lastResult.total).reduce((sum, total) => sum + total, 0);
    report.end();
    report.tally({ tests: due + errors, failed: failed + errors });
  };
  return { adapters: [], onSpecComplete: quietly(onSpecComplete), onBrowserError: quietly(onBrowserError), onRunComplete: quietly(onRunComplete) };
}

const hasThreshold = ({ coverageReporter = {}, coverageIstanbulReporter = {} }) => coverageReporter.check || coverageIstanbulReporter.thresholds;

function writeSpecs(report, specs, files) {
  place(specs, files);
  const lineOf = source.locator();
  for (const { titles, ...spec } of specs) report.test({ ...spec, line: spec.file && lineOf(spec.file, titles) });
  const ranIn = (file) => specs.filter((spec) => spec.file === file && spec.status !== 'skip').map(({ titles }) => titles[titles.length - 1]);
  const focused = files.find((file) => source.focusIn(file) && ranIn(file).length);
  // Jasmine lists what a focus holds back as skipped, and Mocha leaves it out.
  const holdsBack = () => specs.some(({ status }) => status === 'skip') || files.some((file) => source.declaresMore(file, ranIn(file)));
  if (focused && holdsBack()) report.focused(source.focusIn(focused));
}

// The browser knows only a bundle, so each spec gets the file that declares most of its titles.
function place(specs, files) {
  const taken = new Set();
  const failedFirst = [...specs].sort((one, other) => (other.status === 'fail') - (one.status === 'fail'));
  for (const spec of failedFirst) {
    const counts = files.map((file) => source.countDeclared(file, spec.titles));
    const most = counts.reduce((highest, count) => Math.max(highest, count), files.length > 1 ? 1 : 0);
    const best = files.filter((_, at) => counts[at] === most);
    const keyOf = (file) => [file, spec.variant, spec.name].join('\n');
    const isInTrace = (file) => (spec.trace || '').includes(path.relative(process.cwd(), file));
    spec.file = best.find(isInTrace) || best.find((file) => !taken.has(keyOf(file))) || best[0];
    taken.add(keyOf(spec.file));
  }
}

function testFiles(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const file = path.join(folder, entry.name);
    if (entry.isDirectory()) return PASSED_BY.test(entry.name) ? [] : testFiles(file);
    return TEST_FILE.test(file.slice(process.cwd().length)) ? [file] : [];
  });
}

module.exports = { watch, watchInside };
