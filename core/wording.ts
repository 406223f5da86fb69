export function percent(share: number): string {
  return `${Number((100 * share).toPrecision(2))}%`;
}

export function counted(count: number, one: string, many: string = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}
