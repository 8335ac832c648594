// Loads each VRM with three-vrm, and prints the names of its humanoid bones and of its spring joints with their colliders.
import { readFileSync } from 'node:fs';
import { VRMLoaderPlugin } from '@pixiv/three-vrm';
import { Texture } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

// Node cannot decode images.
const loader = new GLTFLoader().register((parser) => new VRMLoaderPlugin(parser));
loader.pluginCallbacks.unshift(() => ({ name: 'no-images', loadTexture: async () => new Texture() }));

const answers = [];
for (const file of process.argv.slice(2)) {
  const { vrm } = (await loader.parseAsync(new Uint8Array(readFileSync(file)).buffer, '')).userData;
  const bones = Object.entries(vrm.humanoid.humanBones).map(([role, { node }]) => [role, node.name]);
  const springs = [...(vrm.springBoneManager?.joints ?? [])].map((joint) => [
    joint.bone.name,
    joint.child?.name ?? null,
    joint.colliderGroups.flatMap((group) => group.colliders.map((collider) => collider.parent.name)),
  ]);
  answers.push({ humanoid: Object.fromEntries(bones), springs });
}
console.log(JSON.stringify(answers));
