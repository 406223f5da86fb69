import type { Analysis } from '../anatomy/analysis.ts';
import { quantile, range } from '../core/numbers.ts';
import { addScaled, pointAt, scale } from '../core/vector.ts';
import type { Pose } from '../poses/pose.ts';
import { dominantJoint } from '../rig/weights.ts';
import { BRUSH_KINDS } from '../solver/paint/brush.ts';
import { Stroke } from '../solver/paint/stroke.ts';
import { PosedSkin } from '../studio/posed-skin.ts';

/**
 * Seconds for the first dab of a stroke as the studio makes it, with the usual radius: the ray, the weights, and the
 * positions, normals and colours of what it touched. The median over the body, for the slowest kind of brush.
 */
export function timeDab({ surface, rig, weights }: Analysis, pose: Pose): number {
  const skin = new PosedSkin(surface);
  skin.pose(weights, pose.matrices, 'linear');
  const timeAt = (kind: (typeof BRUSH_KINDS)[number], vertex: number): number => {
    const [bone, normal] = [dominantJoint(weights, vertex), pointAt(skin.normals, vertex)];
    const started = performance.now();
    const brush = { kind, radius: 0.03 * surface.size, strength: 0.5, weight: 0.5, falloff: 'smooth' } as const;
    const stroke = new Stroke(surface, rig, weights, brush, {
      bone,
      locked: [],
      normalize: true,
      mirror: false,
      maxInfluences: 4,
    });
    const hit = skin.cast(addScaled(pointAt(skin.points, vertex), normal, surface.size), scale(normal, -1));
    const changed = hit ? stroke.dab(hit) : [];
    skin.repaint(changed, stroke.weightsOf(changed), bone);
    return (performance.now() - started) / 1000;
  };
  const places = range(41).map((step) => Math.floor(((step + 0.5) / 41) * surface.vertexCount));
  return Math.max(
    ...BRUSH_KINDS.map((kind) =>
      quantile(
        places.map((vertex) => timeAt(kind, vertex)),
        0.5,
      ),
    ),
  );
}
