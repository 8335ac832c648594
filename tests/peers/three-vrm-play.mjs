// Loads each VRM with three-vrm, and prints what a viewer would show of it: the materials, the meshes that each
// expression and each first-person rule reaches, the colliders, and where the springs come to rest.
import { readFileSync } from 'node:fs';
import { VRMLoaderPlugin } from '@pixiv/three-vrm';
import { Texture, Vector3 } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

// Node cannot decode images, so a texture only says which image it stands for.
const withoutImages = (parser) => ({
  name: 'no-images',
  loadTexture: async (index) => {
    const image = parser.json.images[parser.json.textures[index].source];
    return Object.assign(new Texture(), { name: `${parser.json.bufferViews[image.bufferView].byteLength} bytes` });
  },
});
const loader = new GLTFLoader().register((parser) => new VRMLoaderPlugin(parser));
loader.pluginCallbacks.unshift(withoutImages);

const SETTINGS = [
  'color', 'emissive', 'shadeColorFactor', 'shadingShiftFactor', 'shadingToonyFactor', 'giEqualizationFactor',
  'parametricRimColorFactor', 'parametricRimFresnelPowerFactor', 'parametricRimLiftFactor', 'rimLightingMixFactor',
  'outlineWidthMode', 'outlineWidthFactor', 'outlineColorFactor', 'outlineLightingMixFactor', 'transparent',
  'alphaTest', 'side', 'map', 'shadeMultiplyTexture', 'matcapTexture',
];
const plain = (value) => (value?.isColor ? value.toArray() : value?.isTexture ? value.name : (value ?? null));
const look = (material) => ({
  name: material.name,
  isToon: material.isMToonMaterial === true,
  ...Object.fromEntries(SETTINGS.map((name) => [name, plain(material[name])])),
});
const sizes = (meshes) => meshes.map((mesh) => mesh.geometry.attributes.position.count);

const answers = [];
for (const file of process.argv.slice(2)) {
  const { scene, userData } = await loader.parseAsync(new Uint8Array(readFileSync(file)).buffer, '');
  const { expressionManager, firstPerson, springBoneManager } = userData.vrm;
  const materials = [];
  scene.traverse((mesh) => mesh.isMesh && materials.push(look([mesh.material].flat()[0])));
  scene.updateMatrixWorld(true);
  for (let frame = 0; frame < 120; frame++) springBoneManager?.update(1 / 60);
  scene.updateMatrixWorld(true);
  answers.push({
    materials,
    expressions: (expressionManager?.expressions ?? []).map(({ binds }) => binds.flatMap((bind) => sizes(bind.primitives))),
    annotations: (firstPerson?.meshAnnotations ?? []).filter(({ type }) => type !== 'auto').map(({ type, meshes }) => [type, sizes(meshes)]),
    colliders: (springBoneManager?.colliders ?? []).map(({ shape, matrixWorld }) => [
      ...shape.offset.clone().applyMatrix4(matrixWorld),
      shape.radius,
    ]),
    springs: [...(springBoneManager?.joints ?? [])].map(({ bone, child, settings }) => [
      ...(child ?? bone).getWorldPosition(new Vector3()),
      settings.hitRadius,
    ]),
  });
}
console.log(JSON.stringify(answers));
