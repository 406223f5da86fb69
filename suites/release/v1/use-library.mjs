// A user's script, written against the first release. It must run unchanged with every later one.
import assert from 'node:assert/strict';
import * as skinproof from 'skinproof';

const { bind, check, compare, fix, InputError, readCharacter, weights, writeCharacter } = skinproof;
const hero = await readCharacter('hero.glb');
const [body] = hero.meshes;
assert.equal(body.weights.offsets.length, body.positions.length / 3 + 1);
assert.ok(hero.joints.every(({ name, parent, bind: matrix }) => name && parent >= -1 && matrix.length === 16));

// One object of options, shared between calls that each know only some of its keys.
const stages = [];
const shared = {
  config: 'skinproof.config.json',
  threads: 1,
  overwrite: true,
  maxInfluences: 3,
  poses: ['squat'],
  golden: false,
  roles: { head: 'head' },
  signal: new AbortController().signal,
  onProgress: (stage) => stages.push(stage),
};
const bound = await bind(hero, { ...shared, method: 'heat' });
assert.ok(bound.outcomes.every(({ outcome, method }) => outcome === 'bound' && method === 'heat'));
assert.ok(stages.length > 0);
const smoothed = weights(bound, 'smooth', { ...shared, passes: 2, lock: ['head'] });
assert.ok(smoothed.changes[0].changed > 0);
assert.ok(Array.isArray((await fix(smoothed, shared)).after));
assert.equal(typeof (await skinproof.fingers(smoothed, shared)).after.tornEdges, 'number');
assert.equal((await compare(bound, smoothed, shared)).poses[0].name, 'squat');
assert.equal((await skinproof.inspect(hero, shared)).kind, 'humanoid');
assert.equal((await skinproof.render(hero, { ...shared, pose: 'wave', size: 64 }))[1], 'P'.charCodeAt(0));
assert.equal((await check(smoothed, shared)).characters[0].poses[0].metrics.stretchRms > 0, true);

const bare = skinproof.unbind(hero, 'Shirt');
assert.deepEqual(
  skinproof.unweighted(bare).map(({ mesh }) => mesh),
  ['Shirt'],
);
assert.deepEqual(skinproof.unweighted(skinproof.transfer(hero, bare, { ...shared, to: ['Shirt'] })), []);
assert.ok(Array.isArray(skinproof.bleeding(hero)));
assert.deepEqual(weights(hero, 'import', { table: skinproof.exportWeights(hero) }).notes, []);
assert.equal((await skinproof.run(hero, [{ step: 'prune', threshold: 0.05 }])).steps[0].step, 'prune');
assert.ok((await skinproof.rig(hero, { overwrite: true, markers: 'markers.json', bind: false })).markers.chin);

// A character that is built by hand, with only the fields that the first release asked for.
const { name, positions, triangles, materials, triangleMaterials, node } = body;
const morphs = [() => new Float64Array(positions.length)];
const mesh = { name, positions, triangles, materials, triangleMaterials, node, morphs, look: { colours: [[1, 0, 0]] } };
const own = { name: 'own', meshes: [mesh], joints: hero.joints, nodes: hero.nodes, clips: [], notes: [] };
await writeCharacter('own.glb', await bind(own, { method: 'envelope' }));
assert.deepEqual(skinproof.unweighted(await readCharacter('own.glb')), []);

await writeCharacter('bound.glb', bound);
await skinproof.update('bound.glb', { golden: 'new-golden', poses: ['squat'], images: false });
const report = await check(['bound.glb'], { golden: 'new-golden', poses: ['squat'], report: 'new-report' });
assert.equal(report.version, 1);
assert.equal((await skinproof.merge(['new-report'], 'merged')).ok, report.ok);

await assert.rejects(readCharacter('missing.glb'), (error) => error instanceof InputError && error.file === 'missing.glb');
assert.equal(new InputError('It is wrong.', 'a.glb').message, 'a.glb: It is wrong.');
const server = await skinproof.studio('hero.glb');
assert.match(server.url, /^http:\/\/127\.0\.0\.1:/);
await server.close();
console.log('done');
