import { Analysis } from '../anatomy/analysis.ts';
import { boneNamed, type Rig } from '../anatomy/rig.ts';
import type { OPERATION_OPTIONS } from '../config/operation-options.ts';
import { requireOptions } from '../config/operation-options.ts';
import { inputError } from '../core/errors.ts';
import { maxBy, range } from '../core/numbers.ts';
import type { Values } from '../core/options.ts';
import { ORIGIN, pointAt } from '../core/vector.ts';
import type { JudgeOptions } from '../metrics/judge.ts';
import { planPoses } from '../poses/plan.ts';
import type { Pose } from '../poses/pose.ts';
import { boneEnds, type Camera, closeUps, framed, lookAt, orbited, overview } from '../renders/cameras.ts';
import { drawLegend } from '../renders/legend.ts';
import { COLOUR_MAPS, type Show } from '../renders/paints.ts';
import { encodePng } from '../renders/png.ts';
import { drawPose, drawUnposed, type RendererName } from '../renders/shots.ts';
import { paintFor } from '../renders/views.ts';
import type { Character } from '../rig/character.ts';
import { requireCharacter } from '../rig/require-character.ts';
import type { Surface } from '../rig/surface.ts';
import { loadPoseSettings, type ProjectOptions } from './io/project.ts';
import { openRenderer } from './renderers.ts';

type View = Values<typeof OPERATION_OPTIONS.render>['view'];

/** The azimuth and elevation of each view, in degrees. Without an angle from the caller, the first three are oblique. */
const ANGLES: Record<View, readonly [number, number]> = {
  front: [0, 0],
  back: [180, 0],
  'close-up': [0, 0],
  side: [90, 0],
  top: [0, 90],
};

/** In pixels. The legend would cover a smaller picture. */
const LEAST_SIZE_FOR_LEGEND = 128;

/** The options of `render`. */
export interface RenderOptions
  extends Pick<JudgeOptions, 'skinning' | 'roles' | 'ranges' | 'ownPoses'>,
    ProjectOptions {
  /** The name of one pose, from the library or your own. The default is `rest`. */
  readonly pose?: string | undefined;
  /** Plain shading or a heat map. The default is `shaded`, or `weights` if `bone` is given. */
  readonly show?: Show | undefined;
  /** The name of the bone whose weights are shown. */
  readonly bone?: string | undefined;
  /** The orthographic camera: `front` (the default), `back`, `side`, `top`, or a `close-up` of a joint that the pose stresses. */
  readonly view?: View | undefined;
  /** Degrees from the character's front toward its left, in place of the view's own. */
  readonly azimuth?: number | undefined;
  /** Degrees above the level, from -90 to 90, in place of the view's own. */
  readonly elevation?: number | undefined;
  /** Width and height in pixels, from 32 to 4096. The default is 768. */
  readonly size?: number | undefined;
  /** `raster` (the default), or `webgl`, which needs Chrome and draws only `shaded`. */
  readonly renderer?: RendererName | undefined;
}

function cameraFor(rig: Rig, pose: Pose, view: View, { azimuth, elevation }: RenderOptions): Camera {
  const close = view === 'close-up' ? closeUps(rig, pose, 1)[0] : undefined;
  const usual = close ?? overview(rig, pose, view === 'back' ? 'back' : 'front');
  if (azimuth === undefined && elevation === undefined && view !== 'side' && view !== 'top') return usual;
  const turned = orbited(usual, rig.frame, azimuth ?? ANGLES[view][0], elevation ?? ANGLES[view][1]);
  return close ? turned : framed(turned, boneEnds(rig, pose), rig.size);
}

/** With no skeleton to say how it stands, a mesh is seen by the axes of glTF, which shows whether it needs `upright`. */
function bareMeshCamera({ positions, size }: Surface, view: View, { azimuth, elevation }: RenderOptions): Camera {
  const frame = { left: [1, 0, 0], up: [0, 1, 0], forward: [0, 0, 1] } as const;
  const front = lookAt(ORIGIN, frame.forward, frame.up, size);
  const points = range(positions.length / 3).map((v) => pointAt(positions, v));
  return framed(orbited(front, frame, azimuth ?? ANGLES[view][0], elevation ?? ANGLES[view][1]), points, size);
}

/**
 * Draws a character in a pose, or a mesh with no skeleton as it stands, and returns the bytes of a PNG.
 * @example await writeFile('overhead.png', await render(hero, { pose: 'overhead', show: 'stretch' }));
 */
export async function render(character: Character, options: RenderOptions = {}): Promise<Uint8Array> {
  requireCharacter(character);
  const { view, size, show = options.bone === undefined ? 'shaded' : 'weights' } = requireOptions('render', options);
  const settings = await loadPoseSettings(character.name, options);
  if (show === 'weights' && options.bone === undefined)
    throw inputError('invalid-option', (option) => `Weights are shown for one bone. Name it with ${option('bone')}.`);
  if (show !== 'shaded' && options.renderer === 'webgl')
    throw inputError(
      'invalid-option',
      (option) =>
        `The WebGL renderer draws only the shaded view. Leave out ${option('renderer')} or ${option('show')}.`,
    );
  const analysis = new Analysis(character, { ...settings, skipIdleBones: true });
  const isPlain = (options.pose ?? 'rest') === 'rest' && show === 'shaded' && options.renderer !== 'webgl';
  if (isPlain && character.joints.length === 0 && character.meshes.length > 0)
    return encodePng(drawUnposed(analysis, bareMeshCamera(analysis.surface, view, options), size));
  const { rig } = analysis;
  const { sets, skipped } = planPoses(character, rig, { ...settings, clips: false, poses: [options.pose ?? 'rest'] });
  if (sets.length === 0)
    throw inputError(
      'invalid-option',
      `It cannot take the pose ${skipped[0].name}: ${skipped[0].reason}. Choose another pose.`,
    );
  if (sets.length > 1)
    throw inputError(
      'invalid-option',
      `"${options.pose}" stands for several poses. Choose one, such as "${sets[0].poses()[0].name}".`,
    );
  const pose = maxBy(sets[0].poses(), ({ stressed }) => stressed.length) as Pose;
  const camera = cameraFor(rig, pose, view, options);
  if (options.renderer !== undefined && options.renderer !== 'raster') {
    const { renderer } = await openRenderer(analysis, options.renderer);
    return encodePng((await renderer.draw(pose, [camera], size).finally(renderer.close))[0]);
  }
  const bone = options.bone === undefined ? 0 : boneNamed(rig.bones, options.bone);
  const [image] = drawPose(analysis, pose, [camera], size, paintFor(analysis, pose, show, bone), true);
  if (show !== 'shaded' && size >= LEAST_SIZE_FOR_LEGEND) drawLegend(image, COLOUR_MAPS[show]);
  return encodePng(image);
}
