// Writes one small skinned tube to tests/fixtures: plainly, and through each encoder that Rigscope must decode.
import { fileURLToPath } from 'node:url';
import { Document, NodeIO } from '@gltf-transform/core';
import { ALL_EXTENSIONS } from '@gltf-transform/extensions';
import { draco, meshopt, quantize } from '@gltf-transform/functions';
import draco3d from 'draco3dgltf';
import { MeshoptEncoder } from 'meshoptimizer';

const [RINGS, SIDES, BONES] = [13, 8, 3];
const range = (count) => [...Array(count).keys()];

function tube() {
  const document = new Document();
  const buffer = document.createBuffer();
  const accessor = (type, Numbers, elements) =>
    document.createAccessor().setType(type).setArray(new Numbers(elements.flat())).setBuffer(buffer);

  const bones = range(BONES).map((at) => document.createNode(`Bone${at}`).setTranslation([0, Math.min(at, 1), 0]));
  bones.slice(1).forEach((bone, at) => bones[at].addChild(bone));
  const binds = range(BONES).map((at) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -at, 0, 1]);
  const skin = document.createSkin().setInverseBindMatrices(accessor('MAT4', Float32Array, binds));
  bones.forEach((bone) => skin.addJoint(bone));

  const body = document.createMesh('Tube').addPrimitive(surface(document, accessor));
  const holder = document.createNode('Tube').setMesh(body).setSkin(skin);
  document.getRoot().setDefaultScene(document.createScene().addChild(bones[0]).addChild(holder));
  animate(document, accessor, bones);
  return document;
}

function surface(document, accessor) {
  const vertices = range(RINGS * SIDES).map((at) => ({
    height: (Math.floor(at / SIDES) * BONES) / (RINGS - 1),
    angle: ((at % SIDES) * 2 * Math.PI) / SIDES,
  }));
  const weights = vertices.map(({ height }) => {
    const along = Math.min(Math.max(height - 0.5, 0), BONES - 1);
    return range(4).map((bone) => Math.max(1 - Math.abs(along - bone), 0));
  });
  const joints = weights.map((row) => row.map((weight, bone) => (weight > 0 ? bone : 0)));
  const positions = vertices.map(({ height, angle }) => [0.25 * Math.cos(angle), height, 0.25 * Math.sin(angle)]);
  const quads = range((RINGS - 1) * SIDES).map((at) => {
    const next = at - (at % SIDES) + ((at + 1) % SIDES);
    return [at, at + SIDES, next, next, at + SIDES, next + SIDES];
  });
  return document
    .createPrimitive()
    .setAttribute('POSITION', accessor('VEC3', Float32Array, positions))
    .setAttribute('JOINTS_0', accessor('VEC4', Uint8Array, joints))
    .setAttribute('WEIGHTS_0', accessor('VEC4', Float32Array, weights))
    .setIndices(accessor('SCALAR', Uint16Array, quads));
}

// One clip, with each kind of interpolation.
function animate(document, accessor, bones) {
  const turn = (radians) => [0, 0, Math.sin(radians / 2), Math.cos(radians / 2)];
  const flat = [0, 0, 0];
  const tracks = [
    [bones[0], 'translation', 'CUBICSPLINE', [flat, flat, [2, 1, 0], [0, 0, 3], [1, 0, 0], flat, flat, flat, flat]],
    [bones[1], 'rotation', 'LINEAR', [turn(0), turn(1.2), turn(-0.5)]],
    [bones[2], 'scale', 'STEP', [[1.5, 1, 1], [1, 2, 1], [1, 1, 1]]],
  ];
  const clip = document.createAnimation('Bend');
  const times = accessor('SCALAR', Float32Array, [0, 1, 2]);
  for (const [bone, path, interpolation, keys] of tracks) {
    const values = accessor(`VEC${keys[0].length}`, Float32Array, keys);
    const sampler = document.createAnimationSampler().setInput(times).setOutput(values).setInterpolation(interpolation);
    const channel = document.createAnimationChannel().setTargetNode(bone).setTargetPath(path).setSampler(sampler);
    clip.addSampler(sampler).addChannel(channel);
  }
}

await MeshoptEncoder.ready;
const io = new NodeIO().registerExtensions(ALL_EXTENSIONS).registerDependencies({
  'draco3d.encoder': await draco3d.createEncoderModule(),
  'meshopt.encoder': MeshoptEncoder,
});
const forms = {
  tube: [],
  'tube-draco': [draco()],
  'tube-draco-sequential': [draco({ method: 'sequential' })],
  'tube-meshopt': [meshopt({ encoder: MeshoptEncoder, level: 'high' })],
  'tube-quantized': [quantize()],
};
for (const [name, transforms] of Object.entries(forms)) {
  const path = fileURLToPath(new URL(`../../tests/fixtures/${name}.glb`, import.meta.url));
  await io.write(path, await tube().transform(...transforms));
}
