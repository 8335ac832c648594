// Turns node 1 of each .gltf file, lets three-vrm solve the constraints, and prints every node's rotation.
import { readFileSync } from 'node:fs';
import { Object3D, Quaternion } from 'three';
import { VRMNodeConstraintLoaderPlugin } from '@pixiv/three-vrm-node-constraint';

const answers = [];
for (const file of process.argv.slice(2)) {
  const json = JSON.parse(readFileSync(file, 'utf8'));
  json.extensionsUsed = ['VRMC_node_constraint'];
  const nodes = json.nodes.map(({ translation = [0, 0, 0], rotation = [0, 0, 0, 1] }) => {
    const node = new Object3D();
    node.position.fromArray(translation);
    node.quaternion.fromArray(rotation);
    return node;
  });
  const scene = new Object3D().add(...nodes);
  json.nodes.forEach(({ children = [] }, at) => children.forEach((child) => nodes[at].add(nodes[child])));
  const gltf = { scene, userData: {} };
  await new VRMNodeConstraintLoaderPlugin({ json, getDependencies: async () => nodes }).afterRoot(gltf);
  nodes[1].quaternion.multiply(new Quaternion(0.2, 0.4, 0.4, 0.8));
  gltf.userData.vrmNodeConstraintManager.update();
  answers.push(nodes.map((node) => node.quaternion.toArray()));
}
console.log(JSON.stringify(answers));
