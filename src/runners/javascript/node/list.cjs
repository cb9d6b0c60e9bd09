// Preloaded into `node --test`. The process of each test file gives its name and ends before the file is loaded.
'use strict';

if (process.env.NODE_TEST_CONTEXT) {
  const path = require('path');
  require('fs').appendFileSync(path.join(__dirname, 'answer'), `${JSON.stringify(path.resolve(process.argv[1]))}\n`);
  process.exit(0);
}
