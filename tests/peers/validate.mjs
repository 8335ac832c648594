// Prints, for each file given, how many errors of each code the Khronos validator finds.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import validator from 'gltf-validator';

// A copy, because small Node buffers share one pool, and the validator reads the pool from its start.
const read = (path) => new Uint8Array(readFileSync(path));

const reports = [];
for (const file of process.argv.slice(2)) {
  const { issues } = await validator.validateBytes(read(file), {
    maxIssues: 0,
    externalResourceFunction: async (uri) => read(join(dirname(file), decodeURIComponent(uri))),
  });
  const counts = {};
  for (const { code, severity } of issues.messages) {
    if (severity === 0) counts[code] = (counts[code] ?? 0) + 1;
  }
  reports.push(counts);
}
console.log(JSON.stringify(reports));
