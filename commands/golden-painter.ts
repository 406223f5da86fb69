import { type Work, yieldToSignal } from '../core/work.ts';
import { digest } from '../gate/baseline.ts';
import { KERNEL_WORDS } from '../kernels/generated/binary.ts';
import type { Judgement } from '../metrics/judge.ts';
import type { MeasuredSet } from '../metrics/pose-results.ts';
import manifest from '../package.json' with { type: 'json' };
import { halveImage, type Image, toGrey } from '../renders/image.ts';
import { encodeGreyPng, encodePng } from '../renders/png.ts';
import { recordShot, restoreShot, type ShotRecord } from '../renders/shot-record.ts';
import { drawShot, planShot, type Renderer, type RendererName, type Shot } from '../renders/shots.ts';
import type { Character } from '../rig/character.ts';
import { openRenderer } from './renderers.ts';

const GREY_STEP = 4;

/** Draws the poses of a judged character, with its own weights or with others. Close it after use. */
export class GoldenPainter {
  readonly character: Character;
  /** Whether golden images are grey and of half the size. The first version of the measures keeps them as they are drawn. */
  readonly isSmall: boolean;
  private commonHash: string | undefined;
  private readonly renderers = new Map<Character, Renderer>();

  constructor(
    private readonly judgement: Judgement,
    private readonly rendererName: RendererName | undefined,
    private readonly work: Work,
  ) {
    this.character = judgement.analysis.character;
    this.isSmall = judgement.analysis.rig.measuresVersion > 1;
  }

  private shotOf(name: string, record?: ShotRecord): Shot {
    const { analysis, measuredSets } = this.judgement;
    const { set, poses } = measuredSets.find((measured) => measured.set.name === name) as MeasuredSet;
    const planned = planShot(analysis.rig, set, poses);
    return record ? restoreShot(planned, record, poses, analysis.surface.bounds) : planned;
  }

  private async drawWith(character: Character, shot: Shot, isPlain: boolean): Promise<Image> {
    await yieldToSignal(this.work);
    const { analysis } = this.judgement;
    const renderer =
      this.renderers.get(character) ?? (await openRenderer(analysis.with(character), this.rendererName)).renderer;
    this.renderers.set(character, renderer);
    return drawShot(renderer, shot, isPlain);
  }

  /** The cameras of a pose, joint or clip. */
  record(name: string): ShotRecord {
    return recordShot(this.shotOf(name), this.judgement.analysis.surface.bounds);
  }

  /**
   * A hash of a golden image's file and of all that the picture is drawn from: the code, the triangles, the posed vertices
   * and the cameras. There is none for a picture that depends on more, such as on colours or on a browser.
   */
  sceneHash(name: string, file: Uint8Array): string | undefined {
    if (!this.isSmall || this.rendererName === 'webgl') return undefined;
    const { analysis } = this.judgement;
    const { triangles, strayMeshes, bounds } = analysis.surface;
    this.commonHash ??= digest(manifest.version, KERNEL_WORDS, triangles, JSON.stringify([strayMeshes, bounds.centre]));
    const { views, tileSize } = this.shotOf(name);
    const viewHashes = views.map(({ pose, cameras }) => digest(analysis.pose(pose), JSON.stringify(cameras)));
    return digest(file, this.commonHash, String(tileSize), ...viewHashes);
  }

  /** The picture of a pose, joint or clip, at full size. */
  draw(name: string, character: Character = this.character): Promise<Image> {
    return this.drawWith(character, this.shotOf(name), false);
  }

  /**
   * That picture as a baseline stores it, from the cameras of `record` if there is one. Clay colours and the sides of an
   * open shell follow the order of meshes and triangles, so a small picture shows neither.
   */
  async drawGolden(name: string, character: Character = this.character, record?: ShotRecord): Promise<Image> {
    const image = await this.drawWith(character, this.shotOf(name, record), this.isSmall);
    return this.isSmall ? toGrey(halveImage(image), GREY_STEP) : image;
  }

  /** The file of a picture from `drawGolden`. */
  encode(image: Image): Uint8Array {
    return this.isSmall ? encodeGreyPng(image) : encodePng(image);
  }

  async close(): Promise<void> {
    for (const renderer of this.renderers.values()) await renderer.close();
  }
}
