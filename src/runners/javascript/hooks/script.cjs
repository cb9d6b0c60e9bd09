// One script of the project: the sources that it was built from, and the names of its functions.
'use strict';

const { readFileSync } = require('fs');
const { SourceMap } = require('module');
const { fileURLToPath, pathToFileURL } = require('url');
const path = require('path');
const { quietly } = require('./report.cjs');

// Compilers turn an export into a function that does nothing but return it.
const EXPORT_GETTER = /^(\(\)\s*=>\s*[\w$]+|(\(\)\s*=>|get\(\))\s*\{\s*try\s*\{\s*return [\w$.]+;?\s*\}\s*catch\s*\{\}\s*\})$/;
const COMPILERS_HELPER = /^(<.*>|get|__\w+|_interop\w+|_getRequireWildcardCache|cov_\w+)$/;
const ASSIGNED = /(?:\b(?:const|let|var)\s+|\bexports\.)([\w$]+)\s*=[^=>{;]*$/;
const CLASS = /(?:([\w$]+)\s*=\s*)?\bclass\b\s*(?!extends\b)([\w$]+)?/;

// The source map that a build step left for `file`, with absolute sources.
const mapOf = quietly((file) => {
  const text = readFileSync(file, 'utf8');
  const [, address] = /\/\/[#@] sourceMappingURL=(\S+)\s*$/.exec(text.slice(text.lastIndexOf('sourceMappingURL=') - 4));
  const inline = /^data:[^,]*base64,(.*)/.exec(address);
  const mapFile = inline ? file : fileURLToPath(new URL(address, pathToFileURL(file)));
  const map = JSON.parse(inline ? Buffer.from(inline[1], 'base64').toString() : readFileSync(mapFile, 'utf8'));
  const absolute = (source) =>
    source.startsWith('file:') ? fileURLToPath(source) : path.resolve(path.dirname(mapFile), map.sourceRoot || '', source);
  const sources = map.sources.map(absolute);
  return { text, sources, positions: sources.length > 1 && new SourceMap({ ...map, sources }) };
});

const RELATIVE_IMPORT = /\b(?:from|import\()\s*['"](\.[^'"]*?)(?:\.[cm]?jsx?)?['"]/g;
const ENDINGS = ['', '.ts', '.tsx', '.mts', '.cts', '/index.ts', '/index.tsx'];
const EXPORTS_A_VALUE = /^export\s+(?!type\b|interface\b|declare\b)/m;
const searched = new Set();

// A type checker can fail a test over a module that was imported for its types and never ran.
// A file of nothing but types is left out: no trace has it, so a change to it runs everything.
function typeSources(file) {
  const text = /\.[cm]?tsx?$/.test(file) && !searched.has(file) && quietly(readFileSync)(file, 'utf8');
  if (!text) return [];
  searched.add(file);
  const imported = [...text.matchAll(RELATIVE_IMPORT)].flatMap(([, name]) =>
    ENDINGS.map((ending) => path.resolve(path.dirname(file), name + ending)),
  );
  return [...(EXPORTS_A_VALUE.test(text) ? [file] : []), ...imported.flatMap(typeSources)];
}

const checksTypes = () => Object.keys(require.cache).some((file) => /\/node_modules\/ts-(jest|node)\//.test(file));

class Script {
  constructor(file, isModule) {
    this.file = file;
    this.isModule = isModule;
    this.map = mapOf(file);
    this.told = new Set();
  }

  files() {
    const types = /tsx?$/.test(this.file) && checksTypes() ? typeSources(this.file) : [];
    return [this.file, ...(this.map ? this.map.sources : []), ...types];
  }

  // The `file` and `name` of each of V8's `functions` that has run and was not told before.
  *calls(functions, readSource) {
    for (const { functionName, ranges: [{ startOffset: start, endOffset: end, count }] } of functions) {
      if (!count || this.told.has(start)) continue;
      this.source = this.source || readSource();
      if (isTopLevel(this.source, functionName, start, end)) continue;
      this.told.add(start);
      const body = this.source.slice(start, end);
      const isMethod = /^(async\s+)?(get|__\w+)\s*\(/.test(body);
      if (EXPORT_GETTER.test(body) || (COMPILERS_HELPER.test(functionName) && !isMethod)) continue;
      yield { file: this.origin(body, start), name: nameOf(this.source, functionName, start) };
    }
  }

  // The source in which the function with this text was written.
  origin(body, start) {
    if (!this.map) return this.file;
    const { text, sources, positions } = this.map;
    if (!positions) return sources[0] || this.file;
    // The runner may have compiled the bundle once more.
    const at = text.startsWith(body, start) ? start : text.indexOf(body.split('\n')[0]);
    if (at < 0) return this.file;
    const lines = text.slice(0, at).split('\n');
    return positions.findEntry(lines.length - 1, lines[lines.length - 1].length).originalSource || this.file;
  }
}

// The script itself, or the function in which a runner wraps it.
function isTopLevel(source, name, start, end) {
  if (start === 0 && !name) return true;
  return source.length - end < 8 && /^(\(\{"Object\.<anonymous>":|'use strict';|\()$/.test(source.slice(0, start));
}

function nameOf(source, given, start) {
  const lineStart = source.lastIndexOf('\n', start) + 1;
  const before = source.slice(Math.max(lineStart, start - 200), start);
  const name = given.replace(/^([gs]et |(module\.)?exports\.)/, '').replace('.prototype.', '.');
  if (!name || name === 'module.exports') return (ASSIGNED.exec(before) || [])[1];
  const owner = !name.includes('.') && classAround(source, lineStart, before);
  return owner && owner !== name ? `${owner}.${name}` : name;
}

// The class whose body holds a line: that of the nearest line above with less indentation.
function classAround(source, lineStart, before) {
  const depthOf = (line) => line.search(/\S/);
  const depth = depthOf(`${before}.`);
  let line = before;
  for (let end = lineStart - 1; depth > 0 && end > 0 && !(line !== before && depthOf(line) >= 0 && depthOf(line) < depth); ) {
    const start = source.lastIndexOf('\n', end - 1) + 1;
    line = source.slice(start, end);
    end = start - 1;
  }
  const [, assigned, own] = (/\{/.test(line) && CLASS.exec(line)) || [];
  return own && !own.startsWith('_') ? own : assigned || own;
}

module.exports = { Script };
