import { Analysis } from '../anatomy/analysis.ts';
import { boneNamed } from '../anatomy/rig.ts';
import type { OPERATION_OPTIONS } from '../config/operation-options.ts';
import { requireOptions } from '../config/operation-options.ts';
import { inputError } from '../core/errors.ts';
import { maxBy } from '../core/numbers.ts';
import type { Given } from '../core/options.ts';
import type { JudgeOptions } from '../metrics/judge.ts';
import { planPoses } from '../poses/plan.ts';
import type { Pose } from '../poses/pose.ts';
import { closeUps, overview } from '../renders/cameras.ts';
import { drawLegend } from '../renders/legend.ts';
import { COLOUR_MAPS, type Show } from '../renders/paints.ts';
import { encodePng } from '../renders/png.ts';
import type { RendererName } from '../renders/shots.ts';
import { drawPose } from '../renders/shots.ts';
import { paintFor } from '../renders/views.ts';
import type { Character } from '../rig/character.ts';
import { requireCharacter } from '../rig/require-character.ts';
import { openProject, type ProjectOptions, settingsFor, withPosesBeside } from './io/project.ts';
import { openRenderer } from './renderers.ts';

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
  /** The orthographic camera: `front` (the default), `back`, or a `close-up` of a joint that the pose stresses. */
  readonly view?: Given<typeof OPERATION_OPTIONS.render>['view'];
  /** Width and height in pixels, from 32 to 4096. The default is 768. */
  readonly size?: number | undefined;
  /** `raster` (the default), or `webgl`, which needs Chrome and draws only `shaded`. */
  readonly renderer?: RendererName | undefined;
}

/**
 * Draws a character in a pose, and returns the bytes of a PNG.
 * @example await writeFile('overhead.png', await render(hero, { pose: 'overhead', show: 'stretch' }));
 */
export async function render(character: Character, options: RenderOptions = {}): Promise<Uint8Array> {
  requireCharacter(character);
  const { view, size, show = options.bone === undefined ? 'shaded' : 'weights' } = requireOptions('render', options);
  const settings = settingsFor(
    await withPosesBeside(await openProject(options), [character.name]),
    character.name,
    options,
  );
  if (show === 'weights' && options.bone === undefined)
    throw inputError('invalid-option', (option) => `Weights are shown for one bone. Name it with ${option('bone')}.`);
  if (show !== 'shaded' && options.renderer === 'webgl')
    throw inputError(
      'invalid-option',
      (option) =>
        `The WebGL renderer draws only the shaded view. Leave out ${option('renderer')} or ${option('show')}.`,
    );
  const analysis = new Analysis(character, { ...settings, skipIdleBones: true });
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
  const camera =
    (view === 'close-up' ? closeUps(rig, pose, 1)[0] : undefined) ??
    overview(rig, pose, view === 'back' ? 'back' : 'front');
  if (options.renderer !== undefined && options.renderer !== 'raster') {
    const { renderer } = await openRenderer(analysis, options.renderer);
    return encodePng((await renderer.draw(pose, [camera], size).finally(renderer.close))[0]);
  }
  const bone = options.bone === undefined ? 0 : boneNamed(rig.bones, options.bone);
  const [image] = drawPose(analysis, pose, [camera], size, paintFor(analysis, pose, show, bone), true);
  if (show !== 'shaded' && size >= 128) drawLegend(image, COLOUR_MAPS[show]);
  return encodePng(image);
}
