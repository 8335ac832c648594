// Prints, for each GLB given, where three.js puts some vertices 40% into the first clip.
// A point is [node, primitive, vertex, x, y, z].
import { readFileSync } from 'node:fs';
import { AnimationMixer, Texture, Vector3 } from 'three';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

// Node cannot decode images, and they do not move a vertex.
const withoutImages = (name) => () => ({ name, loadTexture: async () => new Texture() });
const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder);
loader.pluginCallbacks.unshift(withoutImages('no-images'));
loader.register(withoutImages('EXT_texture_webp'));

const answers = [];
for (const file of process.argv.slice(2)) {
  const { scene, animations, parser } = await loader.parseAsync(new Uint8Array(readFileSync(file)).buffer, '');
  let time = null;
  if (animations.length > 0) {
    time = animations[0].duration * 0.4;
    const mixer = new AnimationMixer(scene);
    mixer.clipAction(animations[0]).play();
    mixer.setTime(time);
  }
  scene.updateMatrixWorld(true);
  const points = [];
  scene.traverse((mesh) => {
    if (!mesh.isSkinnedMesh) return;
    const own = parser.associations.get(mesh);
    const node = own.nodes ?? parser.associations.get(mesh.parent).nodes;
    const { count } = mesh.geometry.attributes.position;
    for (const vertex of [0, count >> 2, count >> 1, count - 1]) {
      const world = mesh.getVertexPosition(vertex, new Vector3()).applyMatrix4(mesh.matrixWorld);
      points.push([node, own.primitives, vertex, ...world]);
    }
  });
  answers.push({ time, points });
}
console.log(JSON.stringify(answers));
