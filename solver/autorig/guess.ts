// Guesses the body plan of a bare mesh, and its markers.

import { Analysis } from '../../anatomy/analysis.ts';
import { type CreatureMarkers, mapChains } from '../../anatomy/chain-markers.ts';
import type { AnyMarkers, Markers } from '../../anatomy/markers.ts';
import { inputError, type Message } from '../../core/errors.ts';
import type { Character } from '../../rig/character.ts';
import { onMirrorPlane } from './body.ts';
import { type Body, type Candidate, confidenceIn, rankPlans } from './choose-plan.ts';
import { fitCreatures } from './fit-creature.ts';
import { genericChains } from './guess-chains.ts';
import { guessCreature } from './guess-creature.ts';
import { guessPerson } from './guess-person.ts';
import { RigTarget } from './rig-target.ts';
import { ShapeView } from './shape.ts';
import { directionsOf, placeIn } from './world-markers.ts';

/** Below this confidence the user is asked to check the plan. */
const SURE = 0.6;

const REMEDY: Message = (option) =>
  `For any other shape, make a skeleton and run "skinproof bind --skeleton FILE". For a humanoid, give ${option('markers')}, or place them in "skinproof studio".`;

/** Guessed markers, in world space. */
export interface Guess<Kind extends AnyMarkers = Markers> {
  readonly markers: Kind;
  /** How far the plan stands out from the others that fit, from 0 to 1. */
  readonly confidence: number;
  /** What the guess is unsure of. */
  readonly doubts: readonly string[];
}

function guessAnimal({ body: mesh, shape }: RigTarget, { body, frame, creature }: Candidate): CreatureMarkers {
  const exact = new ShapeView(shape, creature ? onMirrorPlane(mesh, frame) : frame);
  const again = creature && fitCreatures(exact).find((fit) => fit.body === body);
  const fit = again && again.score > 0.9 * creature.score ? again : creature;
  const view = fit?.view ?? exact;
  return {
    body: fit?.body ?? 'generic',
    ...directionsOf(view.frame),
    chains: mapChains(fit && body !== 'generic' ? guessCreature(fit) : genericChains(view), placeIn(view)),
  };
}

/**
 * Finds the markers of a body in any pose, whichever axis is up and wherever it faces. With `auto` it chooses the plan.
 * @example const { markers, confidence } = guessBody(new RigTarget(new Analysis(mesh)), 'auto');
 */
export function guessBody(target: RigTarget, body: Body | 'auto'): Guess<AnyMarkers> {
  const ranked = rankPlans(target.shape);
  // A bird whose wings are folded shows none, and is built as any other animal on two legs.
  const chosen = [body, body === 'bird' && 'biped'].flatMap((name) =>
    ranked.filter((each) => name === 'auto' || each.body === name),
  )[0];
  if (!chosen)
    throw inputError(
      'not-applicable',
      (option) =>
        `No ${body} can be found in it. Choose another ${option('body')} (it looks most like a ${ranked[0].body} one), or give ${option('markers')}.`,
    );
  const confidence = confidenceIn(chosen, ranked);
  const { markers, doubts } =
    chosen.body === 'humanoid'
      ? guessPerson(target, chosen.frame)
      : { markers: guessAnimal(target, chosen), doubts: [] };
  const rival = ranked.find((other) => other !== chosen);
  const unsure =
    body === 'auto' && confidence < SURE && rival
      ? [`The ${rival.body} plan fits nearly as well. If it is the right one, choose it as the body.`]
      : [];
  return { markers, confidence, doubts: [...unsure, ...doubts] };
}

/**
 * Finds the markers of a humanoid, and refuses a shape that another plan fits better.
 * @example const { markers, doubts } = guessMarkers(character);
 */
export function guessMarkers(
  character: Character,
  target: RigTarget = new RigTarget(new Analysis(character)),
  remedy: Message = REMEDY,
): Guess {
  const ranked = rankPlans(target.shape);
  if (ranked[0].body !== 'humanoid')
    throw inputError(
      'not-applicable',
      (option) =>
        `It does not look like a humanoid: an upright body with a head, two legs and two arms. ${typeof remedy === 'string' ? remedy : remedy(option)}`,
    );
  return { ...guessPerson(target, ranked[0].frame), confidence: confidenceIn(ranked[0], ranked) };
}
