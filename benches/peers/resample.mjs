// Drops redundant keys with glTF-Transform, at its own tolerance.
import { NodeIO } from '@gltf-transform/core';
import { dedup, prune, resample } from '@gltf-transform/functions';

const [input, output] = process.argv.slice(2);
const io = new NodeIO().setLogger({ debug() {}, info() {}, warn() {}, error: console.error });
const document = await io.read(input);
await document.transform(resample(), dedup({ propertyTypes: ['Accessor'] }), prune({ propertyTypes: ['Accessor'] }));
await io.write(output, document);
