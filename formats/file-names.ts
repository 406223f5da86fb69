/**
 * The last part of a path, whichever separators it has.
 * @example fileNameOf('textures\\skin.png'); // 'skin.png'
 */
export const fileNameOf = (path: string): string => path.replace(/^.*[\\/]/s, '');

/**
 * The same without its ending.
 * @example stemOf('clips/run.bvh'); // 'run'
 */
export const stemOf = (path: string): string => fileNameOf(path).replace(/\.[^.]*$/, '');
