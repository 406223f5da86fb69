/** Union-find whose representative is always the lowest member, so that results do not depend on the order of joins. */
export class DisjointSets {
  private readonly parent: Uint32Array;

  constructor(count: number) {
    this.parent = new Uint32Array(count);
    for (let i = 0; i < count; i++) this.parent[i] = i;
  }

  find(member: number): number {
    const { parent } = this;
    let at = member;
    while (parent[at] !== at) {
      parent[at] = parent[parent[at]];
      at = parent[at];
    }
    return at;
  }

  join(a: number, b: number): void {
    const first = this.find(a);
    const second = this.find(b);
    this.parent[Math.max(first, second)] = Math.min(first, second);
  }

  /** Numbers the sets from 0, in the order of their lowest members. */
  label(): { labels: Uint32Array; count: number } {
    const labels = new Uint32Array(this.parent.length);
    let count = 0;
    for (let i = 0; i < labels.length; i++) {
      const root = this.find(i);
      labels[i] = root === i ? count++ : labels[root];
    }
    return { labels, count };
  }
}
