import { Arena } from './arena.ts';
import { type Elimination, planElimination } from './elimination.ts';
import type { SparseMatrix } from './laplacian.ts';

const LANES = 8;

/** Entries of a sparse matrix, in any order. */
export interface Entries {
  readonly rows: ArrayLike<number>;
  readonly columns: ArrayLike<number>;
  readonly values: ArrayLike<number>;
}

/** Factors a positive definite matrix once, and solves for many sparse right-hand sides, eight at a time. */
export class Cholesky {
  private readonly arena: Arena = new Arena();
  private readonly plan: Elimination;
  private readonly sides: number;
  private readonly live: number;

  constructor(matrix: SparseMatrix, plan: Elimination = planElimination(matrix)) {
    const { arena } = this;
    const blockCount = plan.blockStart.length - 1;
    const [starts, rowStarts, rows, panelStarts, blockOf] = [
      plan.blockStart,
      plan.rowStart,
      plan.rows,
      plan.panelStart,
      plan.blockOf,
    ].map((array) => arena.put(array));
    const panels = arena.reserve(8 * plan.panelStart[blockCount]);
    this.plan = plan;
    this.sides = arena.reserve(8 * LANES * plan.order.length);
    this.live = arena.reserve(4 * blockCount);
    this.fillPanels(matrix, arena.doubles(panels, plan.panelStart[blockCount]));
    arena.kernels.useFactor(starts, rowStarts, rows, panelStarts, panels, blockOf);
    if (!arena.kernels.factorBlocks(0, blockCount)) throw new RangeError('The matrix is not positive definite.');
  }

  private fillPanels({ offsets, neighbours, diagonal, values }: SparseMatrix, panels: Float64Array): void {
    const { order, placeOf, blockStart, rowStart, rows, panelStart } = this.plan;
    const rowInPanel = new Int32Array(order.length);
    for (let block = 0; block + 1 < blockStart.length; block++) {
      const first = blockStart[block];
      const width = blockStart[block + 1] - first;
      const stride = (width + 1) & ~1;
      for (let i = 0; i < width; i++) rowInPanel[first + i] = i;
      for (let i = rowStart[block]; i < rowStart[block + 1]; i++) rowInPanel[rows[i]] = width + i - rowStart[block];
      for (let column = 0; column < width; column++) {
        const unknown = order[first + column];
        const top = panelStart[block] + column;
        panels[top + column * stride] = diagonal[unknown];
        for (let i = offsets[unknown]; i < offsets[unknown + 1]; i++) {
          const row = placeOf[neighbours[i]];
          if (row > first + column) panels[top + rowInPanel[row] * stride] += values[i];
        }
      }
    }
  }

  /**
   * Solves for each column of `sides` and reports the values whose size is above `floor`. Regions that a column does not
   * feed, and that lie behind values under an eighth of the floor, are not solved: for a diffusion they are smaller still.
   */
  solve(sides: Entries, floor: number, report: (row: number, column: number, value: number) => void): void {
    const { order, placeOf, blockStart, blockOf } = this.plan;
    const blockCount = blockStart.length - 1;
    const work = this.arena.doubles(this.sides, LANES * order.length);
    const live = this.arena.ints(this.live, blockCount);
    const entriesByGroup: number[][] = [];
    for (let i = 0; i < sides.rows.length; i++) {
      const group = Math.floor(sides.columns[i] / LANES);
      entriesByGroup[group] ??= [];
      entriesByGroup[group].push(i);
    }
    entriesByGroup.forEach((entries, group) => {
      for (const i of entries) {
        const place = placeOf[sides.rows[i]];
        work[LANES * place + (sides.columns[i] % LANES)] += sides.values[i];
        live[blockOf[place]] = 1;
      }
      this.arena.kernels.solveEight(blockCount, this.sides, this.live, floor / 8);
      for (let block = 0; block < blockCount; block++) {
        if (!live[block]) continue;
        live[block] = 0;
        for (let at = LANES * blockStart[block], end = LANES * blockStart[block + 1]; at < end; at++) {
          const value = work[at];
          if (value > floor || value < -floor) report(order[at >>> 3], LANES * group + (at & 7), value);
          work[at] = 0;
        }
      }
    });
  }
}
