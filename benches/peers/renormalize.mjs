// Opens a GLB, renormalizes its weights and saves it, with glTF-Transform.
import { NodeIO } from '@gltf-transform/core';
import { sortPrimitiveWeights } from '@gltf-transform/functions';

const [input, output] = process.argv.slice(2);
const io = new NodeIO();
const document = await io.read(input);
for (const mesh of document.getRoot().listMeshes()) {
  for (const primitive of mesh.listPrimitives()) sortPrimitiveWeights(primitive, 4);
}
await io.write(output, document);
