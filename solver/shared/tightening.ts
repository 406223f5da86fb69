import { DIGITS, type Role } from '../../anatomy/names.ts';
import { mainRole } from '../../anatomy/rig.ts';
import type { RiggedSurface } from '../../anatomy/rigged-surface.ts';
import { requireChoice } from '../../core/choices.ts';
import { inputError } from '../../core/errors.ts';
import { smoothstep } from '../../core/numbers.ts';
import type { OptionSpecs, Values } from '../../core/options.ts';
import { distanceToSegment, pointAt } from '../../core/vector.ts';
import { mapWeights, type Weights } from '../../rig/weights.ts';

const PRESETS = ['default', 'gentle', 'aggressive'] as const;

/**
 * The bones of each section, and its feather in each preset. Outside its limb, a weight is scaled by half the feather.
 */
const SECTIONS = {
  fingers: { roles: DIGITS, feathers: [0.7, 1.3, 0.1] },
  forearms: { roles: ['forearm'], feathers: [0.8, 1.4, 0.3] },
  'upper-arms': { roles: ['upper-arm'], feathers: [0.9, 1.4, 0.4] },
  shins: { roles: ['shin'], feathers: [0.8, 1.4, 0.3] },
  thighs: { roles: ['thigh'], feathers: [0.9, 1.4, 0.4] },
  shoulders: { roles: ['clavicle'], feathers: [1, 1.5, 0.5] },
  spine: { roles: ['spine', 'chest'], feathers: [1, 1.5, 0.5], off: true },
  neck: { roles: ['neck'], feathers: [1, 1.5, 0.5], off: true },
} satisfies Record<string, { roles: readonly Role[]; feathers: number[]; off?: boolean }>;

/** The options of joint tightening. */
export const TIGHTENING_OPTIONS = {
  preset: { about: 'how much joint tightening takes away', choices: PRESETS },
  sections: {
    about: `SECTION=on, off or a feather from 0.1 to 2, for ${Object.keys(SECTIONS).join(', ')}`,
    kind: 'table',
  },
} as const satisfies OptionSpecs;

function keptByRole({ preset = 'default', sections = {} }: Values<typeof TIGHTENING_OPTIONS>): Map<Role, number> {
  for (const name of Object.keys(sections)) requireChoice('section', name, Object.keys(SECTIONS));
  return new Map(
    Object.entries(SECTIONS).flatMap(([name, section]) => {
      const given = sections[name] ?? !('off' in section);
      if (given === false || given === 'off') return [];
      const feather = given === true || given === 'on' ? section.feathers[PRESETS.indexOf(preset)] : Number(given);
      if (!(feather >= 0.1 && feather <= 2))
        throw inputError('invalid-option', `The feather of ${name} must be a number from 0.1 to 2, not ${given}.`);
      return section.roles.map((role): [Role, number] => [role, feather / 2]);
    }),
  );
}

/**
 * Attenuates each bone's weights outside a capsule of its limb's radius, except where it is the strongest influence.
 * @example const tight = tightenWeights(rigged, weights, { preset: 'gentle', sections: undefined });
 */
export function tightenWeights(
  rigged: RiggedSurface,
  weights: Weights,
  settings: Values<typeof TIGHTENING_OPTIONS>,
): Weights {
  const { surface, rig } = rigged;
  const byRole = keptByRole(settings);
  const kept = rig.bones.map(({ index }) => byRole.get(mainRole(rig, index)) ?? 1);
  const { radius } = rigged.segmentation;
  return mapWeights(weights, (row, vertex) => {
    const point = pointAt(surface.positions, vertex);
    const strongest = row.sort().values[0];
    row
      .map((value, joint) => {
        if (kept[joint] === 1) return value;
        const outside = smoothstep(
          1.1,
          1.6,
          distanceToSegment(point, rig.bones[joint].head, rig.bones[joint].tail) / radius[joint],
        );
        // The attenuation fades out near the strongest weight, to stay continuous where two bones swap rank.
        return value * (1 - (1 - kept[joint]) * outside * smoothstep(1, 0.6, value / strongest));
      })
      .normalize();
  });
}
